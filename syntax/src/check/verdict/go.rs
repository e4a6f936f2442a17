//! Go, by the grammar of its specification. No tree is built, but what bears on names is noted.
//!
//! Where only names could tell a type from a value, both are taken, so some invalid code passes.

mod declarations;
mod parser;
mod statements;
mod tokens;

use self::parser::Parser;
pub(crate) use self::parser::{Declared, Event};
use self::tokens::tokens;
use super::fault::Fault;

/// What a text of Go must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Go {
    File,
    /// Declarations, which need no `package` line.
    Fragment,
}

/// The first error of `text`.
pub(crate) fn fault(
    text: &str,
    kind: Go,
    look: impl FnOnce(&[(usize, &str, Event)]),
) -> Option<Fault> {
    let read = |tokens| {
        let mut parser = Parser { text, tokens, next: 0, in_header: false, events: Vec::new() };
        parser.file(kind == Go::File).map(|()| look(&parser.events))
    };
    tokens(text).and_then(read).err()
}
