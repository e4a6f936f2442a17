//! Patterns of the model's subset of RE2, and lines to try them on.

use super::Choices;
use crate::model::pattern::{FOLDING, Item, Node};

impl Choices<'_> {
    fn character(&mut self) -> char {
        // A few characters come up often, so that patterns match.
        let groups = if self.one_in(2) { FOLDING } else { &FOLDING[..3] };
        let group: Vec<char> = self.pick(groups).chars().collect();
        self.pick(&group)
    }

    fn item(&mut self) -> Item {
        let (a, b) = (self.character(), self.character());
        match self.up_to(2) {
            0 => Item::Range(a, a),
            1 => Item::Range(a.min(b), a.max(b)),
            _ => Item::Escape(self.pick(&['d', 'w', 's', 'D', 'W', 'S'])),
        }
    }

    /// A pattern whose groups nest at most `depth` deep.
    pub fn pattern(&mut self, depth: usize) -> Node {
        let part = |it: &mut Self| it.pattern(depth - 1);
        match self.up_to(if depth == 0 { 5 } else { 13 }) {
            0 | 1 => Node::Literal(self.character()),
            2 => self.pick(&[Node::Any, Node::Any, Node::Literal('\n')]),
            3 | 4 => Node::Class(self.one_in(3), self.several(1, 3, Self::item)),
            5 => Node::Assert(self.pick(&["^", "$", r"\A", r"\z", r"\b", r"\B"])),
            6..=8 => Node::Sequence(self.several(0, 4, part)),
            9 | 10 => Node::Either(Box::new([part(self), part(self)])),
            11 | 12 => {
                let least = self.up_to(2);
                let most = self.one_in(2).then(|| least + self.up_to(2));
                Node::Repeat(Box::new(part(self)), least, most)
            }
            _ => Node::Folded(self.one_in(2), Box::new(part(self))),
        }
    }

    /// Lines of the characters whose folding the model knows.
    pub fn block(&mut self) -> String {
        let line = |it: &mut Self| String::from_iter(it.several(0, 5, Self::character));
        let lines = self.several(1, 10, |it| line(it) + it.pick(&["\n", "\r\n"]));
        lines.concat() + &line(self)
    }
}
