//! Running a parser so that no text can overflow its stack, hang the call or panic through it.

use std::any::Any;
use std::cell::RefCell;
use std::sync::mpsc::{RecvTimeoutError, sync_channel};
use std::thread;

use crate::lang::limits::{Budget, Unparsed};

/// Brackets may be nested this deep in a text for a recursive parser.
const MAX_NESTING: usize = 2000;

/// How long a chain like `a<b<c<…` or `a ? (b) : c => d ? …` may be. A parser tries two readings of
/// each link, so its time and memory grow with the square of the length.
const MAX_CHAIN: usize = 200;

/// The byte that marks each link of a chain, and the bytes that end the chain.
const CHAINS: [(u8, [u8; 3]); 2] = [(b'<', *b">;)"), (b'?', *b"};,")];

/// The limits are checked this often. A count in so many bytes fits a `u8`.
const CHUNK_BYTES: usize = 128;

/// The stack for any text, and at most what one bracket and one other token add to it. Frames are
/// several times larger without optimisation.
const BASE_STACK: usize = 2 << 20;
const BRACKET_STACK: usize = if cfg!(debug_assertions) { 16 << 10 } else { 4 << 10 };
const TOKEN_STACK: usize = if cfg!(debug_assertions) { 4 << 10 } else { 1 << 10 };

/// How a parser's stack grows with its text.
#[derive(Clone, Copy)]
pub(crate) enum Recursion {
    /// It has a limit of its own, or does not recurse.
    Bounded,
    /// With the depth of the syntax tree.
    Unbounded,
}

/// Syntax trees to be freed once the answer is sent, since that takes a fifth of the time.
pub(crate) type SpentTrees = RefCell<Vec<Box<dyn Any>>>;

/// What `parse` makes of a copy of `text`, on a thread of its own.
///
/// Counting brackets cannot bound the depth of a tree: `!!!…` has none, and a closer may be in a
/// string. So the stack has room for every token to open a level. That is address space; only
/// what the parser reaches becomes memory. A thread that outlasts `budget` is left to finish.
pub(crate) fn guarded<T: Send + 'static>(
    text: &str,
    recursion: Recursion,
    budget: Budget,
    parse: impl FnOnce(&str, &SpentTrees) -> T + Send + 'static,
) -> Result<T, Unparsed> {
    let stack = match recursion {
        Recursion::Bounded => BASE_STACK,
        Recursion::Unbounded => stack_for(text)?,
    };
    let (text, (sender, receiver)) = (text.to_owned(), sync_channel(1));
    thread::Builder::new()
        .stack_size(stack)
        .spawn(move || {
            let trees = SpentTrees::default();
            _ = sender.send(parse(&text, &trees));
        })
        .map_err(|_| Unparsed::Failed)?;
    receiver.recv_timeout(budget.time_left()).map_err(|error| match error {
        RecvTimeoutError::Timeout => Unparsed::Slow,
        RecvTimeoutError::Disconnected => Unparsed::Failed,
    })
}

/// Counts a chunk at a time and without branches, so that the compiler can use vector instructions.
fn stack_for(text: &str) -> Result<usize, Unparsed> {
    let (mut stack, mut depth, mut chains) = (BASE_STACK, 0_usize, [0; CHAINS.len()]);
    for chunk in text.as_bytes().chunks(CHUNK_BYTES) {
        let openers = count(chunk, |byte| is_any(byte, *b"([{"));
        let closers = count(chunk, |byte| is_any(byte, *b")]}"));
        let angles = count(chunk, |byte| byte == b'<');
        depth = (depth + openers).saturating_sub(closers);
        for (length, (link, ends)) in chains.iter_mut().zip(CHAINS) {
            let goes_on = count(chunk, |byte| is_any(byte, ends) | (byte == b'"')) == 0;
            *length = if goes_on { *length + count(chunk, |byte| byte == link) } else { 0 };
        }
        if depth > MAX_NESTING || chains.iter().any(|&length| length > MAX_CHAIN) {
            return Err(Unparsed::Deep);
        }
        let starts = chunk.iter().zip(&chunk[1..]).map(|(&a, &b)| u8::from(starts_token(a, b)));
        let tokens = 1 + usize::from(starts.sum::<u8>());
        stack = stack.saturating_add((openers + angles) * BRACKET_STACK + tokens * TOKEN_STACK);
    }
    Ok(stack)
}

fn count(chunk: &[u8], is_counted: impl Fn(u8) -> bool) -> usize {
    chunk.iter().map(|&byte| u8::from(is_counted(byte))).sum::<u8>().into()
}

fn is_any(byte: u8, [a, b, c]: [u8; 3]) -> bool {
    (byte == a) | (byte == b) | (byte == c)
}

/// Whether a token that can open a level may start at `byte`. One may at each character outside
/// ASCII, since that may be a space.
fn starts_token(before: u8, byte: u8) -> bool {
    let is_letter = |byte: u8| ((byte | 0x20).wrapping_sub(b'a') < 26) | (byte == b'_');
    let goes_on = is_letter(before) & is_letter(byte);
    let is_inert =
        (byte <= b' ') | (byte & 0xc0 == 0x80) | is_any(byte, *b")]}") | is_any(byte, *b",;\"");
    !(goes_on | is_inert | (byte.wrapping_sub(b'0') < 10))
}
