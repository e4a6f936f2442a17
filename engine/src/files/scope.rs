//! Which files a call may reach, and what a path names once its symlinks are resolved.

use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use hledit_core::excerpt;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use percent_encoding::percent_decode_str;
use unicode_normalization::UnicodeNormalization;

use crate::diagnostic::{ArgumentError, ErrorKind, MAX_PATH_BYTES, PathSlip, Protection};
use crate::disk::seam::{Step, attempt};
use crate::files::permit::{Permit, Restriction};
use crate::files::protect::{self, Defaults, DenyList};

/// As many as Linux follows.
const MAX_SYMLINKS: usize = 40;

/// What an `Fs` was told about the files that it may touch.
#[derive(Clone, Debug, Default)]
pub(crate) struct ScopeSettings {
    pub root: Option<PathBuf>,
    pub unconfined: bool,
    pub allow: Vec<String>,
    pub block: Vec<String>,
    pub deny: Vec<String>,
    pub restriction: Restriction,
}

/// A [`ScopeSettings`] made ready for one call.
pub(crate) struct Scope {
    root: PathBuf,
    confined: bool,
    allow: Option<Gitignore>,
    block: Option<Gitignore>,
    deny: DenyList,
    restriction: Restriction,
}

impl Scope {
    pub fn new(settings: &ScopeSettings) -> Result<Self, ErrorKind> {
        let root = attempt(Step::Root, || {
            fs::canonicalize(settings.root.as_deref().unwrap_or(Path::new(".")))
        })?;
        let compile = |patterns: &[String]| {
            let mut builder = GitignoreBuilder::new(".");
            patterns.iter().try_for_each(|pattern| builder.add_line(None, pattern).map(drop))?;
            builder.build()
        };
        let list = |patterns: &[String]| {
            (!patterns.is_empty())
                .then(|| compile(patterns).map_err(ArgumentError::glob))
                .transpose()
        };
        Ok(Self {
            confined: !settings.unconfined,
            allow: list(&settings.allow)?,
            block: list(&settings.block)?,
            deny: DenyList::new(&root, &settings.deny).map_err(ArgumentError::glob)?,
            restriction: settings.restriction.clone(),
            root,
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The file that `path` names, which need not exist, if the call may read it.
    pub fn resolve(&self, path: &str) -> Result<PathBuf, ErrorKind> {
        let resolved = self.resolve_folder(path)?;
        self.check(path, &resolved, |path| self.unreadable(path, false))?;
        Ok(resolved)
    }

    /// Refuses a change of the file that is `written` so, and is at `resolved`. `exists` tells
    /// whether a path is there, or will be after the call.
    pub fn check_write(
        &self,
        written: &str,
        resolved: &Path,
        is_patch: bool,
        exists: &dyn Fn(&Path) -> bool,
    ) -> Result<(), ErrorKind> {
        if self.admits(resolved) && self.is_read_only(resolved) {
            return Err(ErrorKind::Restricted);
        }
        let defaults = match (self.confined, is_patch) {
            (true, _) => Defaults::All,
            (false, true) => Defaults::VersionStores,
            (false, false) => Defaults::None,
        };
        let protection =
            |path: &Path| self.deny.protection((&self.root, path), false, defaults, exists);
        self.check(written, resolved, protection)
    }

    /// Whether the front end keeps the file at a resolved path from being written.
    pub fn is_read_only(&self, path: &Path) -> bool {
        !self.restriction.permits(path, Permit::Write)
    }

    fn check(
        &self,
        written: &str,
        resolved: &Path,
        protection: impl Fn(&Path) -> Option<Protection>,
    ) -> Result<(), ErrorKind> {
        if !self.admits(resolved) {
            return Err(ErrorKind::Denied);
        }
        // A `.env` or a `.claude` that is a link protects what is reached through it.
        let spelled = without_dots(&self.absolute(written)?);
        let link = Some(&*spelled).filter(|it| *it != resolved && it.starts_with(&self.root));
        let found = protection(resolved).or_else(|| link.and_then(&protection));
        found.map_or(Ok(()), |protection| Err(ErrorKind::Protected(protection)))
    }

    /// What keeps the call from reading the file or folder at a resolved path. A folder stays open
    /// if the deny list has exceptions, which may be for files in it.
    pub fn unreadable(&self, path: &Path, is_folder: bool) -> Option<Protection> {
        let defaults = if self.confined { Defaults::Secrets } else { Defaults::None };
        if is_folder && self.deny.has_exceptions() {
            return None;
        }
        self.deny.protection((&self.root, path), is_folder, defaults, &Path::exists)
    }

    /// Whether a stored version of `path` is kept from this call. A key that is known only by its
    /// content leaves no sign of itself once its file is deleted or overwritten.
    pub fn hides_version(&self, path: &Path, bytes: &[u8]) -> bool {
        self.confined && self.deny.was_secret((&self.root, path), bytes)
    }

    /// Whether a call that was confined to `top` could not write the file at a resolved path,
    /// though it lay inside.
    pub fn is_protected(&self, top: &Path, path: &Path) -> bool {
        self.deny.protection((top, path), false, Defaults::All, &Path::exists).is_some()
    }

    /// As `resolve`, leaving the allow and block lists to the files that are found under it.
    ///
    /// A folder on the way can still be swapped for a symlink between this and the open.
    pub fn resolve_folder(&self, path: &str) -> Result<PathBuf, ErrorKind> {
        if path.is_empty() || path.len() > MAX_PATH_BYTES {
            return Err(ArgumentError::Path(excerpt(path)).into());
        }
        let resolved = self.confine(path)?;
        if let Some(protection) = self.unreadable(&resolved, true).filter(|_| resolved.is_dir()) {
            return Err(ErrorKind::Protected(protection));
        }
        match self.slip(path, &resolved) {
            Some((slip, meant)) => Err(ArgumentError::PathSlip { slip, meant }.into()),
            None => Ok(resolved),
        }
    }

    /// Whether `path` names something, within the root if the call is confined.
    pub fn exists(&self, path: &str) -> bool {
        self.confine(path).is_ok_and(|path| path.exists())
    }

    /// `path` from the top, with its symlinks as they are.
    pub fn absolute(&self, path: &str) -> Result<PathBuf, ArgumentError> {
        // A shell would have expanded `~`, but JSON and quotes pass it on.
        match Path::new(path).strip_prefix("~") {
            Ok(rest) if self.root.join(path).symlink_metadata().is_err() => {
                Ok(env::home_dir().ok_or_else(|| ArgumentError::Path(excerpt(path)))?.join(rest))
            }
            _ => Ok(self.root.join(path)),
        }
    }

    fn confine(&self, path: &str) -> Result<PathBuf, ErrorKind> {
        let whole = self.absolute(path)?;
        let resolved = attempt(Step::Resolve, || resolve(&whole, &mut { MAX_SYMLINKS }))?;
        if self.confined && !resolved.starts_with(&self.root) {
            Err(ErrorKind::Denied)
        } else {
            Ok(resolved)
        }
    }

    /// What `path` was surely meant to be, if nothing has that name.
    fn slip(&self, path: &str, resolved: &Path) -> Option<(PathSlip, String)> {
        let url = path.strip_prefix("file:").filter(|rest| rest.starts_with('/'));
        let before_backslash = path
            .split_once('\\')
            .map(|(folder, _)| folder)
            .filter(|it| cfg!(unix) && !it.is_empty() && !it.ends_with('/'));
        if url.is_none() && before_backslash.is_none() && path.is_ascii() || resolved.exists() {
            return None;
        }
        if let Some(url) = url {
            return Some((PathSlip::Url, path_of_url(url)));
        }
        if before_backslash.is_some_and(|it| self.confine(it).is_ok_and(|it| it.is_dir())) {
            return Some((PathSlip::Backslashes, path.replace('\\', "/")));
        }
        let missing = resolved.ancestors().take_while(|above| !above.exists()).last()?;
        let name = missing.file_name()?.to_str().filter(|name| !name.is_ascii())?;
        let twin = fs::read_dir(missing.parent()?).ok()?.flatten().find_map(|entry| {
            let other = entry.file_name().into_string().ok()?;
            (other != name
                && other.nfd().eq(name.nfd())
                && self.reveals(&entry.path(), entry.path().is_dir()))
            .then_some(other)
        })?;
        let parts =
            Path::new(path).iter().map(|part| if part == name { twin.as_ref() } else { part });
        Some((PathSlip::UnicodeForm, PathBuf::from_iter(parts).to_str()?.to_owned()))
    }

    /// Whether a reply may name the file or folder at a resolved path.
    pub fn reveals(&self, path: &Path, is_folder: bool) -> bool {
        let blocked = self.block.as_ref().zip(path.strip_prefix(&self.root).ok());
        match is_folder {
            true => !blocked.is_some_and(|(list, inside)| {
                list.matched_path_or_any_parents(inside, true).is_ignore()
            }),
            false => self.admits(path),
        }
    }

    /// Whether the root, the lists and the restriction let the call reach the file at a resolved path.
    pub fn admits(&self, path: &Path) -> bool {
        if !self.restriction.permits(path, Permit::Read) {
            return false;
        }
        let Ok(inside) = path.strip_prefix(&self.root) else {
            return !self.confined && self.allow.is_none();
        };
        let lists = |list: &Gitignore| list.matched_path_or_any_parents(inside, false).is_ignore();
        self.allow.as_ref().is_none_or(lists) && !self.block.as_ref().is_some_and(lists)
    }

    /// A resolved path as a reply names it, where the caller did not: from the root if it is inside.
    pub fn shown_name(&self, path: &Path) -> String {
        match path.starts_with(&self.root) {
            true => self.diff_name(path),
            false => path.to_string_lossy().into_owned(),
        }
    }

    /// As `resolve`, for an absolute path that no caller typed.
    pub fn resolve_path(&self, path: &Path) -> Result<PathBuf, ErrorKind> {
        let resolved = attempt(Step::Resolve, || resolve(path, &mut { MAX_SYMLINKS }))?;
        if self.admits(&resolved) { Ok(resolved) } else { Err(ErrorKind::Denied) }
    }

    /// A resolved path as a diff names it: from the root if it is inside, else from the top.
    pub fn diff_name(&self, path: &Path) -> String {
        with_slashes(&protect::relative(&self.root, path).to_string_lossy())
    }
}

/// A path that a reply makes up. On Windows too it has `/`, which a shell and JSON leave alone, unless
/// it starts with `\\?\`, after which Windows takes only `\`.
pub(crate) fn with_slashes(path: &str) -> String {
    if path.starts_with(r"\\?\") {
        path.to_owned()
    } else {
        path.replace(std::path::is_separator, "/")
    }
}

/// `path` with each `..` taking back the name before it, whether or not that is a link.
fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir { _ = plain.pop() } else { plain.push(part) }
    }
    plain
}

/// The path in what follows the `file:` of a URL.
fn path_of_url(url: &str) -> String {
    let path = url.strip_prefix("//localhost").or_else(|| url.strip_prefix("//")).unwrap_or(url);
    // In `/C:/folder` the first slash belongs to the URL.
    let path = path.strip_prefix('/').filter(|it| it.get(1..3) == Some(":/")).unwrap_or(path);
    percent_decode_str(path).decode_utf8_lossy().into_owned()
}

/// `canonicalize`, also for a path whose end does not exist or is a dangling symlink. Other faults
/// are left to the open, so that nothing is said about a path before it is known to be in reach.
fn resolve(path: &Path, symlinks_left: &mut usize) -> io::Result<PathBuf> {
    let mut missing = Vec::new();
    let mut known = path;
    let found = loop {
        let error = match fs::canonicalize(known) {
            Ok(found) => break found,
            Err(error) => error,
        };
        let (Some(parent), Some(name)) = (known.parent(), known.file_name()) else {
            return Err(error);
        };
        if let Ok(target) = fs::read_link(known) {
            *symlinks_left = symlinks_left.checked_sub(1).ok_or(error)?;
            break resolve(&parent.join(target), symlinks_left)?;
        }
        missing.push(name);
        known = parent;
    };
    Ok(missing.iter().rev().fold(found, |path, name| path.join(name)))
}
