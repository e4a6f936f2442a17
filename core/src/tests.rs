//! Worked examples of each rule. The `laws` crate checks the same code against a naive model.

mod batch;
mod content;
mod drift;
mod hunks;
mod ops;
mod page;
mod plan;
mod rewrite;
mod sandbox;
mod text;

use std::ops::Range;

use crate::dialect::ops::{Blocks, Clipboard};
use crate::{LineNumber, LowerError, Ops, Rows, Splices, Text};

fn text(raw: &str) -> Text {
    Text::new(raw).unwrap()
}

fn line(number: u64) -> LineNumber {
    LineNumber::new(number).unwrap()
}

/// A language in which every block has two lines.
struct Pairs;

impl Blocks for Pairs {
    type Error = LowerError;

    fn block(&mut self, line: LineNumber) -> Result<Range<usize>, LowerError> {
        Ok(line.index()..line.index() + 2)
    }

    fn replacement(
        &mut self,
        line: LineNumber,
        rows: &Rows,
    ) -> Result<(Range<usize>, Rows), LowerError> {
        Ok((self.block(line)?, rows.clone()))
    }

    fn string_lines(&mut self) -> &[Range<usize>] {
        &[]
    }
}

fn try_lower<'t>(text: &'t Text, ops: &str) -> Result<Splices<'t>, LowerError> {
    Ok(Ops::parse(ops).unwrap().lower(text, &mut Pairs, &mut Clipboard::default())?.0)
}

fn lower<'t>(text: &'t Text, ops: &str) -> Splices<'t> {
    try_lower(text, ops).unwrap()
}

fn edited(raw: &str, ops: &str) -> String {
    lower(&text(raw), ops).apply().to_text()
}

/// The lines `1` to `count`.
fn numbered(count: usize) -> String {
    (1..=count).map(|number| format!("{number}\n")).collect()
}
