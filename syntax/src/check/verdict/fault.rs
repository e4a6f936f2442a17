//! A verdict, and the error that it may rest on.

use hledit_core::excerpt;

/// What is known of one text.
#[derive(Debug)]
pub(crate) enum Verdict {
    /// A real parser accepts it.
    Valid,
    /// All that opens in it is closed, and no more is known.
    Balanced,
    /// It is a template, or a dialect that nothing here reads.
    Foreign,
    Invalid(Fault),
}

/// The first error in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fault {
    /// The byte at which the parser noticed it.
    pub(crate) at: usize,
    /// The parser's words, on one line.
    pub(crate) message: String,
    /// Whether the text parses, and it is the compiler that refuses it.
    pub(crate) parses: bool,
}

impl Fault {
    pub(crate) fn new(at: usize, message: impl ToString) -> Self {
        let message = excerpt(message.to_string().lines().next().unwrap_or_default());
        Self { at, message, parses: false }
    }

    /// The index of its line in `text`; the last, if it is at the very end.
    pub(crate) fn line(&self, text: &str) -> usize {
        let above = &text.as_bytes()[..self.at.min(text.len().saturating_sub(1))];
        above.iter().filter(|&&byte| byte == b'\n').count()
    }
}

/// Nothing if the text is valid in one of `modes`; else the fault of the mode that read furthest.
pub(crate) fn in_every_mode<M>(
    modes: impl IntoIterator<Item = M>,
    mut read: impl FnMut(M) -> Option<Fault>,
) -> Option<Fault> {
    let mut furthest: Option<Fault> = None;
    for mode in modes {
        let fault = read(mode)?;
        furthest = furthest.filter(|held| held.at >= fault.at).or(Some(fault));
    }
    furthest
}
