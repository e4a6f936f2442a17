//! The names in a tree that are close to one that it does not define.

use std::collections::HashSet;

use crate::call::Call;
use crate::diagnostic::Error;
use crate::files::walk::{Found, Walk, parallel};
use crate::rows::take_room;
use crate::syntax::{Outline, closest_names, may_define, search_word};

/// The suggestions come from this many files and bytes: those that have the most similar words.
const MAX_FILES: usize = 24;
const MAX_BYTES: usize = 1 << 20;

/// A word that is less like the name than this, from 0 to 1, does not count.
const LEAST_SIMILARITY: f64 = 0.8;

/// How many of a file's similar words are tried as the name of a definition.
const TRIED_WORDS: usize = 5;

pub(super) fn near_names(call: &Call, walk: &Walk, name: &str) -> Result<Vec<String>, Error> {
    let word = search_word(name).to_lowercase();
    let rate = |found: &Found| {
        let version = Outline::covers(&found.path).then(|| call.load(found)).transpose()?;
        Ok(version.map(|it| (similarity(found, it.text.as_str(), &word), it.text.as_str().len())))
    };
    let mut files = walk.run(rate)?.kept;
    if files.len() > MAX_FILES {
        files.retain(|(_, (similarity, _))| *similarity > 0.0);
    }
    files.sort_by(|(_, (a, _)), (_, (b, _))| b.total_cmp(a));
    let mut room = MAX_BYTES;
    files.retain(|(_, (_, bytes))| take_room(&mut room, *bytes));
    files.truncate(MAX_FILES);
    let names = parallel::map(&files, |(found, _)| {
        Some(Outline::new(&found.path, &call.load(found).ok()?.text, None).ok()?.names())
    });
    Ok(closest_names(name, names.into_iter().flatten().flatten().collect()))
}

/// How like `word` the most similar word of `text` is. One that the file only uses counts half.
fn similarity(found: &Found, text: &str, word: &str) -> f64 {
    // A slip seldom changes both ends of a word, so this cheap test spares most words the full comparison.
    let same = |a: Option<u8>, b: Option<u8>| a.map(|it| it.to_ascii_lowercase()) == b;
    let may_be_like = |other: &&str| {
        other.len().abs_diff(word.len()) <= word.len() / 2 + 2
            && (same(other.bytes().next(), word.bytes().next())
                || same(other.bytes().next_back(), word.bytes().next_back()))
    };
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let words: HashSet<_> = words.filter(|it| it.len() <= 200).filter(may_be_like).collect();
    let rated = words.into_iter().map(|it| (strsim::jaro_winkler(&it.to_lowercase(), word), it));
    let mut rated = Vec::from_iter(rated.filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY));
    rated.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    let defined = rated.iter().take(TRIED_WORDS).find(|(_, it)| may_define(&found.path, text, it));
    defined.map(|it| it.0).or(rated.first().map(|it| it.0 / 2.0)).unwrap_or(0.0)
}
