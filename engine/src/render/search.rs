//! The text of a search.

use std::fmt::Write;

use super::wording::{notice_line, option};
use super::{ToText, plain_path};
use crate::api::result::GrepResult;

impl ToText for GrepResult {
    fn to_text(&self) -> String {
        let mut text = self.results.to_text();
        self.files.iter().for_each(|path| _ = writeln!(text, "{}", plain_path(path)));
        if text.is_empty() {
            text += if self.matched { "no more rows\n" } else { "no match\n" };
        }
        if let Some(skip) = self.next_skip {
            let skip = option(self.terms, "skip", skip);
            _ = writeln!(text, "[more rows follow; go on with {skip}]");
        }
        if self.skipped_files > 0 {
            _ = writeln!(text, "[{} binary or unreadable files skipped]", self.skipped_files);
        }
        text.extend(self.notices.iter().map(notice_line));
        text
    }
}
