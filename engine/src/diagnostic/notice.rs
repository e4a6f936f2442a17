//! What the caller should know beside a result or a refusal, as values. `render` has the words.

use std::sync::Arc;

use hledit_core::{SyntaxNotice, plan};

use super::history::HistoryNotice;
use super::store_error::StoreError;

/// Paths are as the request would write them, in path order.
#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "syntax"), allow(dead_code))]
pub(crate) enum Notice {
    Plan(plan::Notice),
    History(HistoryNotice),
    /// Of a file that a rewrite looked at, and that has no result of its own.
    OtherFile(String, SyntaxNotice),
    /// The change may not outlast a power cut.
    Unsynced(String),
    /// The file system has no locks.
    Unlocked,
    /// The file was written in place while another process had it open for writing.
    OpenForWriting,
    /// Another program wrote to the old file as it was replaced, and it is kept under this name.
    Kept(String),
    /// A crash could have left the change half made.
    NoJournal(Arc<StoreError>),
    NotUndoable(Arc<StoreError>),
    /// Why no language server gave notes.
    NoLspNotes(String),
    DryRun,
    /// These hidden files match, and were passed over.
    HiddenMatches(Vec<String>),
    /// These files match and git tracks them, but they are ignored, and were passed over.
    IgnoredMatches(Vec<String>),
    /// These files and folders are protected, and were not opened.
    Protected(Vec<String>),
    /// These files may hold the text, but are binary, in another encoding or unreadable.
    SkippedMatches(Vec<String>),
    /// A rewrite left what looks like a match in these files. Each is a path and its first few
    /// lines, as in `a.vue:2,7`.
    LikelyMatches(Vec<String>),
    /// As `LikelyMatches`, of a search by structure.
    NearMatches(Vec<String>),
    /// These files may match, but could not be read or parsed.
    Unparsed(Vec<String>),
    /// Parts of these files do not parse, so their outlines may lack definitions.
    PartlyOutlined(Vec<String>),
    /// The page is full, and the next starts after this many definitions.
    MoreDefinitions(usize),
    /// A folder's map has no room for this many definitions.
    DefinitionsLeftOut(usize),
    /// The files and folders that a map does not outline, and the bytes that their list may take.
    NotOutlined(Vec<String>, usize),
    /// This many files or folders could not be searched.
    Unsearched(usize),
    /// These globs select no file.
    EmptyGlobs(Vec<String>),
    /// These folders hold no file that a walk takes.
    EmptyFolders(Vec<String>),
    /// The pattern has `\|`, which is a plain bar in RE2. This is the pattern with `|` instead.
    EscapedBar(String),
    /// The pattern has `\<` or `\>`, which are plain signs in RE2. This is the pattern with `\b`.
    WordEdges(String),
    /// The pattern asks for a line break, which no line has.
    LineBreak,
    /// The edited file is a Git LFS pointer.
    LfsPointer,
    /// The edited file says that a program wrote it.
    Generated,
    /// The text is at these places, each as `path:line`: the first in each file.
    Occurrences(Vec<String>),
    /// The refusal is of the old string that starts so, which follows other edits of its file.
    LaterOldString(String),
    /// The path is a folder, with these entries. Those that are folders end in `/`.
    FolderEntries(Vec<String>),
    /// The path does not exist, and this similar one does.
    NearestPath(String),
}

impl Notice {
    /// `path:2,7`, for a list of likely matches, unless there are no `lines`.
    #[cfg(feature = "syntax")]
    pub(crate) fn places(path: &str, lines: &[hledit_core::LineNumber]) -> Option<String> {
        const MAX_LINES: usize = 5;
        let listed: Vec<_> = lines.iter().take(MAX_LINES).map(ToString::to_string).collect();
        let more = if lines.len() > listed.len() { ",…" } else { "" };
        (!lines.is_empty()).then(|| format!("{path}:{}{more}", listed.join(",")))
    }

    /// The notice that `variant` makes of `items`, unless there are none.
    pub(crate) fn listing(
        variant: fn(Vec<String>) -> Self,
        items: impl IntoIterator<Item = String>,
    ) -> Option<Self> {
        Some(Vec::from_iter(items)).filter(|items| !items.is_empty()).map(variant)
    }
}
