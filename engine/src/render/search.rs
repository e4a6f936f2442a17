//! The text of a search, and of what it passed over.

use std::fmt::Write;

use hledit_core::excerpt;
use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{ToText, plain_path};
use crate::api::result::GrepResult;
use crate::diagnostic::search_notice::SearchNotice;
use crate::render::rows::NOTICE_LIST_BYTES;

/// A folder's listing is the answer that the caller wanted, so it gets more room.
const FOLDER_LIST_BYTES: usize = 8 << 10;

/// The most paths in the JSON form of a notice.
const MAX_JSON_PATHS: usize = 1000;

impl ToText for GrepResult {
    fn to_text(&self) -> String {
        let mut text = self.results.to_text();
        self.files.iter().for_each(|path| _ = writeln!(text, "{}", plain_path(path)));
        if text.is_empty() {
            text += if self.matched { "no more rows\n" } else { "no match\n" };
        }
        if let Some(skip) = self.next_skip {
            _ = writeln!(text, "[more rows follow; go on with --skip {skip}]");
        }
        if self.skipped_files > 0 {
            _ = writeln!(text, "[{} binary or unreadable files skipped]", self.skipped_files);
        }
        self.notices
            .iter()
            .for_each(|notice| _ = writeln!(text, "note: {}", search_message(notice)));
        text
    }
}

/// One line, of a bounded size.
pub(crate) fn search_message(notice: &SearchNotice) -> String {
    let short = |items| list(items, NOTICE_LIST_BYTES);
    match notice {
        SearchNotice::HiddenMatches(paths) => {
            format!("hidden files that match were passed over; add --hidden for {}", short(paths))
        }
        SearchNotice::SkippedMatches(paths) => format!(
            "passed over as binary, unreadable or in another encoding (see --encoding), \
             though they may match: {}",
            short(paths)
        ),
        SearchNotice::LikelyMatches(places) => format!(
            "likely matches that the pattern does not reach were left, as in a macro or \
             another language: {}",
            short(places)
        ),
        SearchNotice::Unsearched(count) => format!(
            "{count} files were binary, unreadable, in another encoding or named in one, \
             and were left alone"
        ),
        SearchNotice::EmptyGlobs(globs) => format!(
            "no file is selected by {}; a * does not cross a /, as ** does, and hidden files, ignored files and .git are passed over",
            short(globs)
        ),
        SearchNotice::EmptyFolders(paths) => format!(
            "no file to search in {}; ignored files, hidden files and .git are passed over",
            short(paths)
        ),
        SearchNotice::EscapedBar(pattern) => format!(
            "`\\|` is a plain bar here, as in grep -E; for one or the other, write {}",
            excerpt(&plain_path(pattern))
        ),
        SearchNotice::Occurrences(places) => format!("it is at {}", short(places)),
        SearchNotice::LaterOldString(old) => {
            format!("that is {old:?}, in the text as the edits before it leave it")
        }
        SearchNotice::FolderEntries(names) => {
            format!("it holds {}", list(names, FOLDER_LIST_BYTES))
        }
        SearchNotice::NearestPath(path) => format!("did you mean {}?", plain_path(path)),
    }
}

/// As many of `items` as fit `room`, and how many more there are.
fn list(items: &[String], room: usize) -> String {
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

impl Serialize for SearchNotice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("code", self.code())?;
        map.serialize_entry("message", &search_message(self))?;
        if let Self::HiddenMatches(paths) | Self::SkippedMatches(paths) = self {
            map.serialize_entry("paths", &paths[..paths.len().min(MAX_JSON_PATHS)])?;
        }
        map.end()
    }
}
