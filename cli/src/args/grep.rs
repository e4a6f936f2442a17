//! `hledit grep`.

use clap::{ArgAction, Args};
use hledit_engine::{GrepRequest, Search};

use super::shared::Walk;

#[derive(Args)]
#[command(args_override_self = true)]
pub struct Grep {
    /// An RE2 regular expression
    #[arg(required_unless_present_any = ["regexp", "files", "pat"])]
    pattern: Option<String>,
    /// Files, folders and globs; by default, the current folder
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// A pattern, which may start with a hyphen; may be repeated
    #[arg(long, short = 'e', value_name = "PATTERN", allow_hyphen_values = true)]
    regexp: Vec<String>,
    /// Search by syntax, for an ast-grep pattern such as 'log($A)'
    #[arg(long, value_name = "PATTERN", allow_hyphen_values = true, conflicts_with_all = ["regexp", "files", "word", "literal", "ignore_case"])]
    pat: Option<String>,
    /// Let a match cross lines; \n matches LF and CRLF
    #[arg(long, short = 'U')]
    multiline: bool,
    /// Match whole words only
    #[arg(long, short, alias = "word-regexp")]
    word: bool,
    /// Take the pattern as plain text
    #[arg(long, short = 'F', alias = "fixed-strings")]
    literal: bool,
    /// Ignore case
    #[arg(long, short)]
    ignore_case: bool,
    /// Show N lines on each side of a match
    #[arg(long, short = 'C', value_name = "N", default_value_t = 0)]
    context: usize,
    /// Show N lines before a match
    #[arg(long, short = 'B', value_name = "N", alias = "before-context")]
    before: Option<usize>,
    /// Show N lines after a match
    #[arg(long, short = 'A', value_name = "N", alias = "after-context")]
    after: Option<usize>,
    /// Show only the header of each file that matches
    #[arg(long, short = 'l', alias = "files-only")]
    files_with_matches: bool,
    /// List the files that would be searched; takes no pattern
    #[arg(long, conflicts_with_all = ["regexp", "files_with_matches"])]
    files: bool,
    #[command(flatten)]
    walk: Walk,
    /// Options of grep that ask for what is always done
    #[arg(short = 'r', short_aliases = ['R', 'n', 'E', 'H', 'I'], long = "recursive", aliases = ["line-number", "extended-regexp", "with-filename"], action = ArgAction::Count, hide = true)]
    _habits: u8,
    /// The most rows to show [default: 200]
    #[arg(long, value_name = "M")]
    limit: Option<usize>,
    /// Pass over K rows, to go on from the last page
    #[arg(long, value_name = "K", default_value_t = 0)]
    skip: usize,
}

impl Grep {
    pub fn request(self) -> GrepRequest {
        let (mut patterns, mut paths) = (self.regexp, self.paths);
        // With `-e`, `--pat` or `--files`, the first argument is a path like the others.
        if patterns.is_empty() && !self.files && self.pat.is_none() {
            patterns.extend(self.pattern);
        } else {
            paths.splice(..0, self.pattern);
        }
        let search = Search::any_of(patterns)
            .literal(self.literal)
            .word(self.word)
            .ignore_case(self.ignore_case)
            .context(self.context);
        let request = if self.files { GrepRequest::files() } else { GrepRequest::new(search) };
        request
            .pat(self.pat.as_deref())
            .multiline(self.multiline)
            .paths(paths)
            .globs(self.walk.globs())
            .hidden(self.walk.hidden)
            .headers_only(self.files_with_matches)
            .before(self.before)
            .after(self.after)
            .limit(self.limit)
            .skip(self.skip)
    }
}
