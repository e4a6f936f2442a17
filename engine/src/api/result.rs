//! What the calls return. Each serialises to its JSON form in SPEC.md.

use hledit_core::plan::HunkExcerpt;
use hledit_core::{Definition, FileEvent, Revision, Tag};
use hledit_lsp::LspNotes;
use schemars::JsonSchema;
use serde::Serialize;

use crate::diagnostic::{Diagnostic, Terms};
use crate::files::version::Version;

/// Rows of one file, from `read` or `grep`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ReadResult {
    /// The path, as the request named it.
    pub path: String,
    /// The tag that an edit of these rows needs.
    #[schemars(with = "String")]
    pub file_hash: Tag,
    /// `¶path#TAG`.
    pub header: String,
    /// The hash that the tag abbreviates.
    #[schemars(with = "String")]
    pub revision: Revision,
    /// How many lines the file has.
    pub total_lines: usize,
    /// The `N| text` rows, each ended by LF.
    pub content: String,
    /// The offset that goes on, if rows were left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_offset: Option<u64>,
    /// The first line of a read that is too long for its row.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_line: Option<u64>,
    /// The column at which that line goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_column: Option<usize>,
    /// The definitions that the rows are in; on the first page of a long file, the largest after it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<DefinitionPlace>,
    /// What the read of a folder passed over or left out. Only its last result has any.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Diagnostic>,
    /// The lines that the text has between the rows, each with its offset in `content`.
    #[serde(skip)]
    pub(crate) labels: Vec<(usize, String)>,
    #[serde(skip)]
    pub(crate) terms: Terms,
}

/// Where a function, a type or the like stands in its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct DefinitionPlace {
    /// Its name after those of the definitions around it, as in `Server.run`.
    pub name: String,
    /// Its first line, from 1, with its docs and decorators.
    pub first_line: usize,
    /// Its last line.
    pub last_line: usize,
}

impl ReadResult {
    /// A result with no rows yet.
    pub(crate) fn of(path: &str, version: &Version, terms: Terms) -> Self {
        let (revision, total_lines) = (version.revision(), version.text.line_count());
        Self {
            path: path.to_owned(),
            file_hash: revision.tag(),
            header: version.header(path),
            revision,
            total_lines,
            content: String::new(),
            next_offset: None,
            cut_line: None,
            next_column: None,
            definitions: Vec::new(),
            notices: Vec::new(),
            labels: Vec::new(),
            terms,
        }
    }

    /// Names a definition, which the text does with `label` at this `offset` of the rows.
    pub(crate) fn label(&mut self, offset: usize, definition: &Definition, label: String) {
        let (name, lines) = (definition.name.clone(), &definition.lines);
        let (first_line, last_line) = (lines.start + 1, lines.end);
        self.labels.push((offset, label));
        self.definitions.push(DefinitionPlace { name, first_line, last_line });
    }
}

/// One page of a search.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct GrepResult {
    /// The files with rows on this page, in path order.
    pub results: Vec<ReadResult>,
    /// The paths on this page, when files are only listed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    /// The `skip` that goes on, if rows were left out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_skip: Option<usize>,
    /// How many files were binary, in another encoding, too large or unreadable.
    #[serde(skip_serializing_if = "is_zero")]
    pub skipped_files: usize,
    /// What was passed over, and what would make the search succeed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notices: Vec<Diagnostic>,
    /// Whether anything matched, on this page or not.
    #[serde(skip)]
    pub(crate) matched: bool,
    #[serde(skip)]
    pub(crate) terms: Terms,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// What one target, `write` or `rollback` did, or what `undo` did to one file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct EditResult {
    /// The path, as the request named it; after a rename, the new one.
    pub path: String,
    /// The path that the file had before a rename.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
    /// The fresh tag; `None` when the file was removed.
    #[schemars(with = "Option<String>")]
    pub file_hash: Option<Tag>,
    /// `¶path#TAG` with the fresh tag.
    pub header: Option<String>,
    /// Where the first change stands in the new file, from 1; `None` if no line changed.
    pub first_changed_line: Option<usize>,
    /// The message of each of `notices`.
    pub warnings: Vec<String>,
    /// What the caller should know; none of it stopped the edit.
    pub notices: Vec<Diagnostic>,
    /// A unified diff, which `git apply` accepts if the file is UTF-8; `None` if nothing changed.
    pub diff: Option<String>,
    /// The call's ID, for [`Fs::undo`](crate::Fs::undo), if this changed a file and the store has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub call_id: Option<String>,
    /// The ID of the call that this one took back, if it is an undo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
    /// Whether this is only a preview.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// What a language server said of the file afterwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lsp_notes: Option<LspNotes>,
    #[serde(skip)]
    pub(crate) hunks: Vec<HunkExcerpt>,
    /// How many matches there were, if it replaced all.
    #[serde(skip)]
    pub(crate) matches: Option<usize>,
    #[serde(skip)]
    pub(crate) event: FileEvent,
}

/// What a patch did. Its text is what Codex's `apply_patch` prints, and then the notices.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PatchResult {
    /// One for each section of the patch.
    pub results: Vec<EditResult>,
}

/// The answer that OpenAI's Responses API wants to an operation, made from the outcome of
/// [`Fs::apply_patch`](crate::Fs::apply_patch).
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PatchAnswer {
    /// `completed` or `failed`.
    #[schemars(extend("enum" = ["completed", "failed"]))]
    pub status: &'static str,
    /// The text of the result or of the refusal.
    pub output: String,
}

/// What a call of the text editor tool did.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct TextEditorResult {
    /// The tool's result, for the model.
    pub text: String,
    /// The change; `None` for a view.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<EditResult>,
}

/// The versions of one file that the store has.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct History {
    /// The path, as the request named it.
    pub path: String,
    /// The most recently seen first.
    pub versions: Vec<HistoryEntry>,
}

/// A version that `rollback` can restore.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct HistoryEntry {
    /// Its tag.
    #[schemars(with = "String")]
    pub file_hash: Tag,
    /// Its revision.
    #[schemars(with = "String")]
    pub revision: Revision,
    /// Its size.
    pub bytes: u64,
    /// When its tag was last handed out, in seconds since 1970.
    pub seen_at: u64,
    /// Whether the file holds it now.
    pub current: bool,
}

/// The recent calls of the working tree.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Calls {
    /// The last first; 20 at most.
    pub calls: Vec<CallEntry>,
}

/// A call that changed files.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct CallEntry {
    /// Its ID, for [`Fs::undo`](crate::Fs::undo).
    pub call_id: String,
    /// When it was made, in seconds since 1970.
    pub made_at: u64,
    /// Who made it, if it had a caller.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub caller: Option<String>,
    /// The first 20 of its files.
    pub files: Vec<FileEntry>,
    /// How many files it changed.
    pub total_files: usize,
    /// Whether an undo has taken it back.
    pub undone: bool,
    /// The ID of the call that it took back, if it is an undo.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<String>,
}

/// The net change of one caller's calls.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Diff {
    /// A diff in git's form, with paths from the top of the working tree. Applied in reverse to the
    /// files as they are, it takes the calls back.
    pub diff: String,
    /// Whether it has every file. The notices name those that it lacks.
    pub complete: bool,
    /// The changes of the files that it lacks, as they were made. These are only to be read.
    pub as_made: String,
    /// How many calls it covers.
    pub total_calls: usize,
    /// What the caller should know.
    pub notices: Vec<Diagnostic>,
}

/// What was removed from the store.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Forgotten {
    /// The file, as the request named it; none if the store was emptied.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// How many versions of that file there were.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub versions: Option<usize>,
}

/// What a call did to one file.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct FileEntry {
    /// Where the call left it or deleted it, from the root.
    pub path: String,
    /// What became of it.
    pub operation: FileOperation,
    /// The path that it had before a rename.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub renamed_from: Option<String>,
}

/// What became of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FileOperation {
    /// It is new.
    Created,
    /// Its content or its permissions changed.
    Changed,
    /// It has a new path, and may have changed too.
    Renamed,
    /// It is gone.
    Deleted,
}
