//! Replace-all pairs that run into each other.
//!
//! Pairs run in order, so `left` → `right` and then `right` → `left` turn `left right` into
//! `left left`. Their author may have meant that, or a swap, so the second pair is refused.

use std::collections::HashMap;

use super::document::Document;
use super::request::{Found, Quote, Request, Target, Version};
use crate::dialect::content::{ContentError, Matches};

/// The replace-all pairs that a call has run.
#[derive(Default)]
pub(super) struct Pairs<'a> {
    /// The new strings that each document has got.
    written: HashMap<usize, Vec<&'a str>>,
    /// Whether an old string is in any of its files, as the call found them.
    is_original: HashMap<&'a str, bool>,
}

impl<'a> Pairs<'a> {
    /// Notes `target` if it is such a pair. Refuses it if its old string matches both the original
    /// text and what an earlier pair wrote in its document.
    pub fn admit<V: Version>(
        &mut self,
        request: &Request<V>,
        target: &'a Target<V>,
        (index, document): (usize, &Document<V>),
    ) -> Result<(), ContentError> {
        let Some(quote @ Quote { old, new, .. }) = pair(target) else { return Ok(()) };
        let written = self.written.entry(index).or_default();
        let count = |version: &V| quote.count(version.text().body());
        // A tag names a version that the caller has seen, with all that earlier pairs wrote in it.
        let matches_written = target.tag.is_none() && !written.is_empty() && {
            let [found, current] =
                [&document.found, &document.current].map(|it| it.as_deref().map_or(0, count));
            // A match may also be new without lying inside one new string, as where lines were joined.
            current > found || (current > 0 && written.iter().any(|new| quote.count(new) > 0))
        };
        let is_original = || {
            let mut alike =
                request.targets.iter().filter(|it| pair(it).is_some_and(|it| it.old == old));
            alike.any(
                |it| matches!(&request.files[it.file].found, Found::Present(it) if count(it) > 0),
            )
        };
        if matches_written && *self.is_original.entry(old).or_insert_with(is_original) {
            return Err(ContentError::Chained);
        }
        written.extend((old != new).then_some(new));
        Ok(())
    }
}

fn pair<V>(target: &Target<V>) -> Option<Quote<'_>> {
    target.edit.quote().filter(|it| it.matches == Matches::All && !it.old.is_empty())
}
