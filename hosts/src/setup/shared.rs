//! Adding entries to a file that others write too, and taking just those out again.

use hledit_core::Revision;
use imara_diff::{Algorithm, Diff, InternedInput};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::endings::restored;
use crate::plan::{Entry, Role};
use crate::settings::{Document, at};

/// What has been added to one file. It holds none of the file's own values, which may be secrets.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Additions {
    /// Whether the file was there before.
    had_file: bool,
    /// Each entry, with the number of its keys that led somewhere before it came.
    entries: Vec<(Entry, usize)>,
    /// The hash of the text as it was left.
    written: String,
    /// The spans of characters in that text, and what each was before. The libraries keep a file's
    /// layout well, but do not give back the very bytes.
    reversal: Vec<(usize, usize, String)>,
}

impl Additions {
    /// For a file of which nothing is on record but that it may have `entries`.
    pub fn assumed(entries: &[&Entry]) -> Self {
        let entries = entries.iter().map(|&entry| (entry.clone(), 0)).collect();
        Self { had_file: true, entries, ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// The text with `wanted` in it, which is not empty. An error says what is wrong with the file.
    pub fn add(&mut self, text: Option<&str>, wanted: &[&Entry]) -> Result<String, String> {
        let (old, syntax) = (text.unwrap_or_default(), wanted[0].syntax);
        let mut document = Document::parse(old, syntax)?;
        let (before, original) = (document.value(), self.take_out(text)?);
        // The store has moved, and the sandbox need not open its old folder.
        let is_stale = |(it, _): &mut (Entry, _)| it.role == Role::Item && !wanted.contains(&&*it);
        self.entries.extract_if(.., is_stale).for_each(|it| remove(&mut document, &it));
        for entry in wanted {
            let in_the_way =
                || format!("`{}` is not of the type that its host takes", entry.keys.join("."));
            self.add_one(&mut document, entry).ok_or_else(in_the_way)?;
        }
        if document.value() == before {
            return Ok(old.to_owned());
        }
        let new = restored(old, &document.text());
        Document::parse(&new, syntax)?;
        self.had_file = original.is_some();
        self.written = Revision::of(&new).hex();
        self.reversal = reversal(&new, &original.unwrap_or_default());
        Ok(new)
    }

    fn add_one(&mut self, document: &mut Document, entry: &Entry) -> Option<()> {
        let (settings, keys) = (document.value(), &entry.keys[..]);
        let holds = |settings: &Value| match entry.position(settings) {
            Some(index) => at(settings, keys).is_some_and(|list| list[index] == entry.value),
            None => !entry.is_item() && at(settings, keys) == Some(&entry.value),
        };
        let known = self.entries.iter().position(|(it, _)| it.keys == keys);
        // A server that the user has registered, or has changed since, is theirs.
        let is_users = at(&settings, keys).is_some_and(|value| {
            entry.role == Role::Default && known.is_none_or(|it| self.entries[it].0.value != *value)
        });
        if holds(&settings) || is_users {
            return Some(());
        }
        match entry.is_item() {
            true => document.splice(keys, entry.position(&settings), Some(&entry.value))?,
            false => document.set(keys, &entry.value)?,
        }
        let depth =
            (1..=keys.len()).take_while(|&end| at(&settings, &keys[..end]).is_some()).count();
        match known {
            Some(index) => self.entries[index].0 = entry.clone(),
            None => self.entries.push((entry.clone(), depth)),
        }
        // Of a key that is there twice, the first was changed and the last counts.
        holds(&document.value()).then_some(())
    }

    /// The text without the additions; `None` for no file.
    pub fn take_out(&self, text: Option<&str>) -> Result<Option<String>, String> {
        let (Some(text), Some((first, _))) = (text, self.entries.first()) else {
            return Ok(text.map(Into::into));
        };
        let rest = match self.reversed(text) {
            Some(original) => original,
            None => {
                let mut document = Document::parse(text, first.syntax)?;
                let before = document.value();
                self.entries.iter().rev().for_each(|added| remove(&mut document, added));
                if document.value() == before {
                    text.into()
                } else {
                    restored(text, &document.text())
                }
            }
        };
        let is_blank = rest.chars().all(|it| it.is_whitespace() || "{}".contains(it));
        Ok((self.had_file || !is_blank).then_some(rest))
    }

    /// The original, if nobody has changed the file since.
    fn reversed(&self, text: &str) -> Option<String> {
        (Revision::of(text).hex() == self.written).then_some(())?;
        let (characters, mut original, mut next) = (Vec::from_iter(text.chars()), String::new(), 0);
        for (start, end, was) in &self.reversal {
            original.extend(characters.get(next..*start)?.iter().copied().chain(was.chars()));
            next = *end;
        }
        original.extend(characters.get(next..)?);
        Some(original)
    }
}

/// Removes an entry, and the lists and tables that were made for it and are now empty.
fn remove(document: &mut Document, (entry, depth): &(Entry, usize)) {
    let (settings, keys) = (document.value(), &entry.keys[..]);
    if let Some((index, rest)) = entry.shared_group(&settings) {
        document.splice(keys, Some(index), Some(&rest));
    }
    match entry.position(&settings) {
        Some(index) => _ = document.splice(keys, Some(index), None),
        None if entry.is_item() || at(&settings, keys).is_none() => return,
        None => _ = document.remove(keys),
    }
    for end in (depth + 1..=keys.len()).rev() {
        if at(&document.value(), &keys[..end])
            .is_some_and(|it| *it == json!([]) || *it == json!({}))
        {
            document.remove(&keys[..end]);
        }
    }
}

fn reversal(new: &str, original: &str) -> Vec<(usize, usize, String)> {
    let mut input = InternedInput::default();
    input.update_before(new.chars());
    input.update_after(original.chars());
    let diff = Diff::compute(Algorithm::MyersMinimal, &input);
    let spans = diff.hunks().map(|hunk| {
        let was = hunk.after.map(|index| input.interner[input.after[index as usize]]);
        (hunk.before.start as usize, hunk.before.end as usize, was.collect())
    });
    spans.collect()
}
