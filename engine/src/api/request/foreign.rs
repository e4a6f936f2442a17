//! Requests in the formats of other editors. Each is read when it is run, so that a model's call
//! is one call here too, with one kind of refusal.

use serde_json::Value;

use super::builder::setters;

/// A request for [`Fs::apply_patch`](crate::Fs::apply_patch).
///
/// It is made from the text of an `apply_patch` envelope or a unified diff, or from JSON: an
/// operation of OpenAI's Responses API, or `{"input": TEXT}`. The JSON may also have `dry_run`,
/// `in_place` and `encoding`, which hold unless they are set here.
#[derive(Clone, Debug)]
pub struct PatchRequest {
    pub(crate) input: PatchInput,
    pub(crate) dry_run: bool,
    pub(crate) encoding: Option<String>,
}

#[derive(Clone, Debug)]
pub(crate) enum PatchInput {
    Text(String),
    Json(Value),
}

impl PatchRequest {
    fn of(input: PatchInput) -> Self {
        Self { input, dry_run: false, encoding: None }
    }

    setters! {
        /// Whether to give the real run's answer and write nothing.
        dry_run: bool => dry_run;
        /// The WHATWG label of the files' encoding.
        encoding: Option<&str> => encoding.map(Into::into);
    }
}

impl From<&str> for PatchRequest {
    fn from(patch: &str) -> Self {
        Self::of(PatchInput::Text(patch.to_owned()))
    }
}

impl From<Value> for PatchRequest {
    fn from(arguments: Value) -> Self {
        Self::of(PatchInput::Json(arguments))
    }
}

/// A request for [`Fs::text_editor`](crate::Fs::text_editor), made from the JSON of one tool call.
#[derive(Clone, Debug)]
pub struct TextEditorRequest {
    pub(crate) arguments: Value,
    pub(crate) dry_run: bool,
    pub(crate) encoding: Option<String>,
}

impl TextEditorRequest {
    setters! {
        /// Whether to give the real run's answer and write nothing.
        dry_run: bool => dry_run;
        /// The WHATWG label of the file's encoding.
        encoding: Option<&str> => encoding.map(Into::into);
    }
}

impl From<Value> for TextEditorRequest {
    fn from(arguments: Value) -> Self {
        Self { arguments, dry_run: false, encoding: None }
    }
}

/// A call of the text editor tool, once it is read.
pub(crate) struct EditorCall {
    pub path: String,
    pub command: EditorCommand,
    pub dry_run: bool,
    pub in_place: bool,
    pub encoding: Option<String>,
}

pub(crate) enum EditorCommand {
    /// The numbers are from 1, and `last` is not below `first`.
    View {
        first: u64,
        last: u64,
    },
    Create(String),
    Replace {
        old: String,
        new: String,
    },
    /// `text` is one or more lines.
    Insert {
        after: u64,
        text: String,
    },
}
