//! The tools, and the sets in which they are served. `tools.json` has their schemas; the crate
//! `codegen` makes it from the requests.

use clap::ValueEnum;
use hledit_engine::{
    DiffRequest, EditBatchError, EditRequest, Fs, GrepRequest, HistoryRequest, ReadRequest,
    RollbackRequest, ToText, UndoRequest, WriteRequest, without_filler,
};
use rmcp::model::JsonObject;
use serde_json::Value;

/// What `--tools` chooses.
#[derive(Clone, Copy, Default, ValueEnum)]
pub enum ToolSet {
    /// The tag protocol's verbs
    #[default]
    Hashline,
    /// apply_patch, as OpenAI's models know it
    ApplyPatch,
    /// str_replace_based_edit_tool, as Anthropic's models know it
    TextEditor,
}

impl ToolSet {
    fn handlers(self) -> &'static [Handler] {
        match self {
            Self::Hashline => {
                &[READ, GREP, EDIT_LINES, EDIT_TEXT, EDIT_AST, WRITE, ROLLBACK, UNDO, DIFF, HISTORY]
            }
            Self::ApplyPatch => &[APPLY_PATCH],
            Self::TextEditor => &[TEXT_EDITOR],
        }
    }

    /// What the model is told, before the root. Codex shows only 250 characters at first.
    pub fn instructions(self) -> &'static str {
        match self {
            Self::Hashline => {
                "Reads, searches and edits the project's files, with undo. Give absolute paths. read and grep give each file a header, ¶path#TAG; pass TAG as file_hash to edit. Every reply has the current header and line numbers, so there is no need to read again."
            }
            Self::ApplyPatch => "Change the project's files with apply_patch.",
            Self::TextEditor => {
                "View and change the project's files with str_replace_based_edit_tool."
            }
        }
    }
}

/// The files that a call may touch, which decide the earlier calls that it waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Touches {
    /// Only what its `path` names.
    Path,
    /// Those of the edit that it describes.
    Edited,
    AnyFile,
}

impl Touches {
    /// The one path that a call with these arguments touches, or `None` if it may touch others.
    pub fn only_path(self, arguments: Value) -> Option<String> {
        match self {
            Self::Path if arguments.get("paths").is_none() => {
                arguments["path"].as_str().map(Into::into)
            }
            Self::Edited => EditRequest::from_json(arguments).ok()?.only_path().map(Into::into),
            _ => None,
        }
    }
}

/// A tool's work: the text of its result, or of its refusal.
type Run = fn(&Fs, Value) -> Result<String, String>;

pub struct Handler {
    /// Also its name in `tools.json`.
    name: &'static str,
    pub touches: Touches,
    pub run: Run,
    /// The optional keys where `0`, `""`, `[]` or `false` is not the same as leaving the key out.
    meaningful_blanks: &'static [&'static str],
}

impl Handler {
    const fn new(name: &'static str, touches: Touches, run: Run) -> Self {
        Self { name, touches, run, meaningful_blanks: &[] }
    }
}

const READ: Handler = Handler::new("read", Touches::Path, |fs, arguments| {
    text(ReadRequest::from_json(arguments).and_then(|request| fs.read(request)).as_deref())
});

const GREP: Handler = Handler::new("grep", Touches::AnyFile, |fs, arguments| {
    text(GrepRequest::from_json(arguments).and_then(|request| fs.grep(request)).as_ref())
});

const EDIT_LINES: Handler = Handler::new("edit_lines", Touches::Edited, edit);
// This is a replace, whose path may be a folder or a glob.
const EDIT_TEXT: Handler = Handler::new("edit_text", Touches::Path, |fs, arguments| {
    edit(fs, renamed(arguments, "path", "paths"))
});
const EDIT_AST: Handler = Handler::new("edit_ast", Touches::AnyFile, edit);

const WRITE: Handler = Handler::new("write", Touches::Path, |fs, arguments| {
    let request = WriteRequest::from_json(arguments).map_err(EditBatchError::from);
    text(request.and_then(|request| fs.write(request)).as_ref())
});

const ROLLBACK: Handler = Handler::new("rollback", Touches::Path, |fs, arguments| {
    let request = RollbackRequest::from_json(arguments).map_err(EditBatchError::from);
    text(request.and_then(|request| fs.rollback(request)).as_ref())
});

const UNDO: Handler = Handler::new("undo", Touches::AnyFile, |fs, arguments| {
    let request = UndoRequest::from_json(arguments).map_err(EditBatchError::from);
    text(request.and_then(|request| fs.undo(request)).as_deref())
});

const DIFF: Handler = Handler::new("diff", Touches::AnyFile, |fs, arguments| {
    text(DiffRequest::from_json(arguments).and_then(|request| fs.diff(request)).as_ref())
});

const HISTORY: Handler = Handler::new("history", Touches::AnyFile, |fs, arguments| {
    match HistoryRequest::path_in(arguments).map_err(|error| error.to_text())? {
        Some(path) => text(fs.history(&path).as_ref()),
        None => text(fs.calls().as_ref()),
    }
});

const APPLY_PATCH: Handler = Handler::new("apply_patch", Touches::AnyFile, |fs, arguments| {
    text(fs.apply_patch(arguments).as_ref())
});

const TEXT_EDITOR: Handler = Handler {
    meaningful_blanks: &["file_text", "old_str", "new_str", "insert_line", "insert_text"],
    ..Handler::new("str_replace_based_edit_tool", Touches::Path, |fs, arguments| {
        text(fs.text_editor(arguments).as_ref())
    })
};

/// If both keys are given, `from` stays, and is refused as unknown.
fn renamed(mut arguments: Value, from: &str, to: &str) -> Value {
    if let Some(object) = arguments.as_object_mut().filter(|object| !object.contains_key(to))
        && let Some(value) = object.remove(from)
    {
        object.insert(to.to_owned(), value);
    }
    arguments
}

fn edit(fs: &Fs, arguments: Value) -> Result<String, String> {
    text(fs.edit(arguments).as_deref())
}

fn text(outcome: Result<&(impl ToText + ?Sized), &impl ToText>) -> Result<String, String> {
    outcome.map(ToText::to_text).map_err(ToText::to_text)
}

pub struct Tool {
    pub definition: rmcp::model::Tool,
    pub handler: &'static Handler,
}

impl Tool {
    /// The arguments without what strict clients add to them. A key that the schema does not have
    /// stays, so that a misspelt one is still refused.
    pub fn arguments(&self, given: Option<JsonObject>) -> Value {
        let schema = &self.definition.input_schema;
        let is_listed = |key: &str| schema["properties"].get(key).is_some();
        let is_optional = |key: &str| {
            is_listed(key)
                && !schema["required"].as_array().is_some_and(|keys| keys.contains(&key.into()))
                && !self.handler.meaningful_blanks.contains(&key)
        };
        let arguments = without_filler(given.unwrap_or_default(), is_optional).into();
        if is_listed("file_path") { renamed(arguments, "file_path", "path") } else { arguments }
    }

    pub fn writes(&self) -> bool {
        self.definition.annotations.as_ref().and_then(|hints| hints.read_only_hint) != Some(true)
    }
}

/// The tools that one server offers.
pub struct Tools(Vec<Tool>);

impl Tools {
    pub fn of(set: ToolSet) -> serde_json::Result<Self> {
        let all: Vec<rmcp::model::Tool> = serde_json::from_str(include_str!("tools.json"))?;
        let tools = all.into_iter().filter_map(|definition| {
            let handler = set.handlers().iter().find(|handler| handler.name == definition.name)?;
            Some(Tool { definition, handler })
        });
        Ok(Self(tools.collect()))
    }

    pub fn named(&self, name: &str) -> Option<&Tool> {
        self.0.iter().find(|tool| tool.handler.name == name)
    }

    pub fn definitions(&self) -> Vec<rmcp::model::Tool> {
        self.0.iter().map(|tool| tool.definition.clone()).collect()
    }
}
