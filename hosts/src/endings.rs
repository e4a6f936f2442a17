//! Line endings, the BOM and the final newline: what a model cannot see, and hosts change.

use imara_diff::{Algorithm, Diff, InternedInput};

pub(crate) const BOM: char = '\u{feff}';

/// `text` as a model sees it: with LF for each line break, and no BOM.
pub(crate) fn flat(text: &str) -> String {
    text.strip_prefix(BOM).unwrap_or(text).replace("\r\n", "\n")
}

/// Whether two texts differ at most in their line endings, BOM and last line breaks.
pub(crate) fn are_alike(one: &str, other: &str) -> bool {
    one == other || flat(one).trim_end_matches('\n') == flat(other).trim_end_matches('\n')
}

/// `new` with the BOM and the line endings of `old`. A line that both have keeps its own ending,
/// and another takes that of the old line in its place, or else of the one above.
pub(crate) fn restored(old: &str, new: &str) -> String {
    if old.is_empty() {
        return new.to_owned();
    }
    let bom = if old.starts_with(BOM) || new.starts_with(BOM) { "\u{feff}" } else { "" };
    let (old, new) = (old.strip_prefix(BOM).unwrap_or(old), flat(new));
    let terminated = old.split_inclusive('\n').filter(|line| line.ends_with('\n'));
    let endings =
        Vec::from_iter(terminated.map(|it| if it.ends_with("\r\n") { "\r\n" } else { "\n" }));
    if endings.iter().all(|it| *it == endings[0]) {
        return bom.to_owned() + &new.replace('\n', endings.first().unwrap_or(&"\n"));
    }
    let mut input = InternedInput::default();
    input.update_before(old.lines());
    input.update_after(new.split_terminator('\n'));
    // For each new line, the old one whose ending it takes.
    let (mut sources, mut next) = (Vec::new(), 0);
    for hunk in Diff::compute(Algorithm::Myers, &input).hunks() {
        sources.extend(next..hunk.before.start);
        let last = hunk.before.end.saturating_sub(1);
        sources.extend((hunk.before.start..).take(hunk.after.len()).map(|line| line.min(last)));
        next = hunk.before.end;
    }
    let lines = new.split_inclusive('\n').zip(sources.into_iter().chain(next..));
    let pieces = lines.flat_map(|(line, source)| match line.strip_suffix('\n') {
        Some(line) => [line, endings[(source as usize).min(endings.len() - 1)]],
        None => [line, ""],
    });
    [bom].into_iter().chain(pieces).collect()
}

/// What `wanted` has that `found` lost, for two texts that [`are_alike`].
pub(crate) fn differences(found: &str, wanted: &str) -> Vec<&'static str> {
    fn body(text: &str) -> &str {
        text.trim_start_matches(BOM).trim_end_matches(['\r', '\n'])
    }
    let is_end_changed = flat(found).len() != flat(wanted).len();
    let is_bom_changed = found.starts_with(BOM) != wanted.starts_with(BOM);
    let are_endings_changed = body(found) != body(wanted)
        || !is_end_changed && found.trim_start_matches(BOM) != wanted.trim_start_matches(BOM);
    [
        (are_endings_changed, "line endings"),
        (is_bom_changed, "BOM"),
        (is_end_changed, "final newline"),
    ]
    .into_iter()
    .filter_map(|(differs, what)| differs.then_some(what))
    .collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_line_gets_back_its_own_ending() {
        for (old, new, wanted) in [
            ("", "a\r\nb\n", "a\r\nb\n"),
            ("a", "a\nb", "a\nb"),
            ("\u{feff}a\r\nb\r\n", "a\nc\nd", "\u{feff}a\r\nc\r\nd"),
            ("a\r\nb\nc\r\n", "a\r\nB\r\nc\r\n", "a\r\nB\nc\r\n"),
            ("a\nb\r\nc\nd", "0\nb\n1\nc\nd\ne\n", "0\nb\r\n1\r\nc\nd\ne\n"),
            ("a\r\nb\n", "", ""),
        ] {
            assert_eq!(super::restored(old, new), wanted, "{old:?}");
        }
    }
}
