use super::{lower, numbered, text};
use crate::history::align::{LINE_LIMIT, WORK_LIMIT, kept_lines};
use crate::*;

/// One line for each character.
fn lines(letters: &str) -> Text {
    text(&letters.chars().flat_map(|letter| [letter, '\n']).collect::<String>())
}

fn letters(splices: Splices) -> String {
    splices.apply().to_text().replace('\n', "")
}

fn doubt(
    old: std::ops::Range<usize>,
    near: std::ops::Range<usize>,
) -> Result<&'static str, RebaseError> {
    Err(RebaseError::Doubt { old, near })
}

#[test]
fn the_stale_rule() {
    for (base, live, ops, expected) in [
        ("abc", "xyabc", "replace 2:\n+B", Ok("xyaBc")),
        ("abc", "xxbc", "replace 2:\n+B", Ok("xxBc")),
        ("abc", "abx", "replace 2:\n+B", Ok("aBx")),
        ("abc", "ax", "delete 1", Ok("x")),
        ("abc", "xc", "delete 3", Ok("x")),
        ("abcd", "xabcd", "delete 2..3\ninsert after 3:\n+N", Ok("xaNd")),
        ("ab", "xy", "insert head:\n+H\ninsert tail:\n+T", Ok("HxyT")),
        ("ab", "axb", "insert head:\n+a\ninsert tail:\n+b", Ok("aaxbb")),
        ("ab", "abx", "replace 2:\n+b", Ok("abx")),
        ("abc", "axbxc", "replace 2:\n+B", doubt(1..2, 1..4)),
        ("abcd", "yabxcd", "delete 2..3", doubt(1..3, 2..5)),
        ("abcde", "abxde", "delete 2..4", doubt(1..4, 1..4)),
        ("abcde", "abde", "delete 2..4", doubt(1..4, 1..3)),
        ("ab", "axb", "insert after 1:\n+N", doubt(1..1, 1..2)),
        ("ab", "abx", "insert after 2:\n+N", doubt(2..2, 2..3)),
        ("fxgfxg", "fxg", "replace 2:\n+y", doubt(1..2, 0..3)),
        ("abc", "tabNc", "replace 2:\n+b\n+N", doubt(1..2, 2..4)),
        ("abc", "aNbct", "replace 2:\n+N\n+b", doubt(1..2, 1..3)),
        ("abcd", "abxd", "replace 1..2:\n+a", Ok("axd")),
        ("abcd", "axbcxd", "replace 2..3:\n+b\n+c", doubt(1..3, 1..5)),
        ("ab", "aNb", "insert after 1:\n+N", Err(RebaseError::Already)),
        ("a", "taNM", "insert tail:\n+N\n+M", Err(RebaseError::Already)),
        ("a", "NMat", "insert head:\n+N\n+M", Err(RebaseError::Already)),
    ] {
        let (base, live) = (lines(base), lines(live));
        assert_eq!(
            lower(&base, ops).rebase(&live).map(letters),
            expected.map(String::from),
            "{ops:?} onto {live:?}"
        );
    }
}

#[test]
fn lines_are_compared_without_their_terminators() {
    let (base, live) = (text("a\nb\n"), text("a\r\nb"));
    assert_eq!(
        lower(&base, "insert after 1:\n+x").rebase(&live).unwrap().apply().to_text(),
        "a\r\nx\r\nb"
    );
}

#[test]
fn adding_a_final_newline_needs_the_end_of_the_file() {
    let base = text("a\nb");
    let rebased = |live| {
        replace_content(&base, "b", "b\n", Matches::Only)
            .unwrap()
            .rebase(&text(live))
            .map(|splices| splices.apply().to_text())
    };
    assert_eq!(rebased("x\na\nb").as_deref(), Ok("x\na\nb\n"));
    assert!(rebased("a\nb\nc").is_err());
    let live = text("a\nb\nc");
    assert_eq!(
        replace_content(&base, "b", "B\n", Matches::Only)
            .unwrap()
            .rebase(&live)
            .unwrap()
            .apply()
            .to_text(),
        "a\nB\nc"
    );
}

#[test]
fn a_retry_is_known_by_its_lines_or_else_by_its_final_newline() {
    let is_made = |base: &str, old, new, live: &str| {
        let (base, live) = (text(base), text(live));
        let edit = replace_content(&base, old, new, Matches::Only).unwrap();
        edit.rebase(&live).is_err_and(|error| error == RebaseError::Already)
    };
    assert!(is_made("a\nb\n", "b", "c", "a\nc"));
    assert!(is_made("a\nb", "b", "b\n", "a\r\nb\r\n"));
    assert!(!is_made("a\nb", "b", "b\n", "a\r\nb"));
}

#[test]
fn an_edit_follows_known_edits_exactly() {
    let base = lines("aaaaaa");
    let first = lower(&base, "insert after 1:\n+H\n+I\nreplace 4..5:\n+R");
    let live = text(&first.apply().to_text());
    for (ops, expected) in [
        ("replace 1:\n+1\nreplace 3:\n+3\nreplace 6:\n+6", Ok("1HIa3R6")),
        ("insert after 1:\n+x\ninsert before 4:\n+y\ninsert after 5:\n+z", Ok("aHIxaayRza")),
        ("insert after 2:\n+H\n+I\nreplace 6:\n+R", Ok("aHIaHIaRR")),
        ("insert after 1:\n+x\n+y\nreplace 4..5:\n+z", doubt(3..5, 5..6)),
        ("delete 5..6", doubt(4..6, 5..6)),
        ("delete 1..2", doubt(0..2, 1..3)),
    ] {
        assert_eq!(
            lower(&base, ops).follow(&[first.footprint()], &live).map(letters),
            expected.map(String::from),
            "{ops:?}"
        );
    }
    assert_eq!(first.follow(&[first.footprint()], &live).unwrap_err(), RebaseError::Already);
    assert!(lower(&base, "replace 2:\n+a").follow(&[], &base).is_ok());
}

/// Every longest alignment of the two, as its pairs counted from the ends.
fn longest_alignments(a: &[u8], b: &[u8]) -> Vec<Vec<(u32, u32)>> {
    let (Some((x, a_rest)), Some((y, b_rest))) = (a.split_last(), b.split_last()) else {
        return vec![vec![]];
    };
    let mut all = [longest_alignments(a_rest, b), longest_alignments(a, b_rest)].concat();
    if x == y {
        let pair = (a_rest.len() as u32, b_rest.len() as u32);
        all.extend(
            longest_alignments(a_rest, b_rest)
                .into_iter()
                .map(|pairs| [pairs, vec![pair]].concat()),
        );
    }
    let longest = all.iter().map(Vec::len).max();
    all.retain(|pairs| Some(pairs.len()) == longest);
    all.sort();
    all.dedup();
    all
}

#[test]
fn kept_lines_are_those_of_every_longest_alignment() {
    let words = [
        "", "a", "ab", "ba", "aab", "abc", "cba", "abab", "acbc", "bbaa", "cabca", "abxba",
        "bcabac", "aaaaa", "aabbc", "cbbaa", "babcb",
    ];
    for (base, live) in words.iter().flat_map(|base| words.map(|live| (base, live))) {
        let all = longest_alignments(base.as_bytes(), live.as_bytes());
        let expected: Vec<_> = all[0]
            .iter()
            .copied()
            .filter(|pair| all.iter().all(|pairs| pairs.contains(pair)))
            .collect();
        assert_eq!(kept_lines(&lines(base), &lines(live), 1000), Some(expected), "{base} {live}");
        let distance = base.len() + live.len() - 2 * all[0].len();
        assert_eq!(lines(base).distance(&lines(live)), Some(distance), "{base} {live}");
    }
}

#[test]
fn the_comparison_has_limits() {
    assert_eq!((WORK_LIMIT, LINE_LIMIT), (33_554_432, 8_388_608));
    // Equal files take one step for each line, and one more.
    let file = text(&numbered(100));
    assert_eq!([0, 1].map(|limit| kept_lines(&file, &file, limit).is_some()), [false, true]);
    let reversed = text(&(1..=100).rev().map(|number| format!("{number}\n")).collect::<String>());
    assert_eq!(
        [9000, 11000].map(|limit| kept_lines(&file, &reversed, limit).is_some()),
        [false, true]
    );
    let (base, live) = (text("a\n"), text(&"\n".repeat(LINE_LIMIT)));
    assert_eq!(lower(&base, "delete 1").rebase(&live).unwrap_err(), RebaseError::TooDifferent);
}
