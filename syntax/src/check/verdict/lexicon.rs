//! Just enough of each language's tokens to tell its brackets from those in strings and comments.

use ast_grep_language::SupportLang;

/// A kind of string or comment.
#[derive(Clone, Copy)]
pub(crate) struct Quote {
    pub(crate) open: &'static str,
    pub(crate) close: &'static str,
    /// Whether a backslash takes the meaning from the next character.
    pub(crate) escapes: bool,
    pub(crate) spans_lines: bool,
    /// Whether it may hold another of its kind.
    pub(crate) nests: bool,
    /// What starts code inside it. That ends in a bracket, whose match ends the code.
    pub(crate) hole: Option<&'static str>,
}

const fn raw(open: &'static str, close: &'static str) -> Quote {
    Quote { open, close, escapes: false, spans_lines: true, nests: false, hole: None }
}

const fn long(quote: &'static str) -> Quote {
    Quote { escapes: true, ..raw(quote, quote) }
}

const fn short(quote: &'static str) -> Quote {
    Quote { spans_lines: false, ..long(quote) }
}

const fn nesting(open: &'static str, close: &'static str) -> Quote {
    Quote { nests: true, ..raw(open, close) }
}

impl Quote {
    const fn with(self, hole: &'static str) -> Self {
        Self { hole: Some(hole), ..self }
    }
}

/// A token whose end takes more than a [`Quote`] to describe.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// `'a'` or `'\n'`, where a lone `'` has another use.
    Character,
    /// `#if` and the like.
    Directive,
    /// A backslash and the next character, outside a string.
    Escape,
    /// `<<END`, and the lines up to `END`.
    Heredoc,
    /// `?>` up to `<?`, and whatever is before the first of those.
    Markup,
    /// `R"a(…)a"`.
    RawString,
    /// `/…/`.
    Regex,
    /// `~r/…/` or `%w(…)`.
    Sigil,
    /// `url(…)` with no quotes.
    Url,
}

/// The words that open and close blocks, in a language that has no braces for that.
pub(crate) struct Keywords {
    pub(crate) open: &'static [&'static str],
    /// These open a block only at the start of an expression.
    pub(crate) open_first: &'static [&'static str],
    pub(crate) close: &'static [&'static str],
}

pub(crate) struct Lexicon {
    pub(crate) line_comments: &'static [&'static str],
    /// Of two that start alike, the longer is first.
    pub(crate) quotes: &'static [Quote],
    pub(crate) forms: &'static [Form],
    pub(crate) keywords: Keywords,
}

const COMMENT: Quote = raw("/*", "*/");
const NESTING_COMMENT: Quote = nesting("/*", "*/");
const DOUBLE: Quote = short("\"");
const SINGLE: Quote = short("'");
const TRIPLE: &str = "\"\"\"";

const C_LIKE: Lexicon = Lexicon {
    line_comments: &["//"],
    quotes: &[COMMENT, DOUBLE, SINGLE],
    forms: &[],
    keywords: Keywords { open: &[], open_first: &[], close: &[] },
};

const HASHED: Lexicon = Lexicon { line_comments: &["#"], ..C_LIKE };

impl Lexicon {
    /// There is none for a language in which any text is valid, such as HTML.
    #[rustfmt::skip]
    pub(crate) fn of(language: SupportLang) -> Option<&'static Self> {
        use Form::*;
        use SupportLang::*;
        Some(match language {
            C | Cpp => &Self { forms: &[Directive, RawString], ..C_LIKE },
            CSharp => const { &Self {
                quotes: &[
                    COMMENT, raw(TRIPLE, TRIPLE), raw("@\"", "\""), raw("@$\"", "\""), DOUBLE, SINGLE,
                ],
                forms: &[Directive],
                ..C_LIKE
            } },
            Css => &Self { line_comments: &[], forms: &[Escape, Url], ..C_LIKE },
            Dart => const { &Self {
                quotes: &[
                    NESTING_COMMENT, raw("r'''", "'''"), raw("r\"\"\"", TRIPLE), raw("r'", "'"),
                    raw("r\"", "\""), long(TRIPLE).with("${"), long("'''").with("${"),
                    DOUBLE.with("${"), SINGLE.with("${"),
                ],
                ..C_LIKE
            } },
            Elixir => const { &Self {
                quotes: &[long(TRIPLE), long("'''"), long("\"").with("#{"), long("'")],
                forms: &[Sigil],
                keywords: Keywords { open: &["do", "fn"], open_first: &[], close: &["end"] },
                ..HASHED
            } },
            Haskell => const { &Self {
                line_comments: &["--"],
                quotes: &[nesting("{-", "-}"), long(TRIPLE), DOUBLE],
                forms: &[Character, Directive],
                ..C_LIKE
            } },
            Hcl => const { &Self {
                line_comments: &["#", "//"],
                quotes: &[COMMENT, DOUBLE.with("${")],
                forms: &[Heredoc],
                ..C_LIKE
            } },
            Java => const { &Self { quotes: &[COMMENT, long(TRIPLE), DOUBLE, SINGLE], ..C_LIKE } },
            JavaScript => const { &Self {
                quotes: &[COMMENT, DOUBLE, SINGLE, long("`").with("${")],
                forms: &[Regex],
                ..C_LIKE
            } },
            Kotlin => const { &Self {
                quotes: &[
                    NESTING_COMMENT, raw(TRIPLE, TRIPLE), DOUBLE.with("${"), SINGLE, short("`"),
                ],
                ..C_LIKE
            } },
            Lua => const { &Self {
                line_comments: &["--"],
                quotes: &[
                    raw("--[[", "]]"), raw("--[=[", "]=]"), raw("--[==[", "]==]"), raw("[[", "]]"),
                    raw("[=[", "]=]"), raw("[==[", "]==]"), DOUBLE, SINGLE,
                ],
                keywords: Keywords {
                    open: &["do", "function", "if", "repeat"],
                    open_first: &[],
                    close: &["end", "until"],
                },
                ..C_LIKE
            } },
            Nix => const { &Self {
                quotes: &[COMMENT, long("\"").with("${"), raw("''", "''")],
                ..HASHED
            } },
            Php => const { &Self {
                line_comments: &["//", "# ", "##"],
                quotes: &[COMMENT, long("\""), long("'")],
                forms: &[Heredoc, Markup],
                ..C_LIKE
            } },
            Python => const { &Self {
                quotes: &[long(TRIPLE), long("'''"), DOUBLE, SINGLE],
                ..HASHED
            } },
            Ruby => const { &Self {
                quotes: &[raw("\n=begin", "\n=end"), long("\"").with("#{"), long("'"), long("`")],
                forms: &[Heredoc, Regex, Sigil],
                keywords: Keywords {
                    open: &["begin", "case", "class", "def", "do", "module"],
                    open_first: &["for", "if", "unless", "until", "while"],
                    close: &["end"],
                },
                ..HASHED
            } },
            Rust => const { &Self {
                quotes: &[NESTING_COMMENT, raw("r#\"", "\"#"), raw("r\"", "\""), long("\"")],
                forms: &[Character],
                ..C_LIKE
            } },
            Scala => const { &Self {
                quotes: &[NESTING_COMMENT, raw(TRIPLE, TRIPLE), DOUBLE.with("${"), short("`")],
                forms: &[Character],
                ..C_LIKE
            } },
            Solidity => &C_LIKE,
            Swift => const { &Self {
                quotes: &[
                    NESTING_COMMENT, raw("#\"\"\"", "\"\"\"#"), raw("#\"", "\"#"), long(TRIPLE),
                    DOUBLE.with("\\("),
                ],
                forms: &[Regex],
                ..C_LIKE
            } },
            Zig => &Self { line_comments: &["//", "\\\\"], quotes: &[DOUBLE, SINGLE], ..C_LIKE },
            _ => return None,
        })
    }
}
