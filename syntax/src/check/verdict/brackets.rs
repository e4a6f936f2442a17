//! Whether the brackets, quotes and preprocessor conditionals of a text balance.

use super::fault::{Fault, in_every_mode};
use super::lexicon::Lexicon;
use super::tokens::{Kind, Token, tokens};
use crate::lang::lines::indent_of;

/// Which branch of each `#if` is read. Two branches may each open what one bracket closes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Branch {
    First,
    Last,
}

/// The first thing in `text` that is left open, or closed without being open.
pub(crate) fn fault(text: &str, lexicon: &Lexicon) -> Option<Fault> {
    let tokens = tokens(text, lexicon);
    in_every_mode([Branch::First, Branch::Last], |branch| {
        in_branch(&tokens, branch).map_or_else(Some, |tokens| unmatched(text, &tokens))
    })
}

fn never_closed(token: Token) -> Fault {
    Fault::new(token.at, format_args!("`{}` is never closed", token.text))
}

fn unexpected(token: Token) -> Fault {
    Fault::new(token.at, format_args!("unexpected `{}`", token.text))
}

/// The tokens that are left when the preprocessor takes `branch` of each conditional.
fn in_branch<'t>(tokens: &[Token<'t>], branch: Branch) -> Result<Vec<Token<'t>>, Fault> {
    let mut kept = Vec::new();
    // Each open conditional, how many tokens were kept above it, and how many will stay at its end.
    let mut open: Vec<(Token, usize, Option<usize>)> = Vec::new();
    for &token in tokens {
        match token.kind {
            Kind::If | Kind::IfNever => open.push((token, kept.len(), None)),
            Kind::Else => {
                let (start, above, stay) = open.last_mut().ok_or_else(|| unexpected(token))?;
                if branch == Branch::Last || start.kind == Kind::IfNever {
                    kept.truncate(*above);
                    start.kind = Kind::If;
                } else {
                    stay.get_or_insert(kept.len());
                }
            }
            Kind::EndIf => {
                let (start, above, stay) = open.pop().ok_or_else(|| unexpected(token))?;
                kept.truncate(if start.kind == Kind::IfNever {
                    above
                } else {
                    stay.unwrap_or(kept.len())
                });
            }
            _ => kept.push(token),
        }
    }
    open.pop().map_or(Ok(kept), |(start, ..)| Err(never_closed(start)))
}

fn unmatched(text: &str, tokens: &[Token]) -> Option<Fault> {
    let (mut open, mut pairs) = (Vec::new(), Vec::new());
    for &token in tokens {
        match token.kind {
            Kind::Open => open.push(token),
            Kind::Close => match open.pop() {
                Some(opener) if closes(opener.text, token.text) => pairs.push((opener, token)),
                Some(opener) if open.last().is_some_and(|outer| closes(outer.text, token.text)) => {
                    return Some(never_closed(opener));
                }
                _ => return Some(unexpected(token)),
            },
            _ => return Some(never_closed(token)),
        }
    }
    // A block that lost its end takes that of the block around it, which stands further left.
    let last = open.pop()?;
    let robber = pairs.into_iter().find(|(opener, closer)| {
        let margin = text[..closer.at].trim_end_matches([' ', '\t']);
        let is_outdented = || {
            let line = text[..opener.at].rfind('\n').map_or(0, |newline| newline + 1);
            closer.at - margin.len() < indent_of(&text[line..]).len()
        };
        opener.at > last.at && opener.text != "(" && margin.ends_with('\n') && is_outdented()
    });
    Some(never_closed(robber.map_or(last, |(opener, _)| opener)))
}

fn closes(opener: &str, closer: &str) -> bool {
    match opener {
        "(" => closer == ")",
        "[" => closer == "]",
        "{" => closer == "}",
        _ => closer.len() > 1,
    }
}
