//! A patch in the format of another editor. It is read when it is run, so that a model's call
//! is one call here too, with one kind of refusal.

use hledit_core::{FileSection, parse_patch};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::define::request;
use super::edit::{EditRequest, Work};
use super::modes::read;
use crate::api::json::{self, request_text};
use crate::api::lenient::Arguments;
use crate::api::limits::{MAX_REQUEST_BYTES, within};
use crate::diagnostic::{ArgumentError, Error, ErrorKind};

request! {
    /// A request for [`Fs::apply_patch`](crate::Fs::apply_patch).
    ///
    /// It is made from the text of an `apply_patch` envelope or a unified diff, or from JSON: an
    /// operation of OpenAI's Responses API, or `{"input": TEXT}`. The JSON may also have the
    /// options, which hold unless they are set here.
    pub struct PatchRequest {
        #[serde(skip)]
        arguments: Value,
    }
    options {
        /// Whether to give the real run's answer and write nothing.
        dry_run: bool,
        /// Whether to write into the file itself, instead of renaming a new one over it.
        #[mcp = "Only if a refusal names it"]
        in_place: bool,
        /// The WHATWG label of the files' encoding.
        encoding: Option<String>,
    }
}

#[derive(Deserialize, JsonSchema)]
pub(crate) struct PatchText {
    #[serde(alias = "patch")]
    input: String,
}

/// One `apply_patch` operation of OpenAI's Responses API.
#[derive(Deserialize, JsonSchema)]
pub(crate) struct Operation {
    r#type: OperationType,
    path: String,
    diff: Option<String>,
    move_to: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
enum OperationType {
    #[serde(rename = "create_file")]
    Create,
    #[serde(rename = "update_file")]
    Update,
    #[serde(rename = "delete_file")]
    Delete,
}

impl From<&str> for PatchRequest {
    fn from(patch: &str) -> Self {
        serde_json::json!({"input": patch}).into()
    }
}

impl From<Value> for PatchRequest {
    fn from(mut call: Value) -> Self {
        let is_wrapped = call["type"] == "apply_patch_call";
        Self {
            arguments: if is_wrapped { call["operation"].take() } else { call },
            ..Self::default()
        }
    }
}

impl PatchRequest {
    /// Reads what `hledit apply-patch` takes: JSON, or the text of a patch.
    pub fn parse(input: &[u8]) -> Result<Self, Error> {
        let text = request_text(input)?;
        Ok(if Self::is_json(input) { json::parse(text)?.into() } else { text.into() })
    }

    /// Whether [`Self::parse`] takes `input` for JSON, which is to be answered with a
    /// [`PatchAnswer`](crate::PatchAnswer).
    pub fn is_json(input: &[u8]) -> bool {
        let input = input.strip_prefix("\u{feff}".as_bytes()).unwrap_or(input);
        input.trim_ascii_start().starts_with(b"{")
    }

    pub(crate) fn into_edit(self) -> Result<EditRequest, ErrorKind> {
        read(self.arguments, |arguments| {
            let sections = if arguments.has("type") {
                vec![operation(arguments)?]
            } else {
                let PatchText { input } = arguments.take()?;
                within(input.len(), MAX_REQUEST_BYTES, "bytes in one request")?;
                parse_patch(&input)?
            };
            let given: Self = arguments.take()?;
            Ok(EditRequest::of(Work::Sections(sections))
                .dry_run(self.dry_run || given.dry_run)
                .in_place(self.in_place || given.in_place)
                .encoding(self.encoding.or(given.encoding).as_deref()))
        })
    }
}

fn must_be<T>(key: &'static str, wanted: &'static str) -> Result<T, ErrorKind> {
    Err(ArgumentError::Value { key, wanted }.into())
}

fn operation(arguments: &mut Arguments) -> Result<FileSection, ErrorKind> {
    let has_diff = arguments.has("diff");
    let Operation { r#type, path, diff, move_to } = arguments.take()?;
    let diff = diff.unwrap_or_default();
    match r#type {
        OperationType::Update => Ok(FileSection::update(path, &diff, move_to)?),
        _ if move_to.is_some() => must_be("type", "update_file, to go with `move_to`"),
        OperationType::Create if has_diff => Ok(FileSection::create(path, &diff)?),
        OperationType::Create => must_be("diff", "given"),
        OperationType::Delete => Ok(FileSection::delete(path)),
    }
}
