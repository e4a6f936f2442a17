//! [`Fs`]: the library's entry point.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::api::cancel::Cancellation;
use crate::api::refusal::EditBatchError;
use crate::api::request::{
    DiffRequest, EditEngine, EditRequest, EditorCommand, GrepRequest, OutsideChange, PatchRequest,
    ReadRequest, RollbackRequest, TextEditorRequest, UndoRequest, WriteRequest,
};
use crate::api::result::{
    Calls, Diff, EditResult, Forgotten, GrepResult, History, PatchResult, ReadResult,
    TextEditorResult,
};
use crate::call::{self, Call};
use crate::diagnostic::{ArgumentError, Error, ErrorKind, Hint, Terms};
use crate::files::codec::Codec;
use crate::files::permit::{Permit, Restriction};
use crate::files::scope::{Scope, ScopeSettings};
use crate::store::Store;
use crate::verbs::{diff, edit, grep, history, read, record, text_editor, undo, whole};

/// Reads and edits the files under one root.
///
/// Calls block, and may run at the same time on any threads or processes: each file is locked from
/// its read to its rename. Clones share the snapshot store and the language servers.
#[derive(Clone, Debug)]
pub struct Fs {
    scope_settings: ScopeSettings,
    engine: EditEngine,
    store: Store,
    caller: Option<String>,
    anywhere: bool,
    in_place: bool,
    terms: Terms,
    cancellation: Cancellation,
    #[cfg(feature = "lsp")]
    lsp: Option<Arc<hledit_lsp::Lsp>>,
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
            scope_settings: ScopeSettings::default(),
            engine: EditEngine::Auto,
            store: Store::user(),
            caller: None,
            anywhere: false,
            in_place: false,
            terms: Hint::as_field,
            cancellation: Cancellation::default(),
            #[cfg(feature = "lsp")]
            lsp: None,
        }
    }

    /// Sets the root: relative paths start there, and nothing outside it is reached, symlinks
    /// resolved.
    #[must_use]
    pub fn cwd(mut self, root: impl Into<PathBuf>) -> Self {
        self.scope_settings.root = Some(root.into());
        self
    }

    /// Lets paths lead outside the root, as a shell's do.
    #[must_use]
    pub fn unconfined(mut self) -> Self {
        self.scope_settings.unconfined = true;
        self
    }

    /// Reaches only the files that one of `patterns` matches. They are written as in a
    /// `.gitignore` at the root, and matched after symlinks are resolved.
    #[must_use]
    pub fn allow(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.scope_settings.allow.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Never reaches the files that one of `patterns` matches, even allowed ones.
    #[must_use]
    pub fn block(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.scope_settings.block.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Adds to the protected paths, which are neither read nor written. `patterns` are written as in
    /// a `.gitignore` at the root, and match in any letter case. One that starts with `!` lifts a
    /// default, as `!.env` does.
    #[must_use]
    pub fn deny(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.scope_settings.deny.extend(patterns.into_iter().map(Into::into));
        self
    }

    /// Also asks `judge` about the resolved path of each file, as for the rules of a sandbox. It can
    /// only take away from what the other settings allow.
    #[must_use]
    pub fn restrict(mut self, judge: impl Fn(&Path) -> Permit + Send + Sync + 'static) -> Self {
        self.scope_settings.restriction = Restriction(Some(Arc::new(judge)));
        self
    }

    /// Takes only `targets`, whose changes are [ops](crate::Target::ops).
    #[must_use]
    pub fn only_replace(self) -> Self {
        Self { engine: EditEngine::Replace, ..self }
    }

    /// Takes only `ast`.
    #[must_use]
    pub fn only_ast(self) -> Self {
        Self { engine: EditEngine::Ast, ..self }
    }

    /// Sets where snapshots are kept.
    #[must_use]
    pub fn store(mut self, store: Store) -> Self {
        self.store = store;
        self
    }

    /// Names who makes the calls. [`undo`](Self::undo) with no ID, [`diff`](Self::diff) and the text
    /// editor tool then keep to this caller's own work. An empty name is no caller, which is the
    /// default. Give each agent a name of its own, such as a [`unique_caller`](crate::unique_caller).
    #[must_use]
    pub fn caller(mut self, name: impl Into<String>) -> Self {
        self.caller = Some(name.into()).filter(|name| !name.is_empty());
        self
    }

    /// Lets `undo`, `diff` and the settling of a killed call follow the store's records outside the
    /// working tree, and to protected paths. It has no effect unless this is [unconfined](Self::unconfined).
    #[must_use]
    pub fn anywhere(mut self, anywhere: bool) -> Self {
        self.anywhere = anywhere;
        self
    }

    /// Writes into each file instead of renaming a new one over it. That serves a file with hard
    /// links, a bind mount, another user's file and an open log. Other programs may see it half
    /// written, and after a crash it stays so until the next call mends it from a journal.
    #[must_use]
    pub fn in_place(mut self, in_place: bool) -> Self {
        self.in_place = in_place;
        self
    }

    /// Words the options that messages suggest. By default they are [fields](Hint::as_field).
    #[must_use]
    pub fn terms(mut self, terms: Terms) -> Self {
        self.terms = terms;
        self
    }

    /// Once `cancellation` is cancelled, calls that have not begun to commit write nothing, and are
    /// refused as `cancelled`. To cancel one call, give it a clone of the `Fs` with its own switch.
    #[must_use]
    pub fn cancelled_by(mut self, cancellation: Cancellation) -> Self {
        self.cancellation = cancellation;
        self
    }

    /// Asks language servers about each file that a call changes. This starts programs.
    #[cfg(feature = "lsp")]
    #[must_use]
    pub fn with_lsp(mut self, lsp: hledit_lsp::Lsp) -> Self {
        self.lsp = Some(Arc::new(lsp));
        self
    }

    /// One page of numbered rows, with the tag that an edit needs. A path alone is a request.
    pub fn read(&self, request: impl Into<ReadRequest>) -> Result<Vec<ReadResult>, Error> {
        let request = request.into();
        self.worded(read::read(&self.call(request.encoding.as_deref())?, &request))
    }

    /// One page of matching rows, with a tag for each file. A pattern alone is a request.
    pub fn grep(&self, request: impl Into<GrepRequest>) -> Result<GrepResult, Error> {
        let request = request.into();
        self.worded(grep::grep(&self.call(request.encoding.as_deref())?, &request))
    }

    /// Runs the edit that JSON `arguments` describe; see [`EditRequest::from_json`].
    pub fn edit(&self, arguments: serde_json::Value) -> Result<Vec<EditResult>, EditBatchError> {
        self.apply(EditRequest::from_json(arguments)?)
    }

    /// Runs an edit, and gives a result for each target.
    pub fn apply(&self, request: EditRequest) -> Result<Vec<EditResult>, EditBatchError> {
        let call = self.writing_call(request.encoding.as_deref(), request.in_place)?;
        self.worded(edit::edit(&call, self.engine, request))
    }

    /// Applies an `apply_patch` envelope or a unified diff, given as text, or an operation of
    /// OpenAI's Responses API, given as JSON. All of it is applied, or none.
    ///
    /// ```
    /// use hledit_engine::{Fs, PatchAnswer, Store, ToText};
    ///
    /// let project = tempfile::tempdir()?;
    /// let fs = Fs::new().cwd(project.path()).store(Store::memory());
    /// let added = fs.apply_patch("*** Begin Patch\n*** Add File: a\n+1\n*** End Patch")?;
    /// assert_eq!(added.to_text(), "Success. Updated the following files:\nA a\n");
    ///
    /// let operation = serde_json::json!({"type": "update_file", "path": "a", "diff": "-1\n+2"});
    /// assert_eq!(PatchAnswer::from(fs.apply_patch(operation)).status, "completed");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn apply_patch(
        &self,
        request: impl Into<PatchRequest>,
    ) -> Result<PatchResult, EditBatchError> {
        Ok(PatchResult { results: self.apply(request.into().into_edit()?)? })
    }

    /// Runs one call of Anthropic's text editor tool, given as JSON.
    pub fn text_editor(
        &self,
        request: impl Into<TextEditorRequest>,
    ) -> Result<TextEditorResult, Error> {
        let editor_call = request.into().into_call()?;
        let is_edit = matches!(
            editor_call.command,
            EditorCommand::Replace { .. } | EditorCommand::Insert { .. } | EditorCommand::Undo
        );
        if is_edit && self.engine != EditEngine::Auto {
            return Err(ArgumentError::Engine("`view` and `create` from this tool").into());
        }
        let call = self.writing_call(editor_call.encoding.as_deref(), editor_call.in_place)?;
        self.worded(text_editor::run(&call, editor_call))
    }

    /// Creates a file, or overwrites one whose current tag is given.
    pub fn write(&self, request: WriteRequest) -> Result<EditResult, EditBatchError> {
        let call = self.writing_call(request.encoding.as_deref(), request.in_place)?;
        self.worded(whole::write(&call, request).map_err(Into::into))
    }

    /// Undoes the last edit of a file, or restores a version. A path alone is a request.
    pub fn rollback(
        &self,
        request: impl Into<RollbackRequest>,
    ) -> Result<EditResult, EditBatchError> {
        let request = request.into();
        let call = self.writing_call(request.encoding.as_deref(), request.in_place)?;
        self.worded(whole::rollback(&call, &request).map_err(Into::into))
    }

    /// The versions of a file that `rollback` can restore.
    pub fn history(&self, path: &str) -> Result<History, Error> {
        self.about(path, |call| history::versions(call, path))
    }

    /// Takes back whole calls, and keeps what anyone has done since. It gives a result for each of
    /// their files.
    pub fn undo(&self, request: UndoRequest) -> Result<Vec<EditResult>, EditBatchError> {
        self.worded(undo::undo(|encoding| self.writing_call(encoding, request.in_place), &request))
    }

    /// The recent calls of the working tree: the root, or if this is unconfined the nearest folder at
    /// or above it that is under version control.
    pub fn calls(&self) -> Result<Calls, Error> {
        self.worded(history::recent_calls(&self.call(None)?, None).map_err(Into::into))
    }

    /// Those of one caller, or with an empty name those that had none.
    pub fn calls_by(&self, caller: &str) -> Result<Calls, Error> {
        self.worded(history::recent_calls(&self.call(None)?, Some(caller)).map_err(Into::into))
    }

    /// The net change of the [caller](Self::caller)'s calls in the working tree, without what others wrote.
    pub fn diff(&self, request: DiffRequest) -> Result<Diff, Error> {
        self.worded(diff::diff(|encoding| self.call(encoding), &request))
    }

    /// Puts on record, as one call of the [caller](Self::caller), changes that another program has
    /// made. It writes no file, and refuses unless each is still as that program left it. The
    /// results have the warnings that the same edit would get here.
    pub fn record(
        &self,
        changes: impl IntoIterator<Item = OutsideChange>,
    ) -> Result<Vec<EditResult>, EditBatchError> {
        self.worded(record::record(&self.call(None)?, Vec::from_iter(changes)))
    }

    /// The resolved path of a file and its bytes, if it is there: one side of a change to
    /// [`record`](Self::record). It refuses a file that could not be written, and stores nothing.
    pub fn peek(&self, path: &str) -> Result<(PathBuf, Option<Vec<u8>>), Error> {
        self.about(path, |call| record::peek(call, path))
    }

    /// The name of the encoding that `.editorconfig` or `.gitattributes` gives a file.
    pub fn declared_encoding(&self, path: &str) -> Option<&'static str> {
        let call = self.call(None).ok()?;
        call.format(&call.scope.resolve(path).ok()?).declared_name()
    }

    /// Leaves a note about a file in the store, for another process to [take](Self::take_note).
    /// Whoever can write the store can change it.
    pub fn put_note(&self, path: &str, key: &str, note: &[u8]) -> Result<(), Error> {
        self.about(path, |call| {
            Ok(call.store.put_note(&record::recordable(call, path)?, key, note)?)
        })
    }

    /// Removes a note from the store, and gives it.
    pub fn take_note(&self, path: &str, key: &str) -> Result<Option<Vec<u8>>, Error> {
        self.about(path, |call| Ok(call.store.take_note(&record::recordable(call, path)?, key)?))
    }

    /// Removes every stored version of a file. Its edits can then no longer be undone.
    pub fn forget(&self, path: &str) -> Result<Forgotten, Error> {
        self.about(path, |call| history::forget(call, path))
    }

    /// Empties the store, for every folder. It is refused unless this is [unconfined](Self::unconfined).
    pub fn forget_all(&self) -> Result<Forgotten, Error> {
        self.worded(history::forget_all(&self.call(None)?).map_err(Into::into))
    }

    /// Runs `work`, whose refusal concerns `path`.
    fn about<T>(
        &self,
        path: &str,
        work: impl FnOnce(&Call) -> Result<T, ErrorKind>,
    ) -> Result<T, Error> {
        self.worded(work(&self.call(None)?).map_err(|kind| kind.at(path)))
    }

    /// Has a refusal name its hints in this front end's terms.
    fn worded<T, E: AsMut<Error>>(&self, mut outcome: Result<T, E>) -> Result<T, E> {
        if let Err(refusal) = &mut outcome {
            refusal.as_mut().0.terms = self.terms;
        }
        outcome
    }

    /// `in_place` is what the request asked for.
    fn writing_call(&self, encoding: Option<&str>, in_place: bool) -> Result<Call<'_>, ErrorKind> {
        Ok(Call { in_place: in_place || self.in_place, ..self.call(encoding)? })
    }

    fn call(&self, encoding: Option<&str>) -> Result<Call<'_>, ErrorKind> {
        Ok(Call {
            id: call::new_id(),
            codec: encoding.map(Codec::named).transpose()?,
            encoding: encoding.map(Into::into),
            caller: self.caller.as_deref(),
            is_confined: !self.scope_settings.unconfined,
            anywhere: self.anywhere,
            tree: OnceLock::new(),
            in_place: self.in_place,
            scope: Scope::new(&self.scope_settings)?,
            store: self.store.open(),
            terms: self.terms,
            cancellation: &self.cancellation,
            #[cfg(feature = "lsp")]
            lsp: self.lsp.as_deref(),
        })
    }
}
