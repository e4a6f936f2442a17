//! The folder in which one case runs, and the steps that others take in it.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Write},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use crate::{
    fault::Fault,
    suite::{NUMBER, Step},
    text::Kept,
};

/// Where the project lies in the scratch folder. Cases may also use the folder above it.
pub(crate) const PROJECT_FOLDER: &str = "disk/project";

/// The variables that name a caller. They are not inherited, so that an agent host that runs the
/// suite does not become the caller of its cases.
pub(crate) const CALLER_VARIABLES: [&str; 5] = [
    "HLEDIT_CALLER",
    "CODEX_THREAD_ID",
    "CODEX_SESSION_ID",
    "CLAUDE_CODE_SESSION_ID",
    "PI_SESSION_ID",
];

pub(crate) struct Scratch {
    /// Also holds the store and the program's streams.
    pub folder: PathBuf,
    pub project: PathBuf,
    pub env: BTreeMap<String, PathBuf>,
    /// Shell commands that set the program's limits. Each ends in a semicolon.
    pub limits: String,
    held_open: Vec<File>,
}

impl Scratch {
    pub fn new(folder: &Path) -> io::Result<Self> {
        // Windows would add a `\\?\` prefix, which not every program takes.
        let folder = if cfg!(unix) { folder.canonicalize()? } else { std::path::absolute(folder)? };
        let project = PROJECT_FOLDER.split('/').fold(folder.clone(), |path, name| path.join(name));
        fs::create_dir_all(&project)?;
        let env = [("HLEDIT_STATE_DIR".into(), folder.join("state"))].into();
        Ok(Self { folder, project, env, limits: String::new(), held_open: Vec::new() })
    }

    /// Takes any step but a call of the program.
    pub fn set_up(&mut self, step: &Step, kept: &Kept) -> Result<(), Fault> {
        let at = |path: &String| self.project.join(path);
        match step {
            Step::Write { path, content } => {
                write(&at(path), &content.bytes(kept).map_err(Fault::NotKept)?)?
            }
            Step::Files { count, path, content } => {
                let content = content.bytes(kept).map_err(Fault::NotKept)?;
                for number in 1..=*count {
                    write(&at(&path.replace(NUMBER, &number.to_string())), &content)?;
                }
            }
            Step::Remove { path } if at(path).is_dir() => fs::remove_dir_all(at(path))?,
            Step::Remove { path } => fs::remove_file(at(path))?,
            Step::Folder { path } => fs::create_dir_all(at(path))?,
            Step::Hardlink { path, target } => fs::hard_link(at(target), at(path))?,
            Step::Open { path } => {
                self.held_open.push(File::options().append(true).open(at(path))?)
            }
            Step::Env { name, value } => {
                self.env.insert(name.clone(), value.string(kept).map_err(Fault::NotKept)?.into());
            }
            Step::Quota { bytes } => self.limits += &limit_file_size(*bytes),
            Step::Umask { mask } => self.limits += &format!("umask {mask:03o};"),
            _ => self.set_up_on_unix(step, kept)?,
        }
        Ok(())
    }

    #[cfg(unix)]
    fn set_up_on_unix(&self, step: &Step, kept: &Kept) -> Result<(), Fault> {
        use std::os::unix::fs::{PermissionsExt, chown, symlink};
        let at = |path: &String| self.project.join(path);
        match step {
            Step::Mode { path, mode } => {
                fs::set_permissions(at(path), fs::Permissions::from_mode(*mode))?
            }
            Step::Symlink { path, target } => symlink(target, at(path))?,
            Step::Fifo { path } => {
                let made = std::process::Command::new("mkfifo").arg(at(path)).status();
                made.ok()
                    .filter(|status| status.success())
                    .ok_or(Fault::Unavailable("up a FIFO"))?;
            }
            Step::Xattr { path, name, value } => {
                xattr::set(at(path), name, &value.bytes(kept).map_err(Fault::NotKept)?)
                    .map_err(|_| Fault::Unavailable("an extended attribute"))?
            }
            Step::Owner { path, user, group } => chown(at(path), Some(*user), Some(*group))
                .map_err(|_| Fault::Unavailable("an owner"))?,
            _ => {}
        }
        Ok(())
    }

    #[cfg(not(unix))]
    fn set_up_on_unix(&self, _: &Step, _: &Kept) -> Result<(), Fault> {
        Err(Fault::Unavailable("what only Unix has"))
    }
}

/// Shell commands after which a write past `bytes` fails, as on a full disk.
pub(crate) fn limit_file_size(bytes: u64) -> String {
    format!(r#"trap "" XFSZ; ulimit -f {};"#, bytes / 512)
}

/// The file is dated an hour back, so that a later write shows even on a coarse clock.
fn write(path: &Path, content: &[u8]) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    let mut file = File::create(path)?;
    file.write_all(content)?;
    file.set_modified(SystemTime::now() - Duration::from_secs(3600))
}
