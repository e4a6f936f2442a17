//! Texts that a grammar's C scanner cannot take.

use std::collections::HashSet;

use ast_grep_language::SupportLang::{Kotlin, Python, Ruby, Yaml};

use crate::lang::language::Language;
use crate::lang::limits::{MAX_YAML_LINES, Unparsed};
use crate::lang::lines::indent_of;

pub(crate) fn check(language: Language, text: &str) -> Result<(), Unparsed> {
    if language.is(Yaml) && text.lines().count() > MAX_YAML_LINES {
        Err(Unparsed::LongYaml)
    } else if overruns_scanner(language, text) {
        Err(Unparsed::Deep)
    } else {
        Ok(())
    }
}

/// A scanner keeps its state in 1 KiB, and these four abort the process if it does not fit.
/// The state is estimated generously, without parsing.
fn overruns_scanner(language: Language, text: &str) -> bool {
    match language.bundled() {
        // 2 bytes for each level, after up to 257 for open strings.
        Some(Python) => {
            let width =
                |line| indent_of(line).bytes().map(|byte| if byte == b'\t' { 8 } else { 1 }).sum();
            let deep: HashSet<usize> =
                text.lines().map(width).filter(|&width| width > 100).collect();
            deep.len() > 280
        }
        // 4 bytes for each level, and a column can hold both a mapping and a sequence.
        Some(Yaml) => {
            let columns: HashSet<_> = text.split(['\n', '\r']).flat_map(entry_columns).collect();
            columns.len() > 120
        }
        // 2 bytes for each string inside another.
        Some(Kotlin) => {
            let mut open = 0_usize;
            text.match_indices(['{', '}']).any(|(at, brace)| {
                open = match brace {
                    "}" => open.saturating_sub(1),
                    _ => open + usize::from(open > 0 || text[..at].ends_with('$')),
                };
                open > 250
            })
        }
        // The length of a here-document's word is kept in one byte.
        Some(Ruby) => text.match_indices("<<").any(|(at, _)| {
            let word =
                text[at + 2..].strip_prefix(['~', '-']).unwrap_or(&text[at + 2..]).as_bytes();
            let goes_on = |byte: &u8| match word[0] {
                quote @ (b'"' | b'\'' | b'`') => *byte != quote,
                _ => byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii(),
            };
            word.get(1..256)
                .is_some_and(|rest| !word[0].is_ascii_whitespace() && rest.iter().all(goes_on))
        }),
        _ => false,
    }
}

/// The columns of a YAML line's leading `-`, `?` and `:`, and of what follows them.
fn entry_columns(line: &str) -> impl Iterator<Item = usize> {
    let lead = line.len() - line.trim_start_matches([' ', '\t', '-', '?', ':']).len();
    let is_blank = |at: usize| matches!(line.as_bytes().get(at), None | Some(b' ' | b'\t'));
    (0..=lead).filter(move |&at| !is_blank(at) && (at == 0 || is_blank(at - 1))).take(200)
}
