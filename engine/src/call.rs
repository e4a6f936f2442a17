//! What every verb works with: the scope, the store, and the way to hold files.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::SystemTime;

use hledit_core::plan::{CallId, CallerId};
use hledit_core::{FileHash, Header, excerpt};

use crate::api::cancel::Cancellation;
use crate::diagnostic::{ArgumentError, Error, ErrorKind, HistoryError, Terms};
use crate::disk::{Access, DiskError, Held, SettleError, Source, Unsettled};
use crate::files::codec::{Codec, Format};
use crate::files::protect::is_secret;
use crate::files::scope::Scope;
use crate::files::tree::working_tree;
use crate::files::version::Version;
use crate::files::walk::{Found, Walk};
use crate::store::OpenStore;

pub(crate) struct Call<'a> {
    pub id: CallId,
    pub caller: Option<&'a str>,
    pub scope: Scope,
    pub is_confined: bool,
    /// Whether the store's records may lead outside the working tree, and to protected paths.
    pub anywhere: bool,
    /// Lazy, since a call that only reads has no use for it.
    pub tree: OnceLock<PathBuf>,
    pub store: OpenStore,
    /// The label that `codec` was named by.
    pub encoding: Option<String>,
    pub codec: Option<Codec>,
    /// Whether to write into each file instead of renaming a new one over it.
    pub in_place: bool,
    pub terms: Terms,
    pub cancellation: &'a Cancellation,
    #[cfg(feature = "lsp")]
    pub lsp: Option<&'a hledit_lsp::Lsp>,
}

/// The standard library seeds each `RandomState` from the system's randomness.
pub(crate) fn new_id() -> CallId {
    CallId::new(RandomState::new().hash_one(SystemTime::now()))
}

impl Call<'_> {
    /// How the text of the file at a resolved path is encoded.
    pub fn format(&self, path: &Path) -> Format {
        Format::new(self.codec, path)
    }

    /// The files that `paths` and `globs` select: see [`Walk::new`].
    pub fn walk(
        &self,
        paths: &[String],
        globs: &[String],
        hidden: bool,
    ) -> Result<Walk<'_>, Error> {
        let settle = |top: &Path| self.settle(|path| path.starts_with(top));
        Walk::new(&self.scope, paths, globs, hidden, &settle)
    }

    pub fn load(&self, found: &Found) -> Result<Version, ErrorKind> {
        Version::read(&found.open()?, &self.format(&found.path))
    }

    /// Reads the file at a resolved path, once any killed edit of it is settled.
    pub fn read(&self, path: &Path) -> Result<Version, ErrorKind> {
        self.settle(|other| other == path)?;
        Version::read(&Source::open(path)?, &self.format(path))
    }

    pub fn caller_id(&self) -> Option<CallerId> {
        self.caller.map(CallerId::of)
    }

    /// The working tree.
    pub fn tree(&self) -> &Path {
        let root = self.scope.root();
        if self.is_confined {
            root
        } else {
            self.tree.get_or_init(|| working_tree(root).to_owned())
        }
    }

    /// Whether the call may show or write a path that only the store names, if the scope admits it.
    /// A sandboxed command may be able to write the store, and must not get further by that than it
    /// could itself.
    pub fn reaches(&self, path: &Path) -> bool {
        let is_free = self.anywhere && !self.is_confined;
        is_free || path.starts_with(self.tree()) && !self.scope.is_protected(self.tree(), path)
    }

    /// Refuses unless each of `paths`, which only the store names, may be written.
    pub fn check_reach<'p>(&self, paths: impl Iterator<Item = &'p Path>) -> Result<(), ErrorKind> {
        // Secrets are protected from being seen. A user may take back an edit of one in the tree.
        let is_own_secret = |path: &Path| {
            !self.is_confined && is_secret(path) && self.reaches(&path.with_file_name("file.txt"))
        };
        let beyond = paths.filter(|path| !self.reaches(path) && !is_own_secret(path));
        match BTreeSet::from_iter(beyond.map(|path| self.scope.shown_name(path))) {
            beyond if beyond.is_empty() => Ok(()),
            _ if self.is_confined => Err(ErrorKind::Denied),
            beyond => Err(HistoryError::BeyondTree(Vec::from_iter(beyond)).into()),
        }
    }

    /// Asked once the locks are held, and again just before the files are changed.
    pub fn check_cancelled(&self) -> Result<(), ErrorKind> {
        if self.cancellation.is_cancelled() { Err(ErrorKind::Cancelled) } else { Ok(()) }
    }

    /// Settles any atomic edit that was killed while it changed a file that `concerns` this call.
    pub fn settle(&self, concerns: impl Fn(&Path) -> bool) -> Result<(), ErrorKind> {
        self.settle_found(self.unsettled(concerns))
    }

    fn unsettled(&self, concerns: impl Fn(&Path) -> bool) -> Unsettled {
        let folder = self.store.journal_folder();
        folder.map(|folder| Unsettled::find(&folder, concerns)).unwrap_or_default()
    }

    fn settle_found(&self, unsettled: Unsettled) -> Result<(), ErrorKind> {
        // A folder on the way may have become a symlink, and a forged path may have `..` in it.
        let is_admitted = |path: &Path| self.scope.resolve_path(path).is_ok_and(|it| it == path);
        let may_write = |path: &Path| {
            is_admitted(path)
                && !self.scope.is_read_only(path)
                && self.check_reach([path].into_iter()).is_ok()
        };
        let cause = |error| match error {
            SettleError::Denied(paths) => {
                let refusal = self.check_reach(paths.iter().map(PathBuf::as_path)).err();
                let refusal = refusal.filter(|_| paths.iter().all(|path| is_admitted(path)));
                refusal.unwrap_or(ErrorKind::Denied).of_file(None)
            }
            SettleError::Disk { path, cause } => {
                ErrorKind::from(cause).of_file(Some(&path.to_string_lossy()))
            }
        };
        let settled =
            unsettled.settle(may_write, |call, verdict| self.store.settle_call(call, verdict));
        settled.map_err(|error| ErrorKind::Unsettled(cause(error)))
    }

    /// Opens `paths`, which are sorted, so that all callers take their locks in one order.
    pub fn hold(
        &self,
        paths: &[&Path],
        access: Access,
    ) -> Result<Vec<Result<Held, DiskError>>, ErrorKind> {
        let open = || Held::open_all(paths, access);
        let files = open();
        self.check_cancelled()?;
        // Looked for under the locks, since their last holder may have died while they were awaited.
        let unsettled = self.unsettled(|path| paths.binary_search(&path).is_ok());
        if unsettled.is_empty() {
            return Ok(files);
        }
        drop(files);
        self.settle_found(unsettled)?;
        Ok(open())
    }

    /// Reads a tag, a revision, or a header, which must then be that of `path`.
    pub fn file_hash(&self, written: &str, path: &Path) -> Result<FileHash, ErrorKind> {
        if let Some(hash) = FileHash::parse(written) {
            return Ok(hash);
        }
        match Header::parse(written) {
            Header { tag: None, .. } => Err(ArgumentError::FileHash(excerpt(written)).into()),
            Header { tag: Some(tag), path: named }
                if self.scope.resolve(&named).is_ok_and(|named| named == path) =>
            {
                Ok(FileHash::Tag(tag))
            }
            Header { path: named, .. } => Err(ArgumentError::OtherPath(excerpt(&named)).into()),
        }
    }
}
