//! `hledit write`, `undo` and `rollback`.

use clap::Args;
use hledit_engine::{Error, RollbackRequest, UndoRequest, WriteRequest};

#[derive(Args)]
pub struct Write {
    path: String,
    /// The file's current tag, to overwrite it
    #[arg(long, alias = "file-hash")]
    tag: Option<String>,
    /// Take the content as it is, even if it looks pasted from a read
    #[arg(long)]
    verbatim: bool,
}

impl Write {
    pub fn request(self, content: Vec<u8>) -> Result<WriteRequest, Error> {
        let request = WriteRequest::from_bytes(self.path, content)?;
        Ok(request.file_hash(self.tag.as_deref()).verbatim(self.verbatim))
    }
}

#[derive(Args)]
pub struct Undo {
    /// The call; by default, the last that changed files under the current folder or --root
    #[arg(value_name = "ID")]
    call_id: Option<String>,
    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Undo {
    pub fn request(self) -> UndoRequest {
        self.call_id.map_or_else(UndoRequest::last, UndoRequest::new).dry_run(self.dry_run)
    }
}

#[derive(Args)]
pub struct Rollback {
    path: String,
    /// The version to restore
    #[arg(value_name = "TAG")]
    to: Option<String>,
    /// Refuse unless this is the file's current tag
    #[arg(long, value_name = "CURRENT", alias = "file-hash")]
    tag: Option<String>,
}

impl Rollback {
    pub fn request(self) -> RollbackRequest {
        RollbackRequest::new(self.path).to(self.to.as_deref()).file_hash(self.tag.as_deref())
    }
}
