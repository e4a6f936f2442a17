//! What the planner may ask about a file's language. The core has no parser; `hledit-syntax` answers.

use std::ops::Range;

use crate::code::Code;
use crate::edit::splice::{Rows, Splices};
use crate::names::{NameFault, NamePlace};
use crate::text::lines::{LineNumber, Text};

/// The language of one file.
pub trait Syntax {
    /// The structure of one version of the file.
    fn parse<'t>(&self, text: &'t Text) -> Result<Box<dyn Structure + 't>, SyntaxRefusal>;

    /// Judges the text that `splices` make. This never refuses an edit.
    fn review<'t>(&self, splices: Splices<'t>, repair: Repair) -> Review<'t>;

    /// Whether [`Self::review`] would parse, which takes time, and could not change the rows.
    fn review_can_wait(&self, _splices: &Splices, _repair: Repair) -> bool {
        false
    }
}

/// One version of a file, parsed. Ranges are of line indexes.
pub trait Structure {
    /// The lines of the block that `line` names, with its doc comment and decorators.
    fn block(&self, line: LineNumber) -> Result<Range<usize>, SyntaxRefusal>;

    /// What `replace block` does with `rows` to the block that `line` names.
    fn replace_block(&self, line: LineNumber, rows: &Rows) -> Result<Replacement, SyntaxRefusal> {
        Ok(Replacement { lines: self.block(line)?, rows: rows.clone(), notices: Vec::new() })
    }

    /// The lines that start inside a string, in ascending ranges. Shifting them would change it.
    fn string_lines(&self) -> Vec<Range<usize>>;
}

/// The lines that a `replace block` takes, and the rows that go in their place.
#[derive(Clone, Debug)]
pub struct Replacement {
    /// They lie within the block.
    pub lines: Range<usize>,
    /// The caller's rows, with any of the old lines that must stand among them.
    pub rows: Rows,
    /// What the caller may not expect.
    pub notices: Vec<SyntaxNotice>,
}

/// Whether the rows of an edit may be changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repair {
    /// If a parser shows how.
    Allowed,
    /// They go in as written.
    Never,
}

/// An edit after [`Syntax::review`].
#[derive(Clone, Debug)]
pub struct Review<'t> {
    /// The edit to make: the same ranges, and the same rows unless they were repaired.
    pub splices: Splices<'t>,
    /// What was found.
    pub notices: Vec<SyntaxNotice>,
}

/// Something that the caller should know of an edit's syntax.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SyntaxNotice {
    /// The new text has an error that the old one did not.
    Error {
        /// The line at fault, in the new text.
        line: LineNumber,
        /// Where the parser noticed the error, which may be far below.
        noticed: LineNumber,
        /// The parser's own words.
        message: String,
    },
    /// A line of a Makefile's recipe starts with spaces.
    RecipeSpaces {
        /// The first, in the new text.
        line: LineNumber,
    },
    /// A marker of a merge conflict is left without the others.
    ConflictMarker {
        /// The first, in the new text.
        line: LineNumber,
    },
    /// An object of JSON or a mapping of YAML now has a key twice.
    DuplicateKey {
        /// The key's start.
        key: String,
        /// Where it is first, in the new text.
        first: LineNumber,
        /// Where it is again.
        line: LineNumber,
    },
    /// The rows of a replace did not parse as written, and were changed so that they do.
    Repaired {
        /// The indexes of the old lines that they replace.
        lines: Range<usize>,
        /// What was done to them.
        repair: RowRepair,
    },
    /// The new text was not judged.
    Unchecked {
        /// The parser's own error, as text.
        reason: String,
    },
    /// The call broke names.
    Names {
        /// How.
        fault: NameFault,
        /// The first few.
        places: Vec<NamePlace>,
        /// How many names are at fault, or how many other files.
        total: usize,
    },
    /// A `replace block` took a decorator that its rows do not have.
    DecoratorLost {
        /// Where it was, in the old text.
        line: LineNumber,
        /// Its start.
        text: String,
    },
    /// A decorator or doc comment no longer stands above its item.
    Parted {
        /// Where it is, in the new text.
        line: LineNumber,
        /// Its start.
        text: String,
    },
    /// A rewrite left matches that are inside others.
    NestedMatch {
        /// Where, in the old text.
        lines: Vec<LineNumber>,
    },
    /// A rewrite left code that nearly matches, such as code that starts as a match does and then goes on.
    LongerMatch {
        /// Where, in the old text.
        lines: Vec<LineNumber>,
    },
    /// A rewrite left what looks like a match.
    MatchesLeft {
        /// Why.
        place: LeftIn,
        /// Where, in the new text.
        lines: Vec<LineNumber>,
    },
    /// A rewrite dropped a comment or keyword that its pattern does not name.
    TokenDropped {
        /// Where it was, in the old text.
        lines: Vec<LineNumber>,
        /// Its start.
        token: String,
    },
    /// A rewrite put several statements, or none, in place of a body without braces.
    LoneBody {
        /// Where, in the old text.
        lines: Vec<LineNumber>,
    },
    /// A rewrite's result binds differently than it was written, and parentheses do not help.
    Regrouped {
        /// Where, in the old text.
        lines: Vec<LineNumber>,
    },
}

/// A kind of place that a rewrite does not reach.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum LeftIn {
    /// A macro whose tokens are not expressions, or a macro's definition.
    Macro,
    /// A placeholder of a format string.
    FormatString,
    /// A name of another kind than a rename takes, such as a field's.
    OtherName,
    /// Code that has a qualifier before the pattern's first name, as in `fmt.wrap(a)`.
    Qualified,
    /// A call that has no list of arguments in parentheses, as in Ruby's `wrap a`.
    OtherCall,
    /// The declaration of a member whose uses were renamed, or another mention of its name.
    Declaration,
    /// Text that could not be parsed, or that the pattern's language is not that of.
    Unparsed,
}

/// How the rows of a replace were repaired.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RowRepair {
    /// Rows that repeat the lines beside the range were left out.
    Dropped {
        /// How many at the start.
        first: usize,
        /// How many at the end.
        last: usize,
    },
    /// The rows were moved to the indentation of the lines that they replace.
    Shifted,
}

impl SyntaxNotice {
    /// The notice's stable code.
    pub fn code(&self) -> Code {
        match self {
            Self::Error { .. } => Code::SyntaxError,
            Self::RecipeSpaces { .. } => Code::RecipeSpaces,
            Self::ConflictMarker { .. } => Code::ConflictMarker,
            Self::DuplicateKey { .. } => Code::DuplicateKey,
            Self::Repaired { .. } => Code::Repaired,
            Self::Unchecked { .. } => Code::SyntaxUnchecked,
            Self::Names { fault, .. } => fault.code(),
            Self::DecoratorLost { .. } => Code::DecoratorLost,
            Self::Parted { .. } => Code::Parted,
            Self::NestedMatch { .. } | Self::LongerMatch { .. } | Self::MatchesLeft { .. } => {
                Code::MatchLeft
            }
            Self::TokenDropped { .. } => Code::TokenDropped,
            Self::Regrouped { .. } => Code::Regrouped,
            Self::LoneBody { .. } => Code::LoneBody,
        }
    }
}

/// Why a file's structure cannot answer a request.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
#[non_exhaustive]
pub struct SyntaxRefusal {
    /// The refusal's stable code.
    pub code: Code,
    /// The parser's own error, as text.
    pub message: String,
}

impl SyntaxRefusal {
    /// A refusal with `code`, for the reason `error`.
    pub fn new(code: Code, error: impl ToString) -> Self {
        Self { code, message: error.to_string() }
    }

    /// The refusal of a build that has no parsers.
    pub fn no_parsers(code: Code) -> Self {
        Self::new(code, "this build has no parsers; use line numbers, or old and new text")
    }
}

/// The [`Syntax`] of a file whose language is not known: no blocks, and no verdict.
#[derive(Clone, Copy, Debug)]
pub struct PlainText;

impl Syntax for PlainText {
    fn parse<'t>(&self, _: &'t Text) -> Result<Box<dyn Structure + 't>, SyntaxRefusal> {
        Err(SyntaxRefusal::no_parsers(Code::Block))
    }

    fn review<'t>(&self, splices: Splices<'t>, _: Repair) -> Review<'t> {
        Review { splices, notices: Vec::new() }
    }
}
