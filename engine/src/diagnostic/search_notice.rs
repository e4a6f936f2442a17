//! What a search for files or text has to say beside its matches.

/// Something that a search passed over, or that would make it succeed. It comes with a result or
/// with a refusal. Paths are as the request would write them, in path order.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SearchNotice {
    /// These hidden files match, and were passed over.
    HiddenMatches(Vec<String>),
    /// These files may hold the text, but are binary, in another encoding or unreadable.
    SkippedMatches(Vec<String>),
    /// A rewrite left what looks like a match in these files. Each is a path and its first few
    /// lines, as in `a.vue:2,7`.
    LikelyMatches(Vec<String>),
    /// This many files or folders could not be searched.
    Unsearched(usize),
    /// These globs select no file.
    EmptyGlobs(Vec<String>),
    /// These folders hold no file that a walk takes.
    EmptyFolders(Vec<String>),
    /// The pattern has `\|`, which is a plain bar in RE2. This is the pattern with `|` instead.
    EscapedBar(String),
    /// The text is at these places, each as `path:line`: the first in each file.
    Occurrences(Vec<String>),
    /// The refusal is of the old string that starts so, which follows other edits of its file.
    LaterOldString(String),
    /// The path is a folder, with these entries. Those that are folders end in `/`.
    FolderEntries(Vec<String>),
    /// The path does not exist, and this similar one does.
    NearestPath(String),
}

impl SearchNotice {
    /// The stable code that SPEC.md gives this notice.
    pub fn code(&self) -> &'static str {
        match self {
            Self::HiddenMatches(_) => "hidden_matches",
            Self::SkippedMatches(_) => "skipped_matches",
            Self::LikelyMatches(_) => "match_left",
            Self::Unsearched(_) => "unsearched",
            Self::EmptyGlobs(_) | Self::EmptyFolders(_) => "no_files",
            Self::EscapedBar(_) => "escaped_bar",
            Self::Occurrences(_) => "occurrences",
            Self::LaterOldString(_) => "later_old_string",
            Self::FolderEntries(_) => "folder_entries",
            Self::NearestPath(_) => "nearest_path",
        }
    }

    /// The notice that `variant` makes of `items`, unless there are none.
    pub(crate) fn listing(
        variant: fn(Vec<String>) -> Self,
        items: impl IntoIterator<Item = String>,
    ) -> Option<Self> {
        Some(Vec::from_iter(items)).filter(|items| !items.is_empty()).map(variant)
    }
}
