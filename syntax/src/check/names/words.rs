//! Finding whole words, which tells what is worth parsing.

use aho_corasick::{AhoCorasick, MatchKind};

pub(super) struct Words(Option<AhoCorasick>);

impl Words {
    pub fn new<W: AsRef<[u8]>>(words: impl IntoIterator<Item = W>) -> Self {
        let words = Vec::from_iter(words.into_iter().filter(|word| !word.as_ref().is_empty()));
        let build = || AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&words);
        Self((!words.is_empty()).then(build).and_then(Result::ok))
    }

    /// Where one of the words stands in `text`, other than as a part of a longer word.
    pub fn places<'a>(&'a self, text: &'a [u8]) -> impl Iterator<Item = usize> {
        let is_letter = |at: usize| text.get(at).is_some_and(|&byte| is_word_byte(byte));
        let is_edge = move |at: usize| at == 0 || !is_letter(at - 1) || !is_letter(at);
        let found = self.0.iter().flat_map(move |words| words.find_iter(text));
        found.filter(move |it| is_edge(it.start()) && is_edge(it.end())).map(|it| it.start())
    }

    pub fn occur_in(&self, text: &[u8]) -> bool {
        self.places(text).next().is_some()
    }
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}
