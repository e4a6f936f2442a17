//! The text of a read, and of a search's files.

use std::fmt::Write;

use hledit_core::{Definition, excerpt};

use super::ToText;
use super::wording::{notice_line, option};
use crate::api::result::ReadResult;
use crate::diagnostic::Terms;

/// The line above rows that are in no definition, where those before them were in one.
pub(crate) const NO_LABEL: &str = "@@\n";

/// The line that names a definition, as in `@@ Server.run 120..164`.
pub(crate) fn label(Definition { name, lines, .. }: &Definition) -> String {
    let name = excerpt(&name.replace(char::is_control, " "));
    format!("@@ {name} {}..{}\n", lines.start + 1, lines.end)
}

/// The line above the labels of the definitions that follow a page.
pub(crate) fn further_down(terms: Terms) -> String {
    let outline = option(terms, "outline", true);
    format!("[the largest definitions further down; {outline} lists all]\n")
}

impl ToText for [ReadResult] {
    fn to_text(&self) -> String {
        let mut text = String::new();
        for result in self {
            let ReadResult { header, content, total_lines, terms, .. } = result;
            _ = writeln!(text, "{header}");
            let mut written = 0;
            for (at, label) in &result.labels {
                // A caller may have changed the rows.
                text.extend([content.get(written..*at).unwrap_or_default(), label]);
                written = *at;
            }
            text += content.get(written..).unwrap_or_default();
            if let Some((line, column)) = result.cut_line.zip(result.next_column) {
                let (offset, column) =
                    (option(*terms, "offset", line), option(*terms, "column", column));
                _ = writeln!(text, "[line {line} is cut; go on with {offset} {column}]");
            }
            if let Some(offset) = result.next_offset {
                let offset = option(*terms, "offset", offset);
                _ = writeln!(text, "[{total_lines} lines in all; go on with {offset}]");
            }
            text.extend(result.notices.iter().map(notice_line));
        }
        text
    }
}
