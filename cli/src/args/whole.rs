//! `hledit write`, `undo`, `diff` and `rollback`.

use clap::Args;
use hledit_engine::{DiffRequest, Error, RollbackRequest, UndoRequest, WriteRequest};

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
    /// The call; by default, your last in this working tree
    #[arg(value_name = "ID")]
    call_id: Option<String>,
    /// Take back that call and all the later ones of its caller, or none
    #[arg(long, value_name = "ID", conflicts_with = "call_id")]
    since: Option<String>,
    /// Show the diff, and write nothing
    #[arg(long)]
    dry_run: bool,
}

impl Undo {
    pub fn request(self) -> UndoRequest {
        let request = self.call_id.map_or_else(UndoRequest::last, UndoRequest::new);
        request.since(self.since.as_deref()).dry_run(self.dry_run)
    }
}

#[derive(Args)]
pub struct Diff {
    /// Only these files and folders
    paths: Vec<String>,
    /// Start at that call, and show the calls of its caller
    #[arg(long, value_name = "ID")]
    since: Option<String>,
}

impl Diff {
    pub fn request(self) -> DiffRequest {
        DiffRequest::new().since(self.since.as_deref()).paths(self.paths)
    }
}

#[derive(Args)]
pub struct Rollback {
    path: String,
    /// The version to restore
    #[arg(value_name = "TAG")]
    version: Option<String>,
    /// The same as TAG
    #[arg(long, value_name = "TAG", conflicts_with = "version")]
    to: Option<String>,
    /// Refuse unless this is the file's current tag
    #[arg(long, value_name = "CURRENT", alias = "file-hash")]
    tag: Option<String>,
}

impl Rollback {
    pub fn request(self) -> RollbackRequest {
        RollbackRequest::new(self.path)
            .to(self.to.or(self.version).as_deref())
            .file_hash(self.tag.as_deref())
    }
}
