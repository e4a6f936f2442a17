//! Carrying an edit through another writer's step.

use std::ops::Range;

use super::sandbox::{target, version};
use super::{numbered, text};
use crate::history::align::{LINE_LIMIT, WORK_LIMIT, kept_lines};
use crate::plan::{Conflict, Edit, Fault, File, Obstacle, Request, Staleness, Utf8, Version, plan};
use crate::{Matches, Ops, Text};

/// One line for each character.
fn lines(letters: &str) -> Text {
    text(&letters.chars().flat_map(|letter| [letter, '\n']).collect::<String>())
}

/// What an edit of `base` makes of `live`.
fn carried(base: &str, live: &str, edit: Edit<Utf8>) -> Result<String, Conflict> {
    let files = [File::new("f", version(live)).with_snapshot(version(base))];
    let plan = plan(&Request::new(&files, &[target(0, Some(base), edit)]));
    match plan.refusal.map(|refusal| refusal.fault) {
        Some(Fault::Stale(_, Staleness::Conflict(conflict))) => Err(conflict),
        Some(fault) => panic!("{fault:?}"),
        None => {
            let new = plan.changes.first().and_then(|change| change.new.as_ref());
            Ok(new.map_or(live, |new| new.text().as_str()).to_owned())
        }
    }
}

fn ops(source: &str) -> Edit<Utf8> {
    Edit::Ops(Ops::parse(source))
}

fn string(old: &str, new: &str) -> Edit<Utf8> {
    Edit::Content { old: old.into(), new: new.into(), matches: Matches::Only }
}

fn doubt(written: Range<usize>, near: Range<usize>) -> Result<&'static str, Conflict> {
    Err(Conflict { obstacle: Obstacle::Doubt, written, near })
}

fn already(gap: usize) -> Result<&'static str, Conflict> {
    Err(Conflict { obstacle: Obstacle::Already, written: gap..gap, near: gap..gap })
}

#[test]
fn the_stale_rule() {
    for (base, live, source, expected) in [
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
        ("ab", "aNb", "insert after 1:\n+N", already(1)),
        ("a", "taNM", "insert tail:\n+N\n+M", already(1)),
        ("a", "NMat", "insert head:\n+N\n+M", already(0)),
    ] {
        let result = carried(lines(base).as_str(), lines(live).as_str(), ops(source));
        let result = result.map(|text| text.replace('\n', ""));
        let place = |conflict: Conflict| match conflict.obstacle {
            Obstacle::Already => Conflict { near: conflict.written.clone(), ..conflict },
            _ => conflict,
        };
        assert_eq!(result.map_err(place), expected.map(String::from), "{source:?} onto {live:?}");
    }
}

#[test]
fn lines_are_compared_without_their_terminators() {
    assert_eq!(carried("a\nb\n", "a\r\nb", ops("insert after 1:\n+x")).unwrap(), "a\r\nx\r\nb");
}

#[test]
fn adding_a_final_newline_needs_the_end_of_the_file() {
    assert_eq!(carried("a\nb", "x\na\nb", string("b", "b\n")).unwrap(), "x\na\nb\n");
    assert!(carried("a\nb", "a\nb\nc", string("b", "b\n")).is_err());
    assert_eq!(carried("a\nb", "a\nb\nc", string("b", "B\n")).unwrap(), "a\nB\nc");
}

#[test]
fn a_retry_is_known_by_its_lines_or_else_by_its_final_newline() {
    let is_made = |base, old, new, live| {
        carried(base, live, string(old, new)).is_err_and(|it| it.obstacle == Obstacle::Already)
    };
    assert!(is_made("a\nb\n", "b", "c", "a\nc"));
    assert!(is_made("a\nb", "b", "b\n", "a\r\nb\r\n"));
    assert!(!is_made("a\nb", "b", "b\n", "a\r\nb"));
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
    let conflict = carried("a\n", &"\n".repeat(LINE_LIMIT), ops("delete 1")).unwrap_err();
    assert_eq!(conflict.obstacle, Obstacle::TooDifferent);
}
