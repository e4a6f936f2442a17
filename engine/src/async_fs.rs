//! The same calls as futures, for any executor.

use blocking::unblock;

use crate::{
    Calls, Diff, DiffRequest, EditBatchError, EditRequest, EditResult, Error, Forgotten, Fs,
    GrepRequest, GrepResult, History, PatchRequest, PatchResult, ReadRequest, ReadResult,
    RollbackRequest, TextEditorRequest, TextEditorResult, UndoRequest, WriteRequest,
};

/// An [`Fs`] whose calls run on a thread pool. Dropping a future does not stop a call that has begun.
///
/// ```
/// # async fn tool(arguments: serde_json::Value) -> Result<(), String> {
/// let fs = hledit_engine::Fs::new().cwd("project").into_async();
/// let results = fs.edit(arguments).await?;
/// # Ok(())
/// # }
/// ```
#[derive(Clone, Debug)]
pub struct AsyncFs(Fs);

impl Fs {
    /// The same editor, with `async` calls.
    pub fn into_async(self) -> AsyncFs {
        AsyncFs(self)
    }
}

impl AsyncFs {
    async fn run<R: Send + 'static, T: Send + 'static>(
        &self,
        request: R,
        call: fn(&Fs, R) -> T,
    ) -> T {
        let fs = self.0.clone();
        unblock(move || call(&fs, request)).await
    }

    /// See [`Fs::read`].
    pub async fn read(&self, request: impl Into<ReadRequest>) -> Result<Vec<ReadResult>, Error> {
        self.run(request.into(), Fs::read).await
    }

    /// See [`Fs::grep`].
    pub async fn grep(&self, request: impl Into<GrepRequest>) -> Result<GrepResult, Error> {
        self.run(request.into(), Fs::grep).await
    }

    /// See [`Fs::edit`].
    pub async fn edit(
        &self,
        arguments: serde_json::Value,
    ) -> Result<Vec<EditResult>, EditBatchError> {
        self.run(arguments, Fs::edit).await
    }

    /// See [`Fs::apply`].
    pub async fn apply(&self, request: EditRequest) -> Result<Vec<EditResult>, EditBatchError> {
        self.run(request, Fs::apply).await
    }

    /// See [`Fs::apply_patch`].
    pub async fn apply_patch(
        &self,
        request: impl Into<PatchRequest>,
    ) -> Result<PatchResult, EditBatchError> {
        self.run(request.into(), Fs::apply_patch).await
    }

    /// See [`Fs::text_editor`].
    pub async fn text_editor(
        &self,
        request: impl Into<TextEditorRequest>,
    ) -> Result<TextEditorResult, Error> {
        self.run(request.into(), Fs::text_editor).await
    }

    /// See [`Fs::write`].
    pub async fn write(&self, request: WriteRequest) -> Result<EditResult, EditBatchError> {
        self.run(request, Fs::write).await
    }

    /// See [`Fs::rollback`].
    pub async fn rollback(
        &self,
        request: impl Into<RollbackRequest>,
    ) -> Result<EditResult, EditBatchError> {
        self.run(request.into(), Fs::rollback).await
    }

    /// See [`Fs::undo`].
    pub async fn undo(&self, request: UndoRequest) -> Result<Vec<EditResult>, EditBatchError> {
        self.run(request, Fs::undo).await
    }

    /// See [`Fs::diff`].
    pub async fn diff(&self, request: DiffRequest) -> Result<Diff, Error> {
        self.run(request, Fs::diff).await
    }

    /// See [`Fs::forget`].
    pub async fn forget(&self, path: &str) -> Result<Forgotten, Error> {
        self.run(path.to_owned(), |fs, path| fs.forget(&path)).await
    }

    /// See [`Fs::calls`].
    pub async fn calls(&self) -> Result<Calls, Error> {
        self.run((), |fs, ()| fs.calls()).await
    }

    /// See [`Fs::history`].
    pub async fn history(&self, path: &str) -> Result<History, Error> {
        self.run(path.to_owned(), |fs, path| fs.history(&path)).await
    }
}
