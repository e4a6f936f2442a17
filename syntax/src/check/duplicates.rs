//! Keys that an edit repeats in one object of JSON or one mapping of YAML. Most readers take the
//! last without a word, so the file still parses and one value is lost.

use std::borrow::Cow;
use std::collections::HashMap;

use hledit_core::{LineNumber, SyntaxNotice, excerpt};
use jsonc_parser::tokens::Token;
use jsonc_parser::{Scanner, ScannerOptions};
use saphyr_parser::{Event, ScalarStyle};

use crate::check::blame::Edit;
use crate::check::verdict::{Judge, Parser, Recursion, guarded};
use crate::lang::limits::{Budget, Unparsed};

const MAX_NOTICES: usize = 10;

/// A key that its object has had before, with the line indexes of both.
struct Duplicate {
    key: String,
    first: usize,
    line: usize,
}

/// A notice for each key that is repeated more often after `edit`, whose new text is valid.
pub(crate) fn duplicate_keys(
    edit: Edit,
    judge: Judge,
    budget: Budget,
) -> Result<Vec<SyntaxNotice>, Unparsed> {
    let (find, recursion): (fn(&str) -> Vec<Duplicate>, _) = match judge {
        Judge::Parser(Parser::Json(_)) => (in_json, Recursion::Bounded),
        Judge::Parser(Parser::Yaml) => (in_yaml, Recursion::Unbounded),
        _ => return Ok(Vec::new()),
    };
    let find = |text| guarded(text, recursion, budget, move |text, _| find(text));
    let mut new = find(edit.new)?;
    if new.is_empty() {
        return Ok(Vec::new());
    }
    let mut old_counts = HashMap::<String, usize>::new();
    find(edit.old)?.into_iter().for_each(|it| *old_counts.entry(it.key).or_default() += 1);
    // Those on lines that the edit did not write are the likeliest to be the old ones.
    let is_written = |line: usize| {
        let next = edit.hunks.partition_point(|hunk| hunk.new_lines.end <= line);
        edit.hunks.get(next).is_some_and(|hunk| hunk.new_lines.start <= line)
    };
    new.sort_by_key(|it| is_written(it.first) || is_written(it.line));
    new.retain(|it| {
        old_counts.get_mut(&it.key).filter(|left| **left > 0).map(|left| *left -= 1).is_none()
    });
    let notices = new.into_iter().take(MAX_NOTICES).map(|it| SyntaxNotice::DuplicateKey {
        key: excerpt(&it.key),
        first: LineNumber::of(it.first),
        line: LineNumber::of(it.line),
    });
    Ok(notices.collect())
}

fn in_json(text: &str) -> Vec<Duplicate> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut found, mut objects) = (Vec::new(), Vec::<HashMap<Cow<str>, usize>>::new());
    let (mut last, mut line, mut counted) = (None, 0, 0);
    while let Ok(Some(token)) = scanner.scan() {
        match token {
            Token::OpenBrace => objects.push(HashMap::new()),
            Token::CloseBrace => drop(objects.pop()),
            Token::String(text) => last = Some((text, scanner.token_start())),
            Token::Word(text) => last = Some((text.into(), scanner.token_start())),
            // A key of `//` is a way to write a comment.
            Token::Colon => {
                let key = last.take().filter(|(key, _)| key != "//");
                let Some(((key, at), keys)) = key.zip(objects.last_mut()) else { continue };
                line += text[counted..at].matches('\n').count();
                counted = at;
                if let Some(first) = keys.insert(key.clone(), line) {
                    found.push(Duplicate { key: key.into_owned(), first, line });
                }
            }
            Token::Comma => last = None,
            _ => {}
        }
    }
    found
}

/// A mapping that is being read.
#[derive(Default)]
struct Mapping<'t> {
    /// The line of each key, by its text and whether it is a string: `1` is not `"1"`.
    keys: HashMap<(Cow<'t, str>, bool), usize>,
    awaits_value: bool,
}

fn in_yaml(text: &str) -> Vec<Duplicate> {
    // `None` stands for a sequence.
    let (mut found, mut open) = (Vec::new(), Vec::<Option<Mapping>>::new());
    for (event, span) in saphyr_parser::Parser::new_from_str(text).map_while(Result::ok) {
        if matches!(event, Event::MappingEnd | Event::SequenceEnd) {
            open.pop();
            continue;
        }
        if let Some(Some(mapping)) = open.last_mut() {
            mapping.awaits_value ^= true;
            // `<<` merges another mapping in, and may be there several times.
            if let Event::Scalar(key, style, ..) = &event
                && mapping.awaits_value
                && key != "<<"
            {
                let is_value =
                    key.parse::<f64>().is_ok() || ["true", "false", "null"].contains(&&**key);
                let is_string = *style != ScalarStyle::Plain || !is_value;
                let line = span.start.line().saturating_sub(1);
                if let Some(first) = mapping.keys.insert((key.clone(), is_string), line) {
                    found.push(Duplicate { key: key.to_string(), first, line });
                }
            }
        }
        match event {
            Event::MappingStart(..) => open.push(Some(Mapping::default())),
            Event::SequenceStart(..) => open.push(None),
            _ => {}
        }
    }
    found
}
