//! The language of the model's files: a block is a line, and the indented ones below it.

use std::ops::Range;

use hledit_core::{
    LineNumber, PlainText, Repair, Review, Splices, Structure, Syntax, SyntaxRefusal, Text,
};

pub struct Indented;

struct Parsed<'t>(&'t Text);

impl Syntax for Indented {
    fn parse<'t>(&self, text: &'t Text) -> Result<Box<dyn Structure + 't>, SyntaxRefusal> {
        Ok(Box::new(Parsed(text)))
    }

    fn review<'t>(&self, splices: Splices<'t>, repair: Repair) -> Review<'t> {
        PlainText.review(splices, repair)
    }
}

impl Structure for Parsed<'_> {
    fn block(&self, line: LineNumber) -> Result<Range<usize>, SyntaxRefusal> {
        let below = self.0.lines(line.index() + 1..self.0.line_count());
        let indented = below.take_while(|line| line.starts_with(' ')).count();
        Ok(line.index()..line.index() + 1 + indented)
    }

    fn string_lines(&self) -> Vec<Range<usize>> {
        Vec::new()
    }
}
