//! The MCP tool list. Each schema is one flat object, which is all that some clients take.

use hledit_engine::schema;
use serde_json::{Map, Value, json};

use crate::record::{Definitions, Record, Type};

#[derive(PartialEq)]
enum Effect {
    Reads,
    Writes,
    /// It needs a tag or a call's ID, so a second try is refused.
    WritesOnce,
}

struct Tool {
    name: &'static str,
    title: &'static str,
    description: &'static str,
    effect: Effect,
    /// The structs whose keys it takes.
    parts: &'static [&'static str],
    /// Keys of those that it does not list.
    omits: &'static [&'static str],
    /// Keys that it lists as strings, with these descriptions, whatever the structs say.
    strings: &'static [(&'static str, &'static str)],
    /// The required keys, where they are not those of the structs.
    required: Option<&'static [&'static str]>,
}

const PLAIN: Tool = Tool {
    name: "",
    title: "",
    description: "",
    effect: Effect::Writes,
    parts: &[],
    omits: &[],
    strings: &[],
    required: None,
};

const FILE_PATH: (&str, &str) = ("file_path", "Same as path");

const OPS: &str = "One op a line: `replace N..M:`, `insert before N:`, `insert after N:`, `insert head:`, `insert tail:`, `replace block N:` or `insert after block N:`, then the new lines, each with a + and no `N| ` label; or `delete N..M`, `move N..M before K` (or after), `indent N..M by K`, `dedent N..M by K`, `cut N..M`, `copy N..M`, then `paste before N` (after N, head, tail) here or in a later file; `rename to PATH` (of a folder too, with no tag), `mode +x`, `mode -x`, `delete file`, `create:` with new lines and no tag. A line `¶path#TAG` (`¶path` to create) goes on to another file. `block N`, the function, class or statement that starts on line N, can stand for N..M. Example: \"replace 3..4:\\n+x = 1\\ndelete 9\"";

const TOOLS: &[Tool] = &[
    Tool {
        name: "read",
        title: "Read",
        description: "Read a file: its header, ¶path#TAG, then `N| text` rows. Prefer symbol, outline or path:1-20,80-95 to a whole file. With symbol or outline, path may be a folder.",
        effect: Effect::Reads,
        parts: &["ReadRequest", "Parts"],
        ..PLAIN
    },
    Tool {
        name: "grep",
        title: "Search",
        description: "Search files that are not ignored. Gives headers, so an edit can follow with no read, and each hit's definition with its lines.",
        effect: Effect::Reads,
        parts: &["Search", "GrepRequest"],
        strings: &[("glob", "Such as *.rs, or !tests/**")],
        ..PLAIN
    },
    Tool {
        name: "edit_lines",
        title: "Edit lines",
        description: "Change lines by their numbers in version file_hash, which do not shift between ops; or create, delete or rename a file. If the file has changed since, the edit lands where meant or is refused.",
        effect: Effect::WritesOnce,
        parts: &["OpsTarget", "EditRequest"],
        omits: &["atomic"],
        strings: &[("ops", OPS)],
        ..PLAIN
    },
    Tool {
        name: "edit_text",
        title: "Edit text",
        description: "Replace text, which must occur once unless replace_all is set.",
        effect: Effect::Writes,
        parts: &["Pair", "TextEdit", "EditRequest"],
        omits: &["pairs", "paths", "atomic"],
        strings: &[("path", "A file; with no file_hash, also a folder or glob"), FILE_PATH],
        ..PLAIN
    },
    Tool {
        name: "edit_ast",
        title: "Rewrite code",
        description: "Rewrite code by an ast-grep pattern: $A matches one node, $$$A many. Comments and strings are left alone.",
        effect: Effect::Writes,
        parts: &["Rewrite", "AstEdit", "EditRequest"],
        omits: &["ops", "verbatim"],
        ..PLAIN
    },
    Tool {
        name: "write",
        title: "Write",
        description: "Create a file and its folders. To overwrite one, give its TAG as file_hash.",
        effect: Effect::WritesOnce,
        parts: &["WriteRequest"],
        strings: &[FILE_PATH],
        required: Some(&["content"]),
        ..PLAIN
    },
    Tool {
        name: "rollback",
        title: "Roll back",
        description: "Undo the last edit of a file; again goes further back. Refused if another has changed it since.",
        effect: Effect::WritesOnce,
        parts: &["RollbackRequest"],
        required: Some(&["path", "file_hash"]),
        ..PLAIN
    },
    Tool {
        name: "undo",
        title: "Undo",
        description: "Take back whole calls, keeping what anyone did since.",
        effect: Effect::Writes,
        parts: &["UndoRequest"],
        ..PLAIN
    },
    Tool {
        name: "diff",
        title: "Diff",
        description: "The net change of your own calls.",
        effect: Effect::Reads,
        parts: &["DiffRequest"],
        ..PLAIN
    },
    Tool {
        name: "history",
        title: "History",
        description: "List recent calls, with their IDs.",
        effect: Effect::Reads,
        parts: &["HistoryRequest"],
        ..PLAIN
    },
    Tool {
        name: "apply_patch",
        title: "Apply a patch",
        description: "Add, change, move and delete files, all or none. Each hunk must fit in one place only: give it about 3 rows of context, and name its function after @@ if need be. A unified diff is taken too.\n*** Begin Patch\n*** Add File: new.py\n+row\n*** Update File: app.py\n*** Move to: main.py (optional)\n@@ def greet():\n context\n-old\n+new\n*** Delete File: old.py\n*** End Patch",
        effect: Effect::Writes,
        parts: &["PatchText", "PatchRequest"],
        ..PLAIN
    },
    Tool {
        name: "str_replace_based_edit_tool",
        title: "Text editor",
        description: "View a file or folder, create a file, replace text that occurs exactly once, insert lines, or undo your last edit of a file. View a file before you create another over it.",
        effect: Effect::Writes,
        parts: &["Command", "View", "Create", "StrReplace", "Insert", "TextEditorRequest"],
        required: Some(&["command", "path"]),
        ..PLAIN
    },
];

/// A JSON array, with a line for each tool.
pub fn tools() -> String {
    let definitions = schema::requests();
    let lines = Vec::from_iter(TOOLS.iter().map(|tool| tool.definition(&definitions).to_string()));
    format!("[\n{}\n]\n", lines.join(",\n"))
}

impl Tool {
    fn definition(&self, definitions: &Definitions) -> Value {
        let mut fields = Record::merged(self.name, self.parts, definitions).fields;
        fields.retain(|field| field.mcp != false && !self.omits.contains(&&*field.name));
        let mut properties = Map::new();
        for field in &fields {
            let mut schema = flat(&field.r#type);
            if field.mcp.is_string() {
                schema["description"] = field.mcp.clone();
            }
            properties.insert(field.name.clone(), schema);
        }
        for (key, description) in self.strings {
            properties.insert((*key).into(), json!({"type": "string", "description": description}));
        }
        let required = fields.iter().filter(|field| field.required).map(|field| &*field.name);
        json!({
            "name": self.name,
            "description": self.description,
            "inputSchema": {
                "type": "object",
                "properties": properties,
                "required": self.required.map_or_else(|| required.collect(), <[_]>::to_vec),
                "additionalProperties": false,
            },
            "annotations": {
                "title": self.title,
                "readOnlyHint": self.effect == Effect::Reads,
                "destructiveHint": self.effect != Effect::Reads,
                "idempotentHint": self.effect != Effect::Writes,
                "openWorldHint": false,
            },
        })
    }
}

fn flat(r#type: &Type) -> Value {
    match r#type {
        Type::Scalar(name) => json!({"type": name}),
        Type::Choice(values) => json!({"type": "string", "enum": values}),
        Type::List(item) => json!({"type": "array", "items": flat(item)}),
        Type::Record(_) | Type::Any => panic!("{type:?} is not flat: omit its key", type = r#type),
    }
}
