//! The text of a refusal: what was wrong, what was written, and the rows that the retry needs.

use std::fmt::{self, Write};

use hledit_core::excerpt;

use super::search::search_message;
use super::{ToText, edits, plain_path};
use crate::diagnostic::current::Current;
use crate::diagnostic::error::{EditBatchError, Error, ErrorKind};
use crate::render::rows::PAGE_BYTES;

const MAX_LISTED_PATHS: usize = 10;

/// The message, with the outcome for each target if the call was one that writes.
fn refusal(error: &Error, batch: Option<&EditBatchError>) -> String {
    let mut text =
        error.path().map(|path| format!("{}: ", excerpt(&plain_path(path)))).unwrap_or_default();
    _ = write!(text, "{}", error.kind());
    if error.suits_in_place() {
        text += "; to write into the file itself, add --in-place (in JSON, in_place)";
    }
    if let Some(EditBatchError { applied, skipped, .. }) = batch {
        _ = match applied.len() {
            _ if matches!(error.kind(), ErrorKind::Unsettled(_) | ErrorKind::PartlyWritten(_)) => {
                Ok(())
            }
            count @ 1.. if !applied[0].dry_run => {
                write!(text, "\nThis target was not written. Written before it: {count}.")
            }
            _ => write!(text, "\nNothing was written."),
        };
        if !skipped.is_empty() {
            let listed: Vec<_> = skipped
                .iter()
                .take(MAX_LISTED_PATHS)
                .map(|path| excerpt(&plain_path(path)))
                .collect();
            _ = write!(
                text,
                " Skipped {}: {}{}",
                skipped.len(),
                listed.join(", "),
                if skipped.len() > listed.len() { ", …" } else { "" }
            );
        }
    }
    error.search_notices().iter().for_each(|it| _ = write!(text, "\nnote: {}", search_message(it)));
    error.current().into_iter().for_each(|current| write_current(&mut text, current));
    text
}

impl ToText for Error {
    fn to_text(&self) -> String {
        format!("error[{}]: {self}\n", self.code())
    }
}

impl ToText for EditBatchError {
    fn to_text(&self) -> String {
        let mut text = format!("error[{}]: {self}\n", self.error.code());
        if !self.applied.is_empty() {
            text.push_str("Results of the targets before it:\n");
            text += &edits::to_text_within(
                &self.applied,
                PAGE_BYTES.saturating_sub(text.len()).max(1024),
            );
        }
        text
    }
}

fn write_current(text: &mut String, current: &Current) {
    if current.is_newer {
        *text += "\nThat was judged against the version that your tag names. The file has changed since, and is now:";
    }
    _ = write!(text, "\n{}", current.header);
    current.content.split_terminator('\n').for_each(|row| _ = write!(text, "\n{row}"));
    if let Some(offset) = current.next_offset {
        _ = write!(text, "\n[go on with read --offset {offset}]");
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&refusal(self, None))
    }
}

impl std::error::Error for Error {}

impl fmt::Display for EditBatchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&refusal(&self.error, Some(self)))
    }
}

impl std::error::Error for EditBatchError {}

/// So that `?` works where a tool's errors are plain text for the model.
impl From<EditBatchError> for String {
    fn from(error: EditBatchError) -> Self {
        error.to_string()
    }
}
