//! Whether a text is valid in its language.
//!
//! tree-sitter is built to tolerate errors, and its grammars have gaps, so it never condemns a text
//! by itself. A language has a real parser, or only its brackets and quotes are judged.

mod brackets;
mod data;
mod fault;
mod go;
mod guard;
mod lexicon;
mod python;
mod rust;
mod script;
mod shell;
mod templates;
mod tokens;

use std::cell::Cell;
use std::path::Path;

use ast_grep_language::SupportLang;
use hledit_core::Text;
use oxc_span::SourceType;

use self::data::Json;
pub(crate) use self::fault::{Fault, Verdict};
use self::go::Go;
pub(crate) use self::go::{Declared, Event};
use self::guard::SpentTrees;
pub(crate) use self::guard::{Recursion, guarded};
use self::lexicon::Lexicon;
use self::templates::Host;
use crate::lang::language::Language;
use crate::lang::limits::{Budget, Unparsed};
use crate::lang::parse::Source;

/// What judges the texts of one file.
#[derive(Clone, Copy)]
pub(crate) enum Judge {
    Parser(Parser),
    Shell(Language),
    Brackets(Language, &'static Lexicon),
}

/// A language that has a real parser.
#[derive(Clone, Copy)]
pub(crate) enum Parser {
    Script(SourceType),
    Python,
    Rust,
    Go(Go),
    Json(Json),
    Toml,
    Yaml,
}

/// What a parser made of a valid text.
pub(crate) enum Tree<'t, 'a> {
    Python(&'t [ruff_python_ast::Stmt]),
    /// It is thrown away afterwards.
    Script(&'t mut oxc_ast::ast::Program<'a>),
    Go(&'t [(usize, &'t str, Event<'t>)]),
    Rust(&'t ra_ap_parser::LexedStr<'t>),
}

impl Judge {
    /// The judge for the file at `path`, which holds `text`.
    pub(crate) fn of(path: &Path, text: &Text) -> Option<Self> {
        if let Some(dialect) = Json::of(path) {
            return Some(Self::Parser(Parser::Json(dialect)));
        }
        let language = Language::of(path).filter(|language| language.can_judge(path))?;
        Some(Self::Parser(match language.bundled() {
            Some(SupportLang::JavaScript | SupportLang::TypeScript | SupportLang::Tsx) => {
                Parser::Script(SourceType::from_path(path).ok()?)
            }
            Some(SupportLang::Python) => Parser::Python,
            Some(SupportLang::Rust) => Parser::Rust,
            Some(SupportLang::Go) => Parser::Go(Go::File),
            Some(SupportLang::Yaml) => Parser::Yaml,
            None => Parser::Toml,
            Some(SupportLang::Bash) => return Some(Self::Shell(language)),
            Some(other) => {
                return Some(Self::Brackets(language.refined(text), Lexicon::of(other)?));
            }
        }))
    }

    /// The judge for a looser dialect that the file may be in, though its name does not say so.
    pub(crate) fn looser(self) -> Option<Self> {
        match self {
            Self::Parser(Parser::Json(Json::Strict)) => {
                Some(Self::Parser(Parser::Json(Json::Commented)))
            }
            Self::Parser(Parser::Go(Go::File)) => Some(Self::Parser(Parser::Go(Go::Fragment))),
            _ => None,
        }
    }

    /// `text` has no BOM.
    pub(crate) fn verdict(self, text: &str, budget: Budget) -> Result<Verdict, Unparsed> {
        match self {
            Self::Parser(_) => Ok(self.inspect(text, budget, |_, _| ())?.0),
            Self::Shell(_) if shell::is_for_another_shell(text) => Ok(Verdict::Foreign),
            Self::Shell(_) => {
                let objection =
                    templates::objection(text, Host::Lax, |text| Ok(shell::fault(text)))?;
                Ok(objection.unwrap_or(Verdict::Balanced))
            }
            // A lexicon is rough, so the grammar must object too.
            Self::Brackets(language, lexicon) => {
                let read = |text: &str| Ok(brackets::fault(text, lexicon));
                match templates::objection(text, Host::Lax, read)? {
                    Some(verdict) if !fits_grammar(language, text, budget)? => Ok(verdict),
                    _ => Ok(Verdict::Balanced),
                }
            }
        }
    }

    /// The verdict of a real parser, and what `look` makes of a valid `text` and its tree.
    pub(crate) fn inspect<T: Send + 'static>(
        self,
        text: &str,
        budget: Budget,
        look: impl Fn(&str, Tree) -> T + Send + 'static,
    ) -> Result<(Verdict, Option<T>), Unparsed> {
        let Self::Parser(parser) = self else { return Err(Unparsed::Failed) };
        guarded(text, parser.recursion(), budget, move |text, trees| {
            let seen = Cell::new(None);
            let verdict = parser.verdict(text, trees, &|tree| seen.set(Some(look(text, tree))))?;
            let seen = seen.take().filter(|_| matches!(verdict, Verdict::Valid));
            Ok((verdict, seen))
        })?
    }

    /// Whether `text`, which got `verdict`, is certainly valid.
    pub(crate) fn vouches_for(self, text: &str, verdict: &Verdict, budget: Budget) -> bool {
        match (verdict, self) {
            (Verdict::Balanced, Self::Shell(language) | Self::Brackets(language, _)) => {
                fits_grammar(language, text, budget) == Ok(true)
            }
            _ => matches!(verdict, Verdict::Valid),
        }
    }

    /// A guess at the bracket or quote that misled a parser, which may have read far past it.
    pub(crate) fn unmatched(self, text: &str) -> Option<Fault> {
        let language = match self {
            Self::Parser(Parser::Script(_) | Parser::Json(_) | Parser::Go(_)) => {
                SupportLang::JavaScript
            }
            Self::Parser(Parser::Python | Parser::Toml) => SupportLang::Python,
            Self::Parser(Parser::Rust) => SupportLang::Rust,
            _ => return None,
        };
        brackets::fault(text, Lexicon::of(language)?)
    }
}

impl Parser {
    fn recursion(self) -> Recursion {
        match self {
            Self::Script(_) | Self::Python | Self::Rust | Self::Go(_) | Self::Yaml => {
                Recursion::Unbounded
            }
            Self::Json(_) | Self::Toml => Recursion::Bounded,
        }
    }

    fn verdict(
        self,
        text: &str,
        trees: &SpentTrees,
        look: &dyn Fn(Tree),
    ) -> Result<Verdict, Unparsed> {
        let host = match self {
            Self::Script(_) | Self::Python | Self::Rust | Self::Go(_) => Host::Code,
            Self::Json(_) | Self::Toml => Host::Data,
            Self::Yaml => Host::Lax,
        };
        let fault = |text: &str| match self {
            Self::Script(named) => Ok(script::fault(text, named, |it| look(Tree::Script(it)))),
            Self::Python => Ok(python::fault(text, trees, |it| look(Tree::Python(it)))),
            Self::Rust => Ok(rust::fault(text, |it| look(Tree::Rust(it)))),
            Self::Go(kind) => Ok(go::fault(text, kind, |it| look(Tree::Go(it)))),
            Self::Json(dialect) => data::json(text, dialect),
            Self::Toml => data::toml(text),
            Self::Yaml => data::yaml(text),
        };
        Ok(templates::objection(text, host, fault)?.unwrap_or(Verdict::Valid))
    }
}

fn fits_grammar(language: Language, text: &str, budget: Budget) -> Result<bool, Unparsed> {
    Ok(!Source::parse(language, text.into(), None, budget)?.tree.root_node().has_error())
}
