//! The request to edit, and the kinds of work that it can hold.

use hledit_core::{
    FileSection, Header, Matches, Ops, OpsError, is_patch, parse_patch, patch_sections,
    split_first_section,
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::define::{request, strings};
use crate::api::limits::MAX_TARGETS;
use crate::diagnostic::Error;

/// Which kinds of edit an [`Fs`](crate::Fs) takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EditEngine {
    /// Whichever the arguments ask for.
    Auto,
    /// Only `targets`, whose changes are [ops](crate::Target::ops); no content edit.
    Replace,
    /// Only `ast`.
    Ast,
}

/// One change to one file, by line numbers or by content.
#[derive(Clone, Debug)]
pub struct Target {
    pub(crate) path: String,
    pub(crate) file_hash: Option<String>,
    pub(crate) change: TargetEdit,
}

#[derive(Clone, Debug)]
pub(crate) enum TargetEdit {
    Ops(String),
    Content { old: String, new: String, matches: Matches },
}

impl Target {
    /// Changes lines, by ops such as `replace 3..4:` with `+` rows under it.
    pub fn ops(path: impl Into<String>, ops: impl Into<String>) -> Self {
        Self { path: path.into(), file_hash: None, change: TargetEdit::Ops(ops.into()) }
    }

    /// Replaces the one occurrence of `old`.
    pub fn replace(
        path: impl Into<String>,
        old: impl Into<String>,
        new: impl Into<String>,
    ) -> Self {
        Self::content(path.into(), old.into(), new.into(), Matches::Only)
    }

    /// Replaces every occurrence of `old`.
    pub fn replace_all(
        path: impl Into<String>,
        old: impl Into<String>,
        new: impl Into<String>,
    ) -> Self {
        Self::content(path.into(), old.into(), new.into(), Matches::All)
    }

    pub(super) fn content(path: String, old: String, new: String, matches: Matches) -> Self {
        Self { path, file_hash: None, change: TargetEdit::Content { old, new, matches } }
    }

    /// The version that was read: a tag, a header or a revision. Without one, the target builds on
    /// the previous target for the same file.
    #[must_use]
    pub fn file_hash(self, file_hash: impl Into<String>) -> Self {
        Self { file_hash: Some(file_hash.into()), ..self }
    }

    /// Takes its path and tag from `header`, which is `path#TAG` with or without the pilcrow.
    #[must_use]
    pub fn at_header(self, header: &str) -> Self {
        self.at(Header::parse(header))
    }

    fn at(self, Header { path, tag }: Header) -> Self {
        Self { path, file_hash: tag.map(|tag| tag.to_string()), ..self }
    }
}

/// Exact text, and what takes its place.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
pub(crate) struct Pair {
    #[schemars(extend("mcp" = "As read shows it, without the `N| ` labels"))]
    pub old_string: String,
    pub new_string: String,
}

request! {
    /// A replace of text in one file or many, all or nothing. It needs no tag.
    ///
    /// ```
    /// use hledit_engine::{EditRequest, Fs, Store, TextEdit};
    ///
    /// let folder = tempfile::tempdir()?;
    /// std::fs::write(folder.path().join("a.md"), "colour, colours\n")?;
    /// let edit = TextEdit::new([("colour", "color")], ["."]).replace_all(true);
    /// Fs::new().cwd(folder.path()).store(Store::memory()).apply(EditRequest::replace(edit))?;
    /// assert_eq!(std::fs::read_to_string(folder.path().join("a.md"))?, "color, colors\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub struct TextEdit {
        pairs: Vec<Pair>,
        /// Files, folders or globs.
        paths: Vec<String>,
    }
    options {
        /// Whether every occurrence is replaced. Each old string must still occur somewhere.
        replace_all: bool,
        /// Whether a match must be whole words, as Unicode has them.
        word: bool,
        /// Whether each old string is an RE2 pattern, whose groups the new one names as `$1`.
        #[mcp = "old_string is RE2, and new_string may have $1"]
        regex: bool,
        /// Takes only the files that these match; one that starts with `!` leaves files out.
        #[serde(rename = "glob")]
        #[mcp = false]
        globs: Vec<String>,
        /// Whether hidden files and folders are taken too.
        hidden: bool,
        /// If the path is one file, the version of it in which the first old string was read.
        #[mcp = "The latest TAG, if known"]
        file_hash: Option<String>,
    }
}

impl TextEdit {
    /// Runs each `(old, new)` of `pairs` in turn on `paths`: files, folders or globs. Each old
    /// string must occur once in all the files together.
    pub fn new(
        pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
        paths: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let pairs = pairs
            .into_iter()
            .map(|(old, new)| Pair { old_string: old.into(), new_string: new.into() });
        Self { pairs: pairs.collect(), paths: strings(paths), ..Self::default() }
    }
}

/// An ast-grep pattern, and what each match becomes.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[cfg_attr(not(feature = "syntax"), allow(dead_code))]
pub(crate) struct Rewrite {
    #[schemars(extend("mcp" = "Such as log($A)"))]
    pub pat: String,
    #[schemars(extend("mcp" = "Such as trace($A)"))]
    pub out: String,
}

request! {
    /// A structural rewrite, in ast-grep's pattern language.
    #[cfg_attr(not(feature = "syntax"), allow(dead_code))]
    pub struct AstEdit {
        ops: Vec<Rewrite>,
        /// Files, folders or globs.
        #[schemars(extend("mcp" = "Files, folders or globs"))]
        paths: Vec<String>,
    }
    options {
        /// Refuses the edit if the paths hold more source files than this; 1,000 by default.
        max_files: Option<usize>,
        /// Takes only the files that these match; one that starts with `!` leaves files out.
        #[serde(rename = "glob")]
        #[mcp = false]
        globs: Vec<String>,
        /// Whether hidden files and folders are taken too.
        hidden: bool,
    }
}

impl AstEdit {
    /// Runs each `(pattern, template)` of `ops` in turn on `paths`: files, folders or globs.
    pub fn new(
        ops: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
        paths: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let ops = ops.into_iter().map(|(pat, out)| Rewrite { pat: pat.into(), out: out.into() });
        Self { ops: ops.collect(), paths: strings(paths), ..Self::default() }
    }
}

request! {
    /// A request for [`Fs::apply`](crate::Fs::apply).
    pub struct EditRequest {
        #[serde(skip)]
        work: Work,
    }
    options {
        /// Whether to give the real run's answer and write nothing.
        dry_run: bool,
        /// Whether all files change or none does, even across a crash.
        atomic: bool,
        /// Whether to take rows as they are, with no repair and no check for pasted labels.
        #[mcp = "No repair or paste checks"]
        verbatim: bool,
        /// Whether to write into the file itself, instead of renaming a new one over it.
        #[mcp = "Only if a refusal names it"]
        in_place: bool,
        /// The WHATWG label of the files' encoding.
        encoding: Option<String>,
    }
}

#[derive(Clone, Debug)]
#[cfg_attr(not(feature = "syntax"), allow(dead_code))]
pub(crate) enum Work {
    Targets(Vec<Target>),
    Replace(TextEdit),
    Ast(AstEdit),
    Sections(Vec<FileSection>),
}

impl Default for Work {
    fn default() -> Self {
        Self::Targets(Vec::new())
    }
}

impl EditRequest {
    /// Runs `targets` in order.
    pub fn new(targets: impl IntoIterator<Item = Target>) -> Self {
        Self::of(Work::Targets(targets.into_iter().collect()))
    }

    /// Runs a replace.
    pub fn replace(edit: TextEdit) -> Self {
        Self::of(Work::Replace(edit))
    }

    /// Runs a structural rewrite.
    pub fn ast(edit: AstEdit) -> Self {
        Self::of(Work::Ast(edit))
    }

    /// Reads a patch: sections of a `¶path#TAG` header and the ops under it, an `apply_patch`
    /// envelope, or a unified diff.
    pub fn from_patch(patch: &str) -> Result<Self, Error> {
        match patch_sections(patch) {
            Err(_) if is_patch(patch) => Ok(Self::of(Work::Sections(parse_patch(patch)?))),
            sections => Ok(Self::new(targets_of(sections?))),
        }
    }

    /// One target, whose ops may go on to further sections of a patch.
    pub(crate) fn from_target(target: Target) -> Result<Self, OpsError> {
        let TargetEdit::Ops(text) = &target.change else { return Ok(Self::new([target])) };
        let (ops, later) = split_first_section(text);
        if later.is_empty() {
            return Ok(Self::new([target]));
        }
        let mut later = patch_sections(later)?.peekable();
        // A caller may give the header in both places.
        let is_repeated = ops.trim_ascii().is_empty()
            && later
                .peek()
                .is_some_and(|(header, _)| header.path == target.path && header.tag.is_some());
        let first = Target { change: TargetEdit::Ops(ops.to_owned()), ..target.clone() };
        Ok(Self::new((!is_repeated).then_some(first).into_iter().chain(targets_of(later))))
    }

    /// The path of the one file that this can create or change, if it has a single target and
    /// neither renames nor deletes. A host can run such requests for different files side by side.
    pub fn only_path(&self) -> Option<&str> {
        let Work::Targets(targets) = &self.work else { return None };
        let [target] = &targets[..] else { return None };
        let stays = |ops: Ops| ops.new_path().is_none() && !ops.deletes_file();
        match &target.change {
            TargetEdit::Ops(ops) if !Ops::parse(ops).is_ok_and(stays) => None,
            _ => Some(&target.path),
        }
    }

    pub(crate) fn of(work: Work) -> Self {
        Self { work, ..Self::default() }
    }
}

fn targets_of<'p>(
    sections: impl Iterator<Item = (Header, &'p str)>,
) -> impl Iterator<Item = Target> {
    // One past the limit is enough for the edit to refuse.
    sections.take(MAX_TARGETS + 1).map(|(header, ops)| Target::ops("", ops).at(header))
}
