//! An edit by old and new strings: what we make of it, and whether the host would do the same.

use hledit_core::{ContentError, Matches, Text, View, replace_content};

use super::denial::Fault;
use super::note::{Expected, plain, squeezed};
use crate::call::{Habits, Replace};
use crate::endings::{flat, restored};

/// A fault comes with the index of its pair.
pub(super) fn plan(text: &str, edit: &Replace, habits: Habits) -> Result<Expected, (usize, Fault)> {
    let Ok(parsed) = Text::new(text) else { return Ok(Expected::Unknown) };
    let (view, mut spans, mut is_loose) = (View::new(&parsed), Vec::new(), false);
    let (shown, matches) = (view.as_str(), if edit.all { Matches::All } else { Matches::Only });
    for (index, (old, new)) in edit.pairs.iter().enumerate() {
        let (mut old, new) = (old.replace("\r\n", "\n"), new.replace("\r\n", "\n"));
        match replace_content(&parsed, &old, &new, matches) {
            Ok(_) | Err(ContentError::Span(_)) => {}
            Err(ContentError::Ambiguous(_)) => return Err((index, Fault::Unplaced)),
            Err(ContentError::NoMatch(_) | ContentError::InNotebook(_)) => {
                if habits.guesses && !is_all_but_exact(shown, &old) {
                    return Err((index, Fault::Unplaced));
                }
                is_loose = true;
            }
            Err(_) => return Ok(Expected::Unknown),
        }
        let has_pattern = ["$$", "$&", "$`", "$'"].iter().any(|it| new.contains(it));
        if habits.expands_dollars && edit.all && has_pattern {
            return Err((
                index,
                Fault::Elsewhere("this tool would take `$` in the new text for a pattern"),
            ));
        }
        let with_break = format!("{old}\n");
        if habits.deletes_next_break
            && new.is_empty()
            && !old.ends_with('\n')
            && shown.contains(&with_break)
        {
            // That is what was meant if whole lines go, and otherwise joins two.
            let is_whole = |(at, _): (usize, _)| {
                (at == 0 || shown[..at].ends_with('\n')) && shown[at..].starts_with(&with_break)
            };
            if !shown.match_indices(&old).all(is_whole) {
                return Err((
                    index,
                    Fault::Elsewhere(
                        "this tool would also delete the line break after the old text",
                    ),
                ));
            }
            old = with_break;
        }
        spans.extend(shown.match_indices(&old).map(|(at, _)| (at..at + old.len(), new.clone())));
    }
    if is_loose {
        let replace = |text: String, (old, new): &(String, String)| text.replace(&tidied(old), new);
        let can_grow = edit.pairs.iter().any(|(old, _)| squeezed(old).is_empty());
        let result = || Expected::loosely(&edit.pairs.iter().fold(tidied(text), replace));
        return Ok(if can_grow { Expected::Unknown } else { result() });
    }
    spans.sort_by_key(|(span, _)| span.start);
    if spans.windows(2).any(|pair| pair[0].0.end > pair[1].0.start) {
        return Ok(Expected::Unknown);
    }
    Ok(Expected::Text(match view.splices(spans.iter().cloned()) {
        Ok(splices) => splices.minimal().apply().to_text(),
        // The edit itself takes the final newline away.
        Err(_) => {
            let (mut new, mut next) = (String::new(), 0);
            for (span, replacement) in &spans {
                new.extend([&shown[next..span.start], replacement]);
                next = span.end;
            }
            restored(text, &(new + &shown[next..]))
        }
    }))
}

/// `text` without white space at the ends of its lines, and with plain quotes and dashes.
fn tidied(text: &str) -> String {
    let lines = flat(text)
        .split('\n')
        .map(|it| it.trim_end().chars().map(plain).collect())
        .collect::<Vec<String>>();
    lines.join("\n")
}

/// Whether `old` is there once it is [`tidied`], and nothing else is like it but for white space.
fn is_all_but_exact(text: &str, old: &str) -> bool {
    tidied(text).contains(&tidied(old)) && squeezed(text).matches(&squeezed(old)).count() == 1
}
