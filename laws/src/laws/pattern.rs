//! The laws of patterns. A block is whole lines, as they stand in a file below its BOM.

use hledit_core::{Case, Pattern, PatternSyntax};

use super::Input;
use crate::model::pattern::Node;

fn compile(source: &str, syntax: PatternSyntax, fold: bool) -> Option<Pattern> {
    let pattern =
        Pattern::new(source, syntax, if fold { Case::Insensitive } else { Case::Sensitive });
    pattern.inspect_err(|error| assert!(error.to_string().len() < 512, "{error}")).ok()
}

fn finds(pattern: &Pattern, block: &str, matches: impl Fn(&str) -> bool) {
    let expected =
        block.lines().enumerate().filter(|(_, line)| matches(line)).map(|(index, _)| index);
    assert_eq!(pattern.matching_lines(block).collect::<Vec<_>>(), expected.collect::<Vec<_>>());
}

/// A search of a block finds what a search of each line by itself does. Any source may be given.
pub fn line_by_line(source: &str, fold: bool, block: &str) {
    let _input = Input((source, fold, block));
    let Some(pattern) = compile(source, PatternSyntax::Re2, fold) else { return };
    finds(&pattern, block, |line| pattern.matching_lines(&format!("{line}\r\n")).eq([0]));
}

/// Plain text finds the lines that contain it, as a literal and as an escaped pattern.
pub fn literal(needle: &str, block: &str) {
    let _input = Input((needle, block));
    let escaped: String = needle.chars().map(|c| format!("\\x{{{:X}}}", u32::from(c))).collect();
    for (source, syntax) in [(needle, PatternSyntax::Literal), (&escaped, PatternSyntax::Re2)] {
        match compile(source, syntax, false) {
            Some(pattern) => {
                finds(&pattern, block, |line| line.contains(needle));
                assert!(!pattern.is_broad());
            }
            None => assert!(source.is_empty() || source.len() > 64 << 10),
        }
    }
}

/// `model`, for a block made of the characters of [`FOLDING`](crate::model::pattern::FOLDING).
pub fn model(tree: &Node, fold: bool, block: &str) {
    let source = format!("(?:{tree})");
    let _input = Input((&source, fold, block));
    let pattern = compile(&source, PatternSyntax::Re2, fold).expect("the pattern is RE2");
    finds(&pattern, block, |line| tree.matches(line, fold));
}
