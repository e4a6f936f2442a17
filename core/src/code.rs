//! The stable names of refusals and notices.

use std::fmt;

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        /// What kind of refusal or notice this is. SPEC.md's tables explain each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Code {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The code as replies spell it.
            pub const fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }
        }
    };
}

codes! {
    // Refusals.
    Invalid = "invalid",
    Binary = "binary",
    Encoding = "encoding",
    Directory = "directory",
    Io = "io",
    Range = "range",
    Pattern = "pattern",
    Stale = "stale",
    SourceChangedBeforeCommit = "source_changed_before_commit",
    BroadPattern = "broad_pattern",
    InsufficientReadProof = "insufficient_read_proof",
    Ops = "ops",
    Overlap = "overlap",
    PastedLabels = "pasted_labels",
    NoMatch = "no_match",
    Ambiguous = "ambiguous",
    FinalNewline = "final_newline",
    Block = "block",
    Exists = "exists",
    Denied = "denied",
    Limit = "limit",
    Cancelled = "cancelled",

    // Notices.
    Recovered = "recovered",
    DryRun = "dry_run",
    EscapedBar = "escaped_bar",
    Occurrences = "occurrences",
    LaterOldString = "later_old_string",
    FolderEntries = "folder_entries",
    NearestPath = "nearest_path",
    RecentCalls = "recent_calls",
    WayOut = "way_out",
    LeftOut = "left_out",
    EdgeRepeat = "edge_repeat",
    Placeholder = "placeholder",
    MatchLeft = "match_left",
    Regrouped = "regrouped",
    DecoratorLost = "decorator_lost",
    Parted = "parted",
    TokenDropped = "token_dropped",
    LoneBody = "lone_body",
    UndefinedName = "undefined_name",
    UnusedImport = "unused_import",
    UnusedVariable = "unused_variable",
    StrandedImport = "stranded_import",
    NameGone = "name_gone",
    FileGone = "file_gone",
    NamesCutShort = "names_cut_short",
    RecipeSpaces = "recipe_spaces",
    ConflictMarker = "conflict_marker",
    DuplicateKey = "duplicate_key",
    StringsUnknown = "strings_unknown",
    BomLost = "bom_lost",
    CrlfLost = "crlf_lost",
    CrlfAdded = "crlf_added",
    LfsPointer = "lfs_pointer",
    Generated = "generated",
    FinalNewlineLost = "final_newline_lost",
    BytesOnly = "bytes_only",
    NewPermissions = "new_permissions",
    SyntaxError = "syntax_error",
    SyntaxUnchecked = "syntax_unchecked",
    Repaired = "repaired",
    LooseMatch = "loose_match",
    Reindented = "reindented",
    Appended = "appended",
    Prepended = "prepended",
    Miscounted = "miscounted",
    OutsideAnchor = "outside_anchor",
    MarkerIgnored = "marker_ignored",
    Repeated = "repeated",
    ShortHunk = "short_hunk",
    HiddenMatches = "hidden_matches",
    IgnoredMatches = "ignored_matches",
    Protected = "protected",
    WordEdges = "word_edges",
    PageFull = "page_full",
    LineBreak = "line_break",
    SkippedMatches = "skipped_matches",
    Unsearched = "unsearched",
    NoFiles = "no_files",
    NoUndo = "no_undo",
    NoJournal = "no_journal",
    NoLspNotes = "no_lsp_notes",
    Unsynced = "unsynced",
    Unlocked = "unlocked",
    OpenForWriting = "open_for_writing",
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl PartialEq<&str> for Code {
    fn eq(&self, name: &&str) -> bool {
        self.as_str() == *name
    }
}

impl PartialEq<Code> for &str {
    fn eq(&self, code: &Code) -> bool {
        code == self
    }
}
