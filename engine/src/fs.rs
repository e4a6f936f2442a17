//! [`Fs`]: the library's entry point.

use std::path::{Path, PathBuf};
#[cfg(feature = "lsp")]
use std::sync::Arc;

use hledit_core::{FileHash, Header, excerpt};

use crate::args::ArgumentError;
use crate::disk::{Access, DiskError, Held, platform};
use crate::error::{EditBatchError, Error, ErrorKind};
use crate::journal::Unsettled;
use crate::request::{EditRequest, GrepRequest, ReadRequest, RollbackRequest, WriteRequest};
use crate::result::{EditResult, GrepResult, History, ReadResult};
use crate::scope::{Reach, Scope};
use crate::store::Store;
use crate::version::Codec;

/// Which kinds of edit an [`Fs`] takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum EditEngine {
    /// Whichever the arguments ask for.
    #[default]
    Auto,
    /// Only `targets`.
    Replace,
    /// Only `ast`.
    Ast,
}

/// Reads and edits the files under one root.
///
/// Calls block, and may run at the same time on any threads or processes: each file is locked from
/// its read to its rename. Clones share the snapshot store and the language servers.
#[derive(Clone, Debug)]
pub struct Fs {
    reach: Reach,
    engine: EditEngine,
    store: Store,
    #[cfg(feature = "lsp")]
    lsp: Option<Arc<crate::lsp::Lsp>>,
}

impl Default for Fs {
    fn default() -> Self {
        Self::new()
    }
}

impl Fs {
    /// Confined to the current folder, with the [user's store](Store::user).
    pub fn new() -> Self {
        Self {
            reach: Reach::default(),
            engine: EditEngine::Auto,
            store: Store::user(),
            #[cfg(feature = "lsp")]
            lsp: None,
        }
    }

    /// Sets the root: relative paths start there, and nothing outside it is reached, symlinks
    /// resolved.
    #[must_use]
    pub fn cwd(mut self, root: impl Into<PathBuf>) -> Self {
        self.reach.root = Some(root.into());
        self
    }

    /// Lets paths lead outside the root, as a shell's do.
    #[must_use]
    pub fn unconfined(mut self) -> Self {
        self.reach.unconfined = true;
        self
    }

    /// Reaches only the files that one of `patterns` matches. They are written as in a
    /// `.gitignore` at the root, and matched after symlinks are resolved.
    #[must_use]
    pub fn allow(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.reach.allow.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Never reaches the files that one of `patterns` matches, even allowed ones.
    #[must_use]
    pub fn block(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.reach.block.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Sets which kinds of edit are taken.
    #[must_use]
    pub fn engine(mut self, engine: EditEngine) -> Self {
        self.engine = engine;
        self
    }

    /// Takes only `targets`.
    #[must_use]
    pub fn only_replace(self) -> Self {
        self.engine(EditEngine::Replace)
    }

    /// Takes only `ast`.
    #[must_use]
    pub fn only_ast(self) -> Self {
        self.engine(EditEngine::Ast)
    }

    /// Sets where snapshots are kept.
    #[must_use]
    pub fn store(mut self, store: Store) -> Self {
        self.store = store;
        self
    }

    /// Asks language servers about each file that a call changes. This starts programs.
    #[cfg(feature = "lsp")]
    #[must_use]
    pub fn with_lsp(mut self, lsp: crate::lsp::Lsp) -> Self {
        self.lsp = Some(Arc::new(lsp));
        self
    }

    /// One page of numbered rows, with the tag that an edit needs. A path alone is a request.
    pub fn read(&self, request: impl Into<ReadRequest>) -> Result<Vec<ReadResult>, Error> {
        let request = request.into();
        crate::read::read(&self.call(request.encoding.as_deref())?, &request)
    }

    /// One page of matching rows, with a tag for each file. A pattern alone is a request.
    pub fn grep(&self, request: impl Into<GrepRequest>) -> Result<GrepResult, Error> {
        let request = request.into();
        crate::grep::grep(&self.call(request.encoding.as_deref())?, &request)
    }

    /// Runs the edit that JSON `arguments` describe; see [`EditRequest::from_json`].
    pub fn edit(&self, arguments: serde_json::Value) -> Result<Vec<EditResult>, EditBatchError> {
        self.apply(EditRequest::from_json(arguments)?)
    }

    /// Runs an edit, and gives a result for each target.
    pub fn apply(&self, request: EditRequest) -> Result<Vec<EditResult>, EditBatchError> {
        crate::edit::edit(&self.call(request.encoding.as_deref())?, self.engine, request)
    }

    /// Creates a file, or overwrites one whose current tag is given.
    pub fn write(&self, request: WriteRequest) -> Result<EditResult, EditBatchError> {
        Ok(crate::whole::write(&self.call(request.encoding.as_deref())?, &request)?)
    }

    /// Undoes the last edit of a file, or restores a version. A path alone is a request.
    pub fn rollback(
        &self,
        request: impl Into<RollbackRequest>,
    ) -> Result<EditResult, EditBatchError> {
        let request = request.into();
        Ok(crate::whole::rollback(&self.call(request.encoding.as_deref())?, &request)?)
    }

    /// The versions of a file that `rollback` can restore.
    pub fn history(&self, path: &str) -> Result<History, Error> {
        crate::whole::history(&self.call(None)?, path).map_err(|kind| kind.at(path))
    }

    fn call(&self, encoding: Option<&str>) -> Result<Call<'_>, ErrorKind> {
        Ok(Call {
            codec: Codec::named(encoding)?,
            scope: Scope::new(&self.reach)?,
            store: &self.store,
            #[cfg(feature = "lsp")]
            lsp: self.lsp.as_deref(),
        })
    }
}

/// The most text that one call holds for language servers.
#[cfg(feature = "lsp")]
const LSP_TEXT_BYTES: usize = 64 << 20;

/// What every verb works with.
pub(crate) struct Call<'a> {
    pub scope: Scope,
    pub store: &'a Store,
    pub codec: Codec,
    #[cfg(feature = "lsp")]
    lsp: Option<&'a crate::lsp::Lsp>,
}

impl Call<'_> {
    /// Settles any atomic edit that was killed while it changed a file that `concerns` this call.
    pub fn settle(&self, concerns: impl Fn(&Path) -> bool) -> Result<(), ErrorKind> {
        Unsettled::find(self.store, concerns).settle(&self.scope)
    }

    /// Opens `paths`, which are sorted, so that all callers take their locks in one order.
    pub fn hold(
        &self,
        paths: &[&Path],
        access: Access,
    ) -> Result<Vec<Result<Held, DiskError>>, ErrorKind> {
        if paths.len() > 1 {
            // Each file may have a staged sibling open too.
            platform::allow_open_files(2 * paths.len());
        }
        let open = || paths.iter().map(|path| Held::open(path, access)).collect::<Vec<_>>();
        let files = open();
        // Looked for under the locks, since their last holder may have died while they were awaited.
        let unsettled = Unsettled::find(self.store, |path| paths.binary_search(&path).is_ok());
        if unsettled.is_empty() {
            return Ok(files);
        }
        drop(files);
        unsettled.settle(&self.scope)?;
        Ok(open())
    }

    pub fn hold_one(
        &self,
        path: &Path,
        access: Access,
    ) -> Result<Result<Held, DiskError>, ErrorKind> {
        Ok(self.hold(&[path], access)?.remove(0))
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

    /// Adds the language servers' notes to `results`, each of which left its text in its file.
    #[cfg(feature = "lsp")]
    pub fn add_lsp_notes(&self, mut results: Vec<(&mut EditResult, &Path)>) {
        let Some(lsp) = self.lsp else { return };
        let (mut texts, mut room) = (Vec::new(), LSP_TEXT_BYTES);
        results.retain_mut(|(result, path)| {
            let read = || {
                let text =
                    crate::version::Version::read(&crate::disk::Source::open(path)?, self.codec)?
                        .text;
                crate::request::within(
                    text.as_str().len(),
                    room,
                    "bytes left for this call's notes",
                )?;
                Ok::<_, ErrorKind>(text)
            };
            let text = read().inspect(|text| room -= text.as_str().len());
            text.map(|text| texts.push(text))
                .map_err(|error| result.warnings.push(format!("no LSP notes: {error}")))
                .is_ok()
        });
        let files: Vec<_> = results
            .iter()
            .zip(&texts)
            .map(|((result, path), text)| crate::lsp::Edited {
                path,
                shown: &result.path,
                text: text.body(),
            })
            .collect();
        let notes = lsp.notes(self.scope.root(), &files);
        for ((result, _), notes) in results.into_iter().zip(notes) {
            match notes {
                Ok(notes) => result.lsp_notes = Some(notes),
                Err(note) => result.warnings.push(note),
            }
        }
    }

    #[cfg(not(feature = "lsp"))]
    pub fn add_lsp_notes(&self, _: Vec<(&mut EditResult, &Path)>) {}
}
