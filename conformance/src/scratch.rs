//! The temporary folder in which one case runs.

use std::{
    collections::BTreeMap,
    fs::{self, File, Permissions},
    io,
    path::{Path, PathBuf},
    process::{Command, Output},
    time::Duration,
};

use tempfile::TempDir;
use wait_timeout::ChildExt;
use walkdir::WalkDir;

/// The project's files and links by path. Folders are implied.
pub(crate) type Tree = BTreeMap<PathBuf, Entry>;

#[derive(Clone, PartialEq)]
pub(crate) enum Entry {
    File(Vec<u8>, Permissions),
    Link(PathBuf),
}

pub(crate) struct Scratch {
    folder: TempDir,
    pub project: PathBuf,
    pub env: BTreeMap<String, PathBuf>,
}

impl Scratch {
    pub fn new() -> io::Result<Self> {
        let folder = TempDir::new()?;
        let project = folder.path().join("project");
        fs::create_dir(&project)?;
        let env = [("HLEDIT_STATE_DIR".into(), folder.path().join("state"))].into();
        Ok(Self { folder, project, env })
    }

    pub fn write(&self, path: &str, content: &[u8]) -> io::Result<()> {
        let path = self.project.join(path);
        fs::create_dir_all(path.parent().unwrap_or(&self.project))?;
        fs::write(path, content)
    }

    /// `None` if the program ran out of time, and was killed.
    ///
    /// The streams are files, so that a program that reads nothing, or leaves a child holding its
    /// output, cannot block the runner.
    pub fn run(
        &self,
        program: &Path,
        args: &[String],
        stdin: &[u8],
        timeout: Duration,
    ) -> io::Result<Option<Output>> {
        let [input, output, errors] =
            ["stdin", "stdout", "stderr"].map(|name| self.folder.path().join(name));
        fs::write(&input, stdin)?;
        let mut child = Command::new(program)
            .args(args)
            .envs(&self.env)
            .current_dir(&self.project)
            .stdin(File::open(input)?)
            .stdout(File::create(&output)?)
            .stderr(File::create(&errors)?)
            .spawn()?;
        let Some(status) = child.wait_timeout(timeout)? else {
            child.kill()?;
            child.wait()?;
            return Ok(None);
        };
        Ok(Some(Output { status, stdout: fs::read(output)?, stderr: fs::read(errors)? }))
    }

    pub fn tree(&self) -> io::Result<Tree> {
        let mut tree = Tree::new();
        for found in WalkDir::new(&self.project) {
            let found = found?;
            let path = found.path();
            let entry = match found.file_type() {
                kind if kind.is_dir() => continue,
                kind if kind.is_symlink() => Entry::Link(fs::read_link(path)?),
                _ => Entry::File(fs::read(path)?, found.metadata()?.permissions()),
            };
            tree.insert(path.strip_prefix(&self.project).unwrap_or(path).into(), entry);
        }
        Ok(tree)
    }
}

#[cfg(unix)]
impl Scratch {
    pub fn set_mode(&self, path: &str, mode: u32) -> io::Result<()> {
        use std::os::unix::fs::PermissionsExt;
        fs::set_permissions(self.project.join(path), Permissions::from_mode(mode))
    }

    pub fn symlink(&self, path: &str, target: &str) -> io::Result<()> {
        std::os::unix::fs::symlink(target, self.project.join(path))
    }
}

#[cfg(not(unix))]
impl Scratch {
    pub fn set_mode(&self, _: &str, _: u32) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn symlink(&self, _: &str, _: &str) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
