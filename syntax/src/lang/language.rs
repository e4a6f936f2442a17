//! Which grammar reads a file.

use std::borrow::Cow;
use std::fmt;
use std::path::Path;

use ast_grep_core::matcher::PatternBuilder;
use ast_grep_core::meta_var::MetaVariable;
use ast_grep_core::tree_sitter::{LanguageExt, StrDoc};
use ast_grep_core::{Pattern, PatternError};
use ast_grep_language::SupportLang;
use hledit_core::Text;

/// A language that there is a grammar for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Language(Grammar);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Grammar {
    Bundled(SupportLang),
    /// C or C++, which share `.h`.
    Header,
    Toml,
}

/// ast-grep reads these with the grammar of a related language, which rejects valid code in them.
const DIALECTS: &[&str] =
    &["bats", "cgi", "cu", "env", "fcgi", "ksh", "scss", "tmux", "tool", "workflow", "zsh"];

/// How a metavariable starts once it is quoted, to stand where the grammar allows no name.
const QUOTED_METAVARIABLE: &str = "\"µ";

impl Language {
    /// The language of a file, by its name or its extension.
    pub fn of(path: &Path) -> Option<Self> {
        use SupportLang::*;
        let name = path.file_name()?.to_str().unwrap_or_default();
        let bundled = match (name, extension(path)) {
            ("Cargo.lock" | "Pipfile" | "poetry.lock" | "uv.lock", _) | (_, "toml") => {
                return Some(Self(Grammar::Toml));
            }
            (_, "h") => return Some(Self(Grammar::Header)),
            (".bashrc" | ".bash_profile" | ".profile" | "PKGBUILD", _) => Bash,
            ("Gemfile" | "Podfile" | "Rakefile" | "Vagrantfile", _) | (_, "rake") => Ruby,
            ("SConstruct" | "SConscript", _) | (_, "pyw") => Python,
            (_, "hxx" | "ipp" | "tcc") => Cpp,
            _ => <SupportLang as ast_grep_core::Language>::from_path(path)?,
        };
        Some(Self(Grammar::Bundled(bundled)))
    }

    /// The languages that [`Self::refined`] may give.
    pub(crate) fn readings(self) -> Vec<Self> {
        match self.0 {
            Grammar::Header => vec![
                Self(Grammar::Bundled(SupportLang::C)),
                Self(Grammar::Bundled(SupportLang::Cpp)),
            ],
            _ => vec![self],
        }
    }

    /// The language of `text`, where its file's name leaves a choice.
    pub(crate) fn refined(self, text: &Text) -> Self {
        let is_cpp = |line: &str| {
            ["namespace ", "class ", "template <", "template<", "public:"]
                .iter()
                .any(|start| line.trim_start().starts_with(start))
        };
        match self.0 {
            Grammar::Header if text.body().lines().any(is_cpp) => {
                Self(Grammar::Bundled(SupportLang::Cpp))
            }
            Grammar::Header => Self(Grammar::Bundled(SupportLang::C)),
            _ => self,
        }
    }

    /// Whether the file at `path` is in this very language, and not in a dialect of it.
    pub(crate) fn can_judge(self, path: &Path) -> bool {
        !self.is(SupportLang::Markdown) && !DIALECTS.contains(&extension(path))
    }

    /// ast-grep's name for the language, which every one but TOML has.
    pub(crate) fn bundled(self) -> Option<SupportLang> {
        match self.0 {
            Grammar::Bundled(language) => Some(language),
            Grammar::Header => Some(SupportLang::C),
            Grammar::Toml => None,
        }
    }

    pub(crate) fn is(self, language: SupportLang) -> bool {
        self.0 == Grammar::Bundled(language)
    }

    /// The language whose rules for metavariables apply, unless this one has no bare names.
    fn with_names(self) -> Option<SupportLang> {
        self.bundled().filter(|&language| language != SupportLang::Json)
    }
}

/// `query` with each metavariable outside a string made a marked string, which is a valid value.
fn quote_metavariables(query: &str) -> String {
    let is_part = |c: char| matches!(c, '$' | '_' | 'A'..='Z' | '0'..='9');
    let (mut quoted, mut chars) = (String::new(), query.chars().peekable());
    let mut in_string = false;
    while let Some(c) = chars.next() {
        if c == '$' && !in_string {
            quoted.push_str(QUOTED_METAVARIABLE);
            quoted.push(c);
            quoted.extend(std::iter::from_fn(|| chars.next_if(|&c| is_part(c))));
            quoted.push('"');
        } else {
            in_string ^= c == '"';
            quoted.push(c);
            quoted.extend(chars.next_if(|_| c == '\\'));
        }
    }
    quoted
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
            Grammar::Header => f.write_str("C or C++"),
            Grammar::Toml => f.write_str("Toml"),
        }
    }
}

impl ast_grep_core::Language for Language {
    fn pre_process_pattern<'q>(&self, query: &'q str) -> Cow<'q, str> {
        match self.with_names() {
            // What an import comes from must be a string.
            Some(SupportLang::JavaScript | SupportLang::Tsx | SupportLang::TypeScript)
                if query.starts_with("import ") || query.starts_with("export ") =>
            {
                let is_source =
                    |rest: &str| rest.starts_with('$') && !rest.contains(char::is_whitespace);
                match query.rsplit_once(" from ").filter(|(_, rest)| is_source(rest)) {
                    Some((names, source)) => {
                        format!("{names} from {}", quote_metavariables(source)).into()
                    }
                    None => query.into(),
                }
            }
            Some(language) => language.pre_process_pattern(query),
            None => quote_metavariables(query).into(),
        }
    }

    fn extract_meta_var(&self, source: &str) -> Option<MetaVariable> {
        let unquoted =
            source.strip_prefix(QUOTED_METAVARIABLE).and_then(|rest| rest.strip_suffix('"'));
        self.with_names().unwrap_or(SupportLang::Json).extract_meta_var(unquoted.unwrap_or(source))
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
        match self.bundled() {
            Some(language) => language.get_ts_language(),
            None => tree_sitter_toml_ng::LANGUAGE.into(),
        }
    }
}
