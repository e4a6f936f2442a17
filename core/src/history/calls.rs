//! Which calls an undo takes.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use super::log::CallerId;
use super::steps::CallId;

/// How many calls one `diff`, or one undo back to a point, can cover.
pub const MAX_SPAN_CALLS: usize = 2000;

/// A call of one working tree, as far as it decides what an undo with no ID takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CallFacts {
    /// Its ID.
    pub id: CallId,
    /// Who made it.
    pub caller: Option<CallerId>,
    /// Whether it is an undo or a rollback.
    pub is_reversal: bool,
    /// Whether an undo has taken it back.
    pub is_undone: bool,
}

/// Why the calls that were asked for cannot be told.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallsFault {
    /// The record of a call that may be among them is torn or gone.
    Lost,
    /// No caller was named, and the newest call had one.
    AnotherCaller,
    /// They are more than [`MAX_SPAN_CALLS`].
    TooMany,
}

/// The calls that `caller`'s undo with no ID may take, the first choice first. A later one counts only
/// if nothing is left of those before it. A `None` among the calls is one whose record is lost.
pub fn undo_choices(
    caller: Option<CallerId>,
    newest_first: impl Iterator<Item = Option<CallFacts>>,
) -> impl Iterator<Item = Result<CallId, CallsFault>> {
    newest_first.filter_map(move |call| match call {
        None => Some(Err(CallsFault::Lost)),
        Some(call) if call.is_reversal || call.is_undone => None,
        Some(call) if call.caller == caller => Some(Ok(call.id)),
        Some(_) => caller.is_none().then_some(Err(CallsFault::AnotherCaller)),
    })
}

/// One caller's calls from `first` on, or all of them, oldest first. A `None` is one that is lost.
pub fn span(
    first: Option<CallId>,
    newest_first: impl Iterator<Item = Option<CallId>>,
) -> Result<Vec<CallId>, CallsFault> {
    let mut calls = Vec::new();
    for call in newest_first {
        if calls.len() == MAX_SPAN_CALLS {
            return Err(CallsFault::TooMany);
        }
        calls.push(call.ok_or(CallsFault::Lost)?);
        if call == first {
            break;
        }
    }
    calls.reverse();
    let is_whole = first.is_none() || calls.first() == first.as_ref();
    if is_whole { Ok(calls) } else { Err(CallsFault::Lost) }
}

/// Whether `call` is taken back: by an undo that was made, and has not been taken back itself.
///
/// `undos_of` gives the undos that were made of a call, each with its sequence number.
pub fn is_undone(call: CallId, mut undos_of: impl FnMut(CallId) -> Vec<(CallId, u64)>) -> bool {
    let (mut undos, mut order, mut waiting) = (HashMap::new(), Vec::new(), vec![(call, 0)]);
    while let Some((next, sequence)) = waiting.pop() {
        undos.entry(next).or_insert_with(|| {
            order.push((Reverse(sequence), next));
            let found = undos_of(next);
            waiting.extend(&found);
            found
        });
    }
    order.sort_by_key(|&(sequence, _)| sequence);
    let mut undone = HashSet::new();
    for (_, next) in order {
        if undos[&next].iter().any(|(undo, _)| !undone.contains(undo)) {
            undone.insert(next);
        }
    }
    undone.contains(&call)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_span_has_at_most_2000_calls() {
        let id = |number: u64| Some(CallId::new(number << 32));
        let since = |first| span(first, (0..=2000).rev().map(id)).map(|calls| calls.len());
        assert_eq!(since(id(1)), Ok(2000));
        assert_eq!(since(id(0)), Err(CallsFault::TooMany));
        assert_eq!(since(None), Err(CallsFault::TooMany));
    }
}
