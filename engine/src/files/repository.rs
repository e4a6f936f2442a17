//! A git working tree: where its own files are, and which paths it tracks.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use gix_index::hash::Kind;

use crate::files::small_file;

pub(crate) struct Repository {
    top: PathBuf,
    /// `.git`, or the folder that it names in a submodule or a linked working tree.
    git_folder: PathBuf,
    /// Lazy, since only an ignored file raises the question.
    index: OnceLock<Option<gix_index::File>>,
}

impl Repository {
    /// The working tree whose top folder is `top`.
    pub fn at(top: &Path) -> Self {
        let link = small_file::text(&top.join(".git"));
        let named = link.as_deref().and_then(|it| it.trim_end().strip_prefix("gitdir: "));
        let git_folder = top.join(named.unwrap_or(".git"));
        Self { top: top.to_owned(), git_folder, index: OnceLock::new() }
    }

    /// The path of a file such as `info/exclude`, which all linked working trees share.
    pub fn shared_file(&self, name: &str) -> PathBuf {
        let common = small_file::text(&self.git_folder.join("commondir")).unwrap_or_default();
        self.git_folder.join(common.trim_end()).join(name)
    }

    /// Whether git tracks the file at `path`, or any file in the folder there.
    pub fn tracks(&self, path: &Path) -> bool {
        let index = self.index.get_or_init(|| self.read_index());
        let (Some(index), Ok(inside)) = (index, path.strip_prefix(&self.top)) else { return false };
        let name = git_path(inside);
        let first_from = |start: &[u8]| {
            let at = index.entries().partition_point(|entry| &**entry.path(index) < start);
            index.entries().get(at).map_or(&[][..], |entry| entry.path(index))
        };
        let folder = [&name[..], b"/"].concat();
        first_from(&name) == name || first_from(&folder).starts_with(&folder)
    }

    fn read_index(&self) -> Option<gix_index::File> {
        let path = Some(self.git_folder.join("index")).filter(|path| path.is_file())?;
        let config = small_file::text(&self.shared_file("config")).unwrap_or_default();
        let is_sha256 = config.lines().any(|line| {
            line.split_whitespace().collect::<String>().eq_ignore_ascii_case("objectformat=sha256")
        });
        let hash = if is_sha256 { Kind::Sha256 } else { Kind::Sha1 };
        let skip_checksum = true;
        gix_index::File::at(path, hash, skip_checksum, Default::default()).ok()
    }
}

/// A relative path as git writes it.
pub(super) fn git_path(path: &Path) -> Vec<u8> {
    Vec::from_iter(path.iter().map(|part| part.as_encoded_bytes())).join(&b'/')
}
