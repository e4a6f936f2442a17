//! Which grammar reads a file.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{Pattern, PatternError};
use ast_grep_language::SupportLang;
use hledit_core::Text;

/// A language that there is a grammar for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Language(Grammar);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Grammar {
    Bundled(SupportLang),
    Toml,
}

/// ast-grep reads these with the grammar of a related language, which rejects valid code in them.
const DIALECTS: &[&str] =
    &["bats", "cgi", "cu", "env", "fcgi", "ksh", "scss", "tmux", "tool", "workflow", "zsh"];

impl Language {
    /// The language of a file, by its name or its extension.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        use SupportLang::*;
        let name = path.file_name()?.to_str().unwrap_or_default();
        let bundled = match (name, extension(path)) {
            ("Cargo.lock" | "Pipfile" | "poetry.lock" | "uv.lock", _) | (_, "toml") => {
                return Some(Self(Grammar::Toml));
            }
            (".bashrc" | ".bash_profile" | ".profile" | "PKGBUILD", _) => Bash,
            ("Gemfile" | "Podfile" | "Rakefile" | "Vagrantfile", _) | (_, "rake") => Ruby,
            ("SConstruct" | "SConscript", _) | (_, "pyw") => Python,
            (_, "hxx" | "ipp" | "tcc") => Cpp,
            _ => <SupportLang as ast_grep_core::Language>::from_path(path)?,
        };
        Some(Self(Grammar::Bundled(bundled)))
    }

    /// C and C++ share `.h`, so there the text decides.
    pub(super) fn refined(self, path: &Path, text: &Text) -> Self {
        let is_cpp = |line: &str| {
            ["namespace ", "class ", "template <", "template<", "public:"]
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        };
        if extension(path) == "h" && text.body().lines().any(is_cpp) {
            return Self(Grammar::Bundled(SupportLang::Cpp));
        }
        self
    }

    /// Whether an error in the tree of the file at `path` is likely an error in the file.
    pub(super) fn can_judge(self, path: &Path) -> bool {
        !self.is(SupportLang::Markdown) && !DIALECTS.contains(&extension(path))
    }

    /// ast-grep's name for the language, which every one but TOML has.
    pub(super) fn bundled(self) -> Option<SupportLang> {
        match self.0 {
            Grammar::Bundled(language) => Some(language),
            Grammar::Toml => None,
        }
    }

    pub(super) fn is(self, language: SupportLang) -> bool {
        self.0 == Grammar::Bundled(language)
    }

    /// The language whose spelling of metavariables this one takes. Like a name in Zig, a bare key
    /// in TOML is ASCII with no `$`.
    fn metavariable_style(self) -> SupportLang {
        self.bundled().unwrap_or(SupportLang::Zig)
    }
}

fn extension(path: &Path) -> &str {
    path.extension().and_then(|extension| extension.to_str()).unwrap_or_default()
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Grammar::Bundled(SupportLang::Cpp) => f.write_str("C++"),
            Grammar::Bundled(SupportLang::CSharp) => f.write_str("C#"),
            Grammar::Bundled(language) => language.fmt(f),
            Grammar::Toml => f.write_str("Toml"),
        }
    }
}

impl ast_grep_core::Language for Language {
    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        self.metavariable_style().pre_process_pattern(query)
    }

    fn expando_char(&self) -> char {
        self.metavariable_style().expando_char()
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.get_ts_language().id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.get_ts_language().field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, *self))
    }
}

impl LanguageExt for Language {
    fn get_ts_language(&self) -> tree_sitter::Language {
        match self.0 {
            Grammar::Bundled(language) => language.get_ts_language(),
            Grammar::Toml => tree_sitter_toml_ng::LANGUAGE.into(),
        }
    }
}
