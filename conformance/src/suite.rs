//! The suite as data. `schemas/case.json` describes the same shape for other languages.

use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZeroUsize,
};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{hashes, text::Text};

/// The kept value that is the project's absolute path.
pub(crate) const PROJECT: &str = "project";
/// The kept value that numbers the copies of a parallel call.
pub(crate) const COPY: &str = "copy";
/// In the path of [`Step::Files`], the number of each file.
pub(crate) const NUMBER: &str = "‹n›";

/// A group of rules that a program can meet by itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Level {
    /// The anchor protocol as Go hledit 3.2.0 has it.
    Compatible,
    /// Further rules for the anchor protocol.
    Strict,
    /// The tag protocol.
    Tag,
    /// `apply-patch`, which needs no other verb.
    Patch,
}

#[derive(Default, Deserialize)]
pub(crate) struct Suite {
    pub version: String,
    pub rules: Vec<Rule>,
    pub cases: Vec<Case>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Rule {
    pub name: String,
    pub level: Level,
    pub parser: bool,
    pub line: usize,
    /// `PATH::FUNCTION` of each test that covers what no case can show.
    pub tests: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Case {
    pub name: String,
    pub rule: String,
    pub level: Level,
    pub parser: bool,
    pub line: usize,
    /// The verbs and the optional features without which the case is skipped.
    pub needs: BTreeSet<String>,
    /// How often to play a case whose race shows only now and then; by default once.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rounds: Option<NonZeroUsize>,
    pub steps: Vec<Step>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "do", rename_all = "lowercase")]
pub(crate) enum Step {
    Write { path: String, content: Text },
    Files { count: usize, path: String, content: Text },
    Remove { path: String },
    Folder { path: String },
    Mode { path: String, mode: u32 },
    Symlink { path: String, target: String },
    Hardlink { path: String, target: String },
    Fifo { path: String },
    Xattr { path: String, name: String, value: Text },
    Owner { path: String, user: u32, group: u32 },
    Open { path: String },
    Env { name: String, value: Text },
    Quota { bytes: u64 },
    Umask { mask: u32 },
    Run(Box<Run>),
}

/// One call of the program, and all that must be true after it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Run {
    pub args: Vec<Text>,
    #[serde(skip_serializing_if = "Text::is_empty")]
    pub stdin: Text,
    pub exit: i32,
    /// Names the response schema when the output is JSON.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub schema: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reply: Vec<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stdout: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stderr: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub size: Option<(usize, usize)>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub keep: BTreeMap<String, String>,
    /// Texts that the output must not hold.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub lacks: Vec<String>,
    /// Whether the program must leave its standard input alone.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unread: bool,
    /// The files that change; `None` for a file or a folder that goes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, Option<Text>>,
    /// New folders, besides those above a new file.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub folders: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub modes: BTreeMap<String, u32>,
    /// Files that must not have been rewritten in place.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub replaced: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parallel: Option<Parallel>,
    /// MCP requests, which take the place of `stdin`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub messages: Vec<Message>,
}

/// Copies of a call, or of its last message, that are made at once.
#[derive(Serialize, Deserialize)]
pub(crate) struct Parallel {
    pub copies: usize,
    /// The codes with which a copy may be refused, so long as one succeeds.
    pub refusals: Vec<String>,
    /// By path, the lines that each successful copy adds.
    pub adds: BTreeMap<String, Text>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Message {
    pub method: String,
    pub params: Text,
    /// Patterns for the whole response.
    pub answer: Vec<Value>,
    /// Whether the response is an error, of the protocol or of a tool.
    pub fails: bool,
}

impl Suite {
    pub fn embedded() -> Self {
        serde_json::from_str(include_str!("../suite.json")).expect("the extractor wrote suite.json")
    }

    /// One rule or case to a line, so that the committed file can be searched and compared.
    pub fn to_json(&self) -> String {
        let (version, rules, cases) = (&self.version, rows(&self.rules), rows(&self.cases));
        format!("{{\"version\":\"{version}\",\"rules\":[\n{rules}\n],\"cases\":[\n{cases}\n]}}\n")
    }

    /// The release, and a digest that changes with any case but not with the prose around it.
    pub fn version_of(cases: &[Case]) -> String {
        let meaning = Vec::from_iter(cases.iter().map(|it| (&it.name, it.rounds, &it.steps)));
        let digest = hashes::tag(rows(&meaning).as_bytes()).to_lowercase();
        format!("{}+{digest}", env!("CARGO_PKG_VERSION"))
    }
}

fn rows(items: &[impl Serialize]) -> String {
    let row = |item| serde_json::to_string(item).expect("every key is a string");
    items.iter().map(row).collect::<Vec<_>>().join(",\n")
}
