//! Whether the quotes, brackets and compound commands of a shell script are all closed, and no
//! part of such a command is empty.

use super::fault::Fault;

/// Substitutions inside one another. Past this, the rest of the script is not read.
const MAX_DEPTH: usize = 100;

/// The keywords that a command must follow, and those that end a list of commands.
const LIST_STARTS: [&str; 8] = ["do", "elif", "else", "if", "then", "until", "while", "{"];
const LIST_ENDS: [&str; 7] = ["do", "done", "elif", "else", "fi", "then", "}"];

const COMPOUND_STARTS: [&str; 8] = ["[[", "case", "for", "if", "select", "until", "while", "{"];

/// Whether the first line names an interpreter that has another syntax, such as zsh.
pub(crate) fn is_for_another_shell(text: &str) -> bool {
    let command = text.lines().next().and_then(|line| line.strip_prefix("#!"));
    command.is_some_and(|command| {
        !command.split(['/', ' ', '\t']).any(|word| matches!(word, "sh" | "ash" | "bash" | "dash"))
    })
}

/// The first thing in `text` that is left open, or closed without being open.
pub(crate) fn fault(text: &str) -> Option<Fault> {
    let mut scanner = Scanner { text, at: 0, depth: 0, heredocs: Vec::new() };
    scanner.commands(None).err().flatten()
}

/// Reading stops at a fault, or with `None` where it cannot tell.
type Scan = Result<(), Option<Fault>>;

fn unclosed(at: usize, opener: &str) -> Scan {
    Err(Some(Fault::new(at, format_args!("`{opener}` is never closed"))))
}

fn unexpected(at: usize, token: &str) -> Scan {
    Err(Some(Fault::new(at, format_args!("unexpected `{token}`"))))
}

/// The open compound commands: the last keyword of each, and where it started.
type Open<'t> = Vec<(&'t str, usize)>;

struct Heredoc {
    /// The line that ends it.
    end: String,
    /// Whether it was opened with `<<-`, so that tabs may stand before its end.
    strips_tabs: bool,
    /// Whether its word has no quotes, so that a backslash joins two of its lines.
    joins_lines: bool,
}

struct Scanner<'t> {
    text: &'t str,
    at: usize,
    depth: usize,
    /// The here-documents that start on the next line.
    heredocs: Vec<Heredoc>,
}

impl<'t> Scanner<'t> {
    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.text.as_bytes().get(self.at..).unwrap_or_default();
        let found = rest.starts_with(token.as_bytes());
        self.at += if found { token.len() } else { 0 };
        found
    }

    /// Moves on to the next line break, and gives what was passed.
    fn rest_of_line(&mut self) -> &'t str {
        let rest = self.text.get(self.at..).unwrap_or_default();
        let line = rest.split('\n').next().unwrap_or_default();
        self.at += line.len();
        line
    }

    fn skip_blanks(&mut self) {
        while [" ", "\t", "\r", "\\\n", "\\\r\n"].iter().any(|blank| self.eat(blank)) {}
    }

    fn nested(&mut self, scan: impl FnOnce(&mut Self) -> Scan) -> Scan {
        self.depth += 1;
        let scanned = if self.depth > MAX_DEPTH { Err(None) } else { scan(self) };
        self.depth -= 1;
        scanned
    }

    /// Reads commands to the end of the text, or to the `)` for the bracket at `opened`.
    fn commands(&mut self, opened: Option<usize>) -> Scan {
        let (mut open, mut is_first, mut needs_command) = (Open::new(), true, false);
        loop {
            let starts_line = self.text.as_bytes()[..self.at].ends_with(b"\n");
            self.skip_blanks();
            let (start, state) = (self.at, open.last().map_or("", |(keyword, _)| keyword));
            let Some(byte) = self.peek() else {
                let innermost = open.pop().or(opened.map(|at| ("(", at)));
                return innermost.map_or(Ok(()), |(keyword, at)| {
                    unclosed(
                        at,
                        if matches!(keyword, "in" | "pattern)") { "case" } else { keyword },
                    )
                });
            };
            let is_empty = needs_command;
            needs_command &= matches!(byte, b'#' | b'\n');
            if byte == b'#' {
                self.rest_of_line();
            } else if self.eat(";;&") || self.eat(";;") || self.eat(";&") {
                advance(&mut open, &["pattern)"], Some("in"))
                    .or_else(|()| unexpected(start, ";;"))?;
                is_first = true;
            } else if self.eat("<<<") || self.eat(">&") || self.eat("<&") || self.eat(">|") {
                is_first = false;
            } else if self.eat("<<") {
                self.heredoc_word()?;
            } else if self.eat("((") {
                self.nested(|scanner| scanner.enclosed(start, "((", b')'))?;
                // With no second `)` here, these were two subshells.
                self.nested(|scanner| scanner.commands(Some(start)))?;
                is_first = true;
            } else if byte == b';' && starts_line {
                return unexpected(start, ";");
            } else if b"\n;&|()<>".contains(&byte) {
                self.at += 1;
                is_first = !matches!(byte, b'<' | b'>');
                match byte {
                    b'\n' => self.heredoc_bodies()?,
                    // After `case … in`, it only starts a pattern.
                    b'(' if state == "in" => is_first = false,
                    b'(' => self.nested(|scanner| scanner.commands(Some(start)))?,
                    b')' if open.is_empty() && opened.is_some() => return Ok(()),
                    b')' => return unexpected(start, ")"),
                    _ => {}
                }
            } else {
                let word = self.word()?;
                if is_empty && LIST_ENDS.contains(&word) {
                    return unexpected(start, word);
                }
                is_first = match (state, word) {
                    ("case", "in") => advance(&mut open, &["case"], Some("in")).is_ok(),
                    // Braces may stand for `do` and `done`.
                    ("for" | "select", "{") if is_first => {
                        advance(&mut open, &[state], Some(word)).is_ok()
                    }
                    ("in", _) if word != "esac" || !is_first => {
                        self.patterns(start)?;
                        advance(&mut open, &["in"], Some("pattern)")).is_ok()
                    }
                    // After the variable, and before its words.
                    ("for" | "select", _) if is_first && !matches!(word, "in" | "do") => {
                        return unexpected(start, word);
                    }
                    _ => is_first && self.keyword(word, start, &mut open)?,
                };
                needs_command = is_first && state != "in" && LIST_STARTS.contains(&word);
            }
        }
    }

    /// Takes the first word of a command, and tells whether the next word may be a keyword too.
    fn keyword(
        &mut self,
        word: &'t str,
        start: usize,
        open: &mut Open<'t>,
    ) -> Result<bool, Option<Fault>> {
        let (after, becomes): (&[&str], _) = match word {
            "if" | "while" | "until" | "{" | "for" | "select" | "case" | "function" => {
                open.extend((word != "function").then_some((word, start)));
                if matches!(word, "for" | "select" | "case" | "function") {
                    self.skip_blanks();
                    self.word()?;
                }
                return Ok(true);
            }
            "[[" => return self.condition(start).map(|()| true),
            // A name may stand before a compound command: `coproc reader { … }`.
            "coproc" => {
                return Ok(self.is_at_compound()
                    || self.word()?.is_empty()
                    || self.is_at_compound());
            }
            "then" => (&["if", "elif"], Some(word)),
            "elif" | "else" => (&["then"], Some(word)),
            "do" => (&["while", "until", "for", "select"], Some(word)),
            "fi" => (&["then", "else"], None),
            "done" => (&["do"], None),
            "esac" => (&["in", "pattern)"], None),
            "}" => (&["{"], None),
            _ => return Ok(matches!(word, "!" | "time")),
        };
        advance(open, after, becomes).or_else(|()| unexpected(start, word)).map(|()| true)
    }

    /// Reads on to `]]`. Brackets before it may be those of a regular expression. A condition that
    /// ends in another way gets no verdict: `bash -n` stops reading there too, and exits with 0.
    fn condition(&mut self, start: usize) -> Scan {
        while self.peek().is_some() {
            match self.word()? {
                "]]" => return Ok(()),
                "]" => return Err(None),
                "" if self.peek() == Some(b';') => return Err(None),
                "" => self.at += 1,
                _ => {}
            }
        }
        unclosed(start, "[[")
    }

    fn word(&mut self) -> Result<&'t str, Option<Fault>> {
        let start = self.at;
        while let Some(byte) = self.peek().filter(|byte| !b" \t\r\n;&|()<>".contains(byte)) {
            self.piece()?;
            // An array, or an extended glob.
            if b"=?*+@!".contains(&byte) && self.eat("(") {
                self.nested(|scanner| scanner.enclosed(start, "(", b')'))?;
            }
        }
        Ok(self.text.get(start..self.at).unwrap_or_default())
    }

    /// Reads one byte, or the whole of the quote or expansion that starts here.
    fn piece(&mut self) -> Scan {
        let start = self.at;
        if self.eat("$'") {
            self.literal(start, b'\'', true)
        } else if self.eat("'") {
            self.literal(start, b'\'', false)
        } else if self.eat("\"") {
            while !self.eat("\"") {
                self.peek().map_or_else(|| unclosed(start, "\""), |_| self.expansion())?;
            }
            Ok(())
        } else {
            self.expansion()
        }
    }

    /// As `piece`, between double quotes.
    fn expansion(&mut self) -> Scan {
        let start = self.at;
        if self.eat("`") {
            self.literal(start, b'`', true)
        } else if self.eat("$(") {
            match self.peek() {
                Some(b'(') => self.nested(|scanner| scanner.enclosed(start, "$((", b')')),
                _ => self.nested(|scanner| scanner.commands(Some(start))),
            }
        } else if self.eat("${") {
            self.nested(|scanner| scanner.enclosed(start, "${", b'}'))
        } else {
            let is_pair =
                self.text.as_bytes()[start..].starts_with(b"$$") || self.peek() == Some(b'\\');
            self.at = self.text.len().min(start + 1 + usize::from(is_pair));
            Ok(())
        }
    }

    fn literal(&mut self, start: usize, quote: u8, has_escapes: bool) -> Scan {
        while let Some(byte) = self.peek() {
            self.at += 1 + usize::from(has_escapes && byte == b'\\');
            if byte == quote {
                return Ok(());
            }
        }
        unclosed(start, &char::from(quote).to_string())
    }

    /// Reads words, which are no commands, up to `closer`.
    fn enclosed(&mut self, start: usize, opener: &str, closer: u8) -> Scan {
        let mut follows_blank = false;
        while let Some(byte) = self.peek() {
            if byte == closer {
                self.at += 1;
                return Ok(());
            } else if closer == b')' && self.eat("(") {
                self.nested(|scanner| scanner.enclosed(start, opener, closer))?;
            } else if opener == "(" && self.eat(";;") {
                // The branch of a `case` ends, and a later pattern's `)` would close the array.
                break;
            } else if opener == "(" && byte == b'#' && follows_blank {
                self.rest_of_line();
            } else {
                self.piece()?;
            }
            follows_blank = byte.is_ascii_whitespace();
        }
        unclosed(start, opener)
    }

    fn heredoc_word(&mut self) -> Scan {
        let strips_tabs = self.eat("-");
        self.skip_blanks();
        let word = self.word()?;
        if word.is_empty() {
            return unexpected(self.at, "<<");
        }
        let end = word.replace(['"', '\'', '\\'], "");
        self.heredocs.push(Heredoc { joins_lines: end == word, end, strips_tabs });
        Ok(())
    }

    /// Bash lets the end of the file close a here-document. That is a fault only if a line would have
    /// closed it but for its indentation.
    fn heredoc_bodies(&mut self) -> Scan {
        for Heredoc { end, strips_tabs, joins_lines } in std::mem::take(&mut self.heredocs) {
            let (mut is_joined, mut indented_end) = (false, None);
            loop {
                if self.peek().is_none() {
                    let message =
                        format_args!("the indented `{end}` does not end its here-document");
                    return indented_end.map_or(Ok(()), |at| Err(Some(Fault::new(at, message))));
                }
                while strips_tabs && self.eat("\t") {}
                // Inside `$(…)`, bash also takes `EOF)` for the end.
                if self.depth > 0 && self.eat(&format!("{end})")) {
                    self.at -= 1;
                    break;
                }
                let (start, line) = (self.at, self.rest_of_line().trim_end_matches('\r'));
                self.eat("\n");
                if line == end && !is_joined {
                    break;
                }
                if line != end && line.trim_start() == end {
                    indented_end.get_or_insert(start);
                }
                let backslashes = line.len() - line.trim_end_matches('\\').len();
                is_joined = joins_lines && backslashes % 2 == 1 && (is_joined || line.len() > 1);
            }
        }
        Ok(())
    }

    /// Whether a compound command comes next.
    fn is_at_compound(&mut self) -> bool {
        self.skip_blanks();
        let rest = self.text.get(self.at..).unwrap_or_default();
        let word = rest.split(|c: char| c.is_ascii_whitespace()).next().unwrap_or_default();
        word.starts_with('(') || COMPOUND_STARTS.contains(&word)
    }

    /// Reads `a | b)`, the patterns of one branch of a `case`, from just after the word `a`.
    fn patterns(&mut self, start: usize) -> Scan {
        loop {
            self.skip_blanks();
            if self.eat(")") {
                return Ok(());
            }
            let has_bar = self.eat("|");
            self.skip_blanks();
            if !has_bar || self.word()?.is_empty() {
                return Err(Some(Fault::new(
                    start,
                    "a pattern of `case` needs `|` or `)` after it",
                )));
            }
        }
    }
}

/// Moves the innermost command on from one of the keywords `after`, or closes it.
fn advance<'t>(open: &mut Open<'t>, after: &[&str], becomes: Option<&'t str>) -> Result<(), ()> {
    let (_, start) = open.pop_if(|(keyword, _)| after.contains(keyword)).ok_or(())?;
    open.extend(becomes.map(|keyword| (keyword, start)));
    Ok(())
}
