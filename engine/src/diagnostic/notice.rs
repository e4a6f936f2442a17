//! What the caller should know of a change, as data.

use std::rc::Rc;

use hledit_core::{SyntaxNotice, plan};

use crate::diagnostic::search_notice::SearchNotice;
use crate::disk::DiskError;
use crate::store::StoreError;
use crate::transaction::lsp_notes::NoLspNotes;

pub(crate) enum NoticeKind {
    Plan(plan::Notice),
    /// Of the search for a call's files.
    Search(SearchNotice),
    /// Of a file that a rewrite looked at, and that has no result of its own.
    #[cfg_attr(not(feature = "syntax"), allow(dead_code))]
    OtherFile(String, SyntaxNotice),
    /// The change may not outlast a power cut.
    Unsynced(Rc<DiskError>),
    /// The file system has no locks.
    Unlocked,
    /// The file was written in place while another process had it open for writing.
    OpenForWriting,
    /// A crash could have left the change half made.
    NoJournal(StoreError),
    NotUndoable(StoreError),
    NoLspNotes(NoLspNotes),
    DryRun,
}
