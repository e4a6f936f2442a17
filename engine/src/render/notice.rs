//! The code, the level and the words of each notice.

use std::fmt::Write;

use hledit_core::plan::{self, Edge};
use hledit_core::{Code, excerpt};

use super::hunks::hunk_message;
use super::plain_path;
use super::syntax::syntax_message;
use super::wording::Wording;
use crate::diagnostic::{Diagnostic, Notice, NoticeLevel, Terms};
use crate::rows::{NOTICE_LIST_BYTES, numbers};

/// A folder's listing is the answer that the caller wanted, so it gets more room.
const FOLDER_LIST_BYTES: usize = 8 << 10;

/// The notices of a change that only inform. The rest are warnings.
const NOTES: &[Code] = &[
    Code::Recovered,
    Code::Block,
    Code::DryRun,
    Code::RecentCalls,
    Code::NamesCutShort,
    Code::CrlfAdded,
];

/// A notice that comes with a change.
pub(crate) fn notice(notice: &Notice, terms: Terms) -> Diagnostic {
    let mut wording = Wording::new(terms);
    let (code, message) = words(notice, &mut wording);
    let level = if NOTES.contains(&code) { NoticeLevel::Note } else { NoticeLevel::Warning };
    wording.finish(code, level, message)
}

/// A notice that comes with a search or a refusal. Nothing was changed, so it only informs.
pub(crate) fn note(of: &Notice, terms: Terms) -> Diagnostic {
    Diagnostic { level: NoticeLevel::Note, ..notice(of, terms) }
}

/// One line, of a bounded size.
fn words(notice: &Notice, wording: &mut Wording) -> (Code, String) {
    let short = |items| list(items, NOTICE_LIST_BYTES);
    match notice {
        Notice::Plan(notice) => of_plan(notice, wording),
        Notice::History(notice) => super::history_words::notice(notice, wording),
        Notice::OtherFile(path, notice) => {
            wording.paths(std::slice::from_ref(path));
            (notice.code(), format!("{path:?}: {}", syntax_message(notice, wording)))
        }
        Notice::Unsynced(error) => (
            Code::Unsynced,
            format!("The change is made, but may not outlast a power cut: {error}"),
        ),
        Notice::Unlocked => (
            Code::Unlocked,
            "This file system has no locks, so the file was only checked again just before it was replaced".into(),
        ),
        Notice::OpenForWriting => (
            Code::OpenForWriting,
            "Another process has the file open for writing. Unless it only appends, it may write over this change".into(),
        ),
        Notice::Kept(name) => (
            Code::OpenForWriting,
            format!("Another process wrote to the old file as it was replaced. It is kept as {name}: take what you need from it, and delete it"),
        ),
        Notice::NoJournal(error) => (
            Code::NoJournal,
            format!("The call was checked whole before it was written, but has no journal against a crash: {error}"),
        ),
        Notice::NotUndoable(error) => {
            (Code::NoUndo, format!("There is no undo or rollback of this change: {error}"))
        }
        Notice::NoLspNotes(why) => (Code::NoLspNotes, format!("no LSP notes: {why}")),
        Notice::DryRun => (
            Code::DryRun,
            "Dry run: nothing was written — reissue without dry_run to apply".into(),
        ),
        Notice::HiddenMatches(paths) => {
            wording.paths(paths);
            let (hint, paths) = (wording.hint("hidden", true), short(paths));
            (Code::HiddenMatches, format!("hidden files that match were passed over; add {hint} for {paths}"))
        }
        Notice::IgnoredMatches(paths) => {
            wording.paths(paths);
            let message = "ignored files that git tracks match too, and were passed over; name them";
            (Code::IgnoredMatches, format!("{message}: {}", short(paths)))
        }
        Notice::Protected(paths) => {
            wording.paths(paths);
            (Code::Protected, format!("protected, and so not searched: {}", short(paths)))
        }
        Notice::WordEdges(pattern) => {
            let message = r"`\<` and `\>` are plain signs here; for the edge of a word, write";
            (Code::WordEdges, format!("{message} {}", excerpt(&plain_path(pattern))))
        }
        Notice::LineBreak => {
            let message = "the pattern has a line break, but each line is matched alone";
            (Code::LineBreak, format!("{message}; add {}", wording.hint("multiline", true)))
        }
        Notice::LfsPointer => (
            Code::LfsPointer,
            "The file was a Git LFS pointer, not the content that it stands for; undo this, and run `git lfs pull` first".into(),
        ),
        Notice::Generated => (
            Code::Generated,
            "The file says that it is generated, so this change may be written over; change its source instead".into(),
        ),
        Notice::SkippedMatches(paths) => {
            wording.paths(paths);
            let (hint, paths) = (wording.hint("encoding", ()), short(paths));
            (
                Code::SkippedMatches,
                format!("passed over as binary, unreadable or in another encoding (see {hint}), though they may match: {paths}"),
            )
        }
        Notice::LikelyMatches(places) => (
            Code::MatchLeft,
            format!("likely matches that the pattern does not reach were left, as in a macro or another language: {}", short(places)),
        ),
        Notice::NearMatches(places) => (
            Code::MatchLeft,
            format!("these look like matches and are none, as in a qualified call, a macro or another language: {}", short(places)),
        ),
        Notice::Unparsed(paths) => {
            wording.paths(paths);
            (Code::SkippedMatches, format!("passed over, though they may match, since they could not be read or parsed: {}", short(paths)))
        }
        Notice::PartlyOutlined(paths) => {
            wording.paths(paths);
            (Code::SkippedMatches, format!("definitions may be missing, since a part does not parse: {}", short(paths)))
        }
        Notice::MoreDefinitions(skip) => {
            (Code::PageFull, format!("more definitions follow; go on with {}", wording.hint("skip", *skip)))
        }
        Notice::DefinitionsLeftOut(count) => (
            Code::PageFull,
            format!("{count} inner or smaller definitions are left out; the outline of a subfolder or a file has them"),
        ),
        Notice::NotOutlined(entries, room) => {
            (Code::FolderEntries, format!("not outlined, with the number of files in each folder: {}", list(entries, *room)))
        }
        Notice::Unsearched(count) => (
            Code::Unsearched,
            format!("{count} files were binary, unreadable, in another encoding or named in one, and were left alone"),
        ),
        Notice::EmptyGlobs(globs) => (
            Code::NoFiles,
            format!("no file is selected by {}; a * does not cross a /, as ** does, and hidden files, ignored files and .git are passed over", short(globs)),
        ),
        Notice::EmptyFolders(paths) => (
            Code::NoFiles,
            format!("no file to search in {}; ignored files, hidden files and .git are passed over", short(paths)),
        ),
        Notice::EscapedBar(pattern) => (
            Code::EscapedBar,
            format!("`\\|` is a plain bar here, as in grep -E; for one or the other, write {}", excerpt(&plain_path(pattern))),
        ),
        Notice::Occurrences(places) => (Code::Occurrences, format!("it is at {}", short(places))),
        Notice::LaterOldString(old) => (
            Code::LaterOldString,
            format!("that is {old:?}, in the text as the edits before it leave it"),
        ),
        Notice::FolderEntries(names) => {
            (Code::FolderEntries, format!("it holds {}", list(names, FOLDER_LIST_BYTES)))
        }
        Notice::NearestPath(path) => (Code::NearestPath, format!("did you mean {}?", plain_path(path))),
    }
}

fn of_plan(notice: &plan::Notice, wording: &mut Wording) -> (Code, String) {
    let lost = |code, what| {
        (code, format!("The file had {what}, and the new content has none; `edit` would keep that"))
    };
    match notice {
        plan::Notice::Recovered { from, shift } => {
            let place = match shift {
                None => "where its lines are now".to_owned(),
                Some(0) => "at the same line numbers".to_owned(),
                Some(shift) => format!("where its lines are now ({shift:+})"),
            };
            (
                Code::Recovered,
                format!(
                    "The file had changed since {from}; the edit was recovered {place}. Other numbers that you read may have moved too"
                ),
            )
        }
        plan::Notice::OccurrencesLeft => {
            (Code::MatchLeft, "Occurrences that the other writer added were not replaced".into())
        }
        plan::Notice::Block(lines) => {
            (Code::Block, format!("block {0} is lines {0}..{1}", lines.start + 1, lines.end))
        }
        plan::Notice::EdgeRepeat { edge, lines, beside } => {
            let (edge, old) = (if *edge == Edge::First { "first" } else { "last" }, numbers(lines));
            (
                Code::EdgeRepeat,
                format!(
                    "The {edge} row for old {old} repeats old line {beside} beside it, so that line is there twice now"
                ),
            )
        }
        plan::Notice::Placeholder { line, removed } => (
            Code::Placeholder,
            format!(
                "Line {line} looks like a placeholder, and {removed} lines went where it stands; if they were to stay, undo this"
            ),
        ),
        plan::Notice::StringsUnknown => (
            Code::StringsUnknown,
            "No parser could tell which lines are inside a string, so any such lines were shifted too".into(),
        ),
        plan::Notice::BomLost => lost(Code::BomLost, "a BOM"),
        plan::Notice::CrlfLost => lost(Code::CrlfLost, "CRLF line ends"),
        plan::Notice::CrlfAdded => (
            Code::CrlfAdded,
            "The new file has CRLF line ends, as .gitattributes or .editorconfig asks".into(),
        ),
        plan::Notice::Reindented { line, width } => (
            Code::Reindented,
            format!("The old text is at line {line} indented by {} {}, so the new text was shifted alike", width.unsigned_abs(), if *width > 0 { "more" } else { "less" }),
        ),
        plan::Notice::FinalNewlineLost => (
            Code::FinalNewlineLost,
            "The old text took in the file's final newline, and the new text has none".into(),
        ),
        plan::Notice::Hunk(notice) => (notice.code(), hunk_message(notice)),
        plan::Notice::BytesOnly => (
            Code::BytesOnly,
            "The file's bytes changed, in a way that its rows cannot show without the right encoding".into(),
        ),
        plan::Notice::NewPermissions => (
            Code::NewPermissions,
            "The file was gone, and the store has only its bytes: it has the permissions of a new file".into(),
        ),
        plan::Notice::Syntax(notice) => (notice.code(), syntax_message(notice, wording)),
    }
}

/// As many of `items` as fit `room`, and how many more there are.
pub(super) fn list(items: &[String], room: usize) -> String {
    let mut text = String::new();
    for (index, item) in items.iter().map(|item| plain_path(item)).enumerate() {
        if index == 0 {
            text = if item.len() > room { excerpt(&item) } else { item };
        } else if text.len() + item.len() > room {
            return format!("{text} and {} more", items.len() - index);
        } else {
            _ = write!(text, ", {item}");
        }
    }
    text
}
