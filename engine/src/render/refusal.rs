//! The text of a refusal: what was wrong, what was written, and the rows that the retry needs.

use std::fmt::{self, Write};

use hledit_core::excerpt;

use super::kind::fault;
use super::notice::note;
use super::wording::{Wording, first_few, option};
use super::{ToText, edits, plain_path};
use crate::api::refusal::EditBatchError;
use crate::diagnostic::{Current, Details, Diagnostic, Error, ErrorKind, NoticeLevel, Terms};
use crate::rows::PAGE_BYTES;

impl Error {
    /// The refusal as data. Its message is only the first part of the `Display`.
    pub fn diagnostic(&self) -> Diagnostic {
        let Details { kind, path, current, suits_in_place, terms, .. } = &*self.0;
        let mut wording = Wording::new(*terms);
        wording.paths(path.as_slice());
        let mut message = fault(path.as_deref(), kind, &mut wording);
        if *suits_in_place {
            let hint = wording.hint("in_place", true);
            _ = write!(message, "; to write into the file itself, add {hint}");
        }
        Diagnostic {
            lines: current.iter().flat_map(|current| current.lines.clone()).collect(),
            current: current.clone(),
            ..wording.finish(kind.code(), NoticeLevel::Error, message)
        }
    }

    /// What the search for files or text passed over, or suggests.
    pub fn notices(&self) -> Vec<Diagnostic> {
        self.0.notices.iter().map(|notice| note(notice, self.0.terms)).collect()
    }
}

/// The message, with the outcome for each target if the call was one that writes.
fn refusal(error: &Error, batch: Option<&EditBatchError>) -> String {
    let mut text = error.diagnostic().message;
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
            let paths = first_few(skipped.iter().map(|path| excerpt(&plain_path(path))));
            _ = write!(text, " Skipped {}: {paths}", skipped.len());
        }
    }
    error.notices().iter().for_each(|it| _ = write!(text, "\nnote: {}", it.message));
    if let Some(current) = error.current() {
        write_current(&mut text, current, error.0.terms);
    }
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
            let room = PAGE_BYTES.saturating_sub(text.len()).max(1024);
            text += &edits::to_text_within(&self.applied, room);
        }
        text
    }
}

fn write_current(text: &mut String, current: &Current, terms: Terms) {
    if current.is_newer {
        *text += "\nThat was judged against the version that your tag names. The file has changed since, and is now:";
    }
    _ = write!(text, "\n{}", current.header);
    current.content.split_terminator('\n').for_each(|row| _ = write!(text, "\n{row}"));
    if let Some(offset) = current.next_offset {
        _ = write!(text, "\n[go on with read {}]", option(terms, "offset", offset));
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
