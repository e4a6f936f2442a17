//! Making a new text from an old one, and keeping track of where they differ.

use std::ops::Range;

use hledit_core::MAX_FILE_BYTES;

use crate::error::SyntaxError;

/// Bytes of an earlier text, and the bytes of a later one that took their place.
type Replaced = (Range<usize>, Range<usize>);

/// Where two texts differ, in file order.
#[derive(Debug, Default)]
pub(crate) struct ByteEdits(pub(crate) Vec<Replaced>);

impl ByteEdits {
    /// Where the later text's byte `at` is in the earlier; if it is new, where its change starts.
    pub(crate) fn origin(&self, at: usize) -> usize {
        match self.last_from(at) {
            Some((old, new)) if at < new.end => old.start,
            Some((old, new)) => old.end + (at - new.end),
            None => at,
        }
    }

    /// Where the earlier text's byte `at` is in the later; if it is gone, where its change starts.
    pub(crate) fn place(&self, at: usize) -> usize {
        match self.0[..self.0.partition_point(|(old, _)| old.start <= at)].last() {
            Some((old, new)) if at < old.end => new.start,
            Some((old, new)) => new.end + (at - old.end),
            None => at,
        }
    }

    /// Whether the later text's byte `at` was written by a change.
    pub(crate) fn wrote(&self, at: usize) -> bool {
        self.last_from(at).is_some_and(|(_, new)| at < new.end)
    }

    fn last_from(&self, at: usize) -> Option<&Replaced> {
        self.0[..self.0.partition_point(|(_, new)| new.start <= at)].last()
    }

    /// The edits from a first text to a third, where these lead to the second and `later` from it.
    pub(crate) fn then(&self, later: &Self) -> Self {
        // Each step is bytes of the second text, with their length in the first and in the third.
        let earlier = self.0.iter().map(|(first, second)| (second, first.len(), second.len()));
        let later = later.0.iter().map(|(second, third)| (second, second.len(), third.len()));
        let mut steps: Vec<_> = earlier.chain(later).collect();
        steps.sort_by_key(|(second, ..)| second.start);

        let mut edits: Vec<Replaced> = Vec::new();
        let mut steps = steps.into_iter().peekable();
        let mut done = 0;
        while let Some(start) = steps.peek().map(|(second, ..)| second.start) {
            let (mut end, mut counted, mut first_len, mut third_len) = (start, 0, 0, 0);
            while let Some((second, first, third)) =
                steps.next_if(|(second, ..)| second.start <= end)
            {
                end = end.max(second.end);
                counted += second.len();
                first_len += first;
                third_len += third;
            }
            let (first_done, third_done) =
                edits.last().map_or((0, 0), |(first, third)| (first.end, third.end));
            let place = |from: usize, len: usize| {
                from + (start - done)..from + (end - done) + len - counted
            };
            edits.push((place(first_done, first_len), place(third_done, third_len)));
            done = end;
        }
        Self(edits)
    }
}

/// A new text being made from `source`, from the top down.
pub(crate) struct Output<'s> {
    pub(crate) source: &'s str,
    text: String,
    edits: Vec<Replaced>,
    /// Where the last bytes that were kept end, in `source` and in `text`.
    done: usize,
    written: usize,
}

impl<'s> Output<'s> {
    pub(crate) fn new(source: &'s str) -> Self {
        Self { source, text: String::new(), edits: Vec::new(), done: 0, written: 0 }
    }

    /// The new text, and where it differs from the source.
    pub(crate) fn finish(mut self) -> Result<(String, ByteEdits), SyntaxError> {
        self.keep_up_to(self.source.len())?;
        Ok((self.text, ByteEdits(self.edits)))
    }

    /// Copies `bytes` of the source. What was pushed since the last copy replaces what is skipped.
    pub(crate) fn keep(&mut self, bytes: Range<usize>) -> Result<(), SyntaxError> {
        let (old, new) = (self.done..bytes.start, self.written..self.text.len());
        if self.source[old.clone()] != self.text[new.clone()] {
            self.edits.push((old, new));
        }
        self.push(&self.source[bytes.clone()])?;
        (self.done, self.written) = (bytes.end, self.text.len());
        Ok(())
    }

    pub(crate) fn push(&mut self, text: &str) -> Result<(), SyntaxError> {
        if self.text.len() + text.len() > MAX_FILE_BYTES {
            return Err(SyntaxError::LargeResult);
        }
        self.text.push_str(text);
        Ok(())
    }

    /// Takes back the spaces that were pushed last.
    pub(crate) fn drop_spaces(&mut self) {
        self.text.truncate(self.text.trim_end_matches(' ').len().max(self.written));
    }

    /// Takes back the white space that was pushed last, and with `comma` a comma before it.
    pub(crate) fn drop_separator(&mut self, comma: bool) {
        let pushed = self.text[self.written..].trim_end();
        let kept = pushed.strip_suffix(',').filter(|_| comma).unwrap_or(pushed);
        self.text.truncate(self.written + kept.len());
    }

    /// Copies the source from where the last copy ended, up to the byte `end`.
    pub(crate) fn keep_up_to(&mut self, end: usize) -> Result<(), SyntaxError> {
        self.keep(self.done..end)
    }

    /// Where the last copy ended in the source.
    pub(crate) fn done(&self) -> usize {
        self.done
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    pub(crate) fn len(&self) -> usize {
        self.text.len()
    }
}
