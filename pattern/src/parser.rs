//! Builds the tree from the tokens.
//!
//! Open groups wait on the heap, because RE2 sets no limit on nested `(?:…)`.

use std::mem;

use crate::case::Case;
use crate::error::{PatternError, fragment};
use crate::flags::Flags;
use crate::scanner::{Scanner, Token};
use crate::tree::{Label, MAX_COPIES, MAX_HEIGHT, Node};

/// An open group, or the pattern as a whole.
struct Group<'a> {
    /// The pattern from this group's `(` on.
    source: &'a str,
    /// Only a group that captures has one.
    label: Option<Label>,
    flags: Flags,
    branches: Vec<Node>,
    /// The branch being read.
    parts: Vec<Node>,
}

impl<'a> Group<'a> {
    fn new(source: &'a str, label: Option<Label>, flags: Flags) -> Self {
        Self { source, label, flags, branches: Vec::new(), parts: Vec::new() }
    }

    fn end_branch(&mut self) {
        self.branches.push(Node::sequence(mem::take(&mut self.parts)));
    }

    fn close(mut self) -> Result<Node, PatternError> {
        self.end_branch();
        let body = Node::alternation(self.branches);
        within_height(match self.label {
            Some(label) => body.captured(label),
            None => body,
        })
    }
}

pub(crate) fn parse(source: &str, case: Case) -> Result<Node, PatternError> {
    let mut scanner = Scanner::new(source);
    let mut group = Group::new(source, None, Flags::new(case));
    let mut outer = Vec::new();
    let (mut after_repeat, mut number) = (false, 0);
    loop {
        let start = scanner.rest();
        let Some(token) = scanner.token(group.flags)? else {
            break;
        };
        let is_repeat = matches!(token, Token::Repeat(_));
        match token {
            Token::Leaf(kind) => group.parts.push(Node::leaf(kind)),
            Token::Quoted(text) => group.parts.extend(Node::literals(text, group.flags.case)),
            Token::Repeat(count) => {
                let Some(operand) = group.parts.pop().filter(|_| !after_repeat) else {
                    return Err(PatternError::NothingToRepeat(scanner.since(start)));
                };
                let node = operand.repeated(count);
                if node.copies > MAX_COPIES || count.max.is_some_and(|max| max < count.min) {
                    return Err(PatternError::InvalidCount(scanner.since(start)));
                }
                group.parts.push(within_height(node)?);
            }
            Token::OpenCapture(name) => {
                number += 1;
                let label = Label { number, name: name.map(Into::into) };
                let inner = Group::new(start, Some(label), group.flags);
                outer.push(mem::replace(&mut group, inner));
            }
            Token::OpenGroup(flags) => {
                outer.push(mem::replace(&mut group, Group::new(start, None, flags)));
            }
            Token::Flags(flags) => group.flags = flags,
            Token::Bar => group.end_branch(),
            Token::Close => {
                let Some(parent) = outer.pop() else {
                    return Err(PatternError::UnopenedGroup(fragment(start)));
                };
                let node = mem::replace(&mut group, parent).close()?;
                group.parts.push(node);
            }
        }
        after_repeat = is_repeat;
    }
    if !outer.is_empty() {
        return Err(PatternError::UnclosedGroup(fragment(group.source)));
    }
    group.close()
}

fn within_height(node: Node) -> Result<Node, PatternError> {
    if node.height > MAX_HEIGHT {
        return Err(PatternError::TooDeep);
    }
    Ok(node)
}
