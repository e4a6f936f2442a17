//! Refusals and notices that come from the log of calls, as values. `render` has the words.

use hledit_core::{Code, Tag};

/// Why the calls on record stand in a request's way.
#[derive(Debug)]
#[non_exhaustive]
pub enum HistoryError {
    /// An undo with no ID and no caller found that the newest call had a caller.
    AnotherCaller,
    /// The record of the call that an undo with no ID would take is torn or gone.
    LastCallLost,
    /// The record of one of the calls that were asked for is torn or gone.
    LostFromSpan,
    /// The log does not show whether the call with this ID changed the file, as after a power cut.
    Unconfirmed(String),
    /// More calls were asked for than one request can cover.
    TooManyCalls,
    /// A rename cannot be taken back, since another caller's call with this ID renamed the file again.
    RenamedSince(String),
    /// A record names these paths, which are outside the working tree or protected.
    BeyondTree(Vec<String>),
    /// The request repeats an earlier call, whose effect still stands.
    #[non_exhaustive]
    Resent {
        /// That call's ID.
        call: String,
        /// Whether it is a patch, and not a replace.
        is_patch: bool,
    },
}

impl HistoryError {
    pub(super) fn code(&self) -> Code {
        match self {
            Self::AnotherCaller => Code::Ambiguous,
            Self::LastCallLost | Self::LostFromSpan | Self::Unconfirmed(_) => Code::Io,
            Self::TooManyCalls => Code::Limit,
            Self::RenamedSince(_) | Self::Resent { .. } => Code::Stale,
            Self::BeyondTree(_) => Code::Denied,
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) enum HistoryNotice {
    /// The newest calls of the working tree.
    RecentCalls(Vec<CallBrief>),
    /// This rollback brings back what an undo cannot.
    WayOut {
        path: String,
        to: Tag,
        current: Tag,
        /// The diff of the later changes, which it would drop.
        lost: String,
    },
    /// A diff leaves out this file.
    LeftOut(String, Omission),
    /// A diff leaves out these paths, which are outside the working tree or protected.
    BeyondTree(Vec<String>),
    /// A diff leaves out files that the caller may not know of.
    DeniedFiles,
}

/// Why a diff leaves out a file.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Omission {
    ChangedSince,
    NotUtf8,
    Symlink,
    Unconfirmed,
    Unread,
    VersionsGone,
}

#[derive(Clone, Debug)]
pub(crate) struct CallBrief {
    pub id: String,
    pub caller: Option<String>,
    pub first_path: Option<String>,
}
