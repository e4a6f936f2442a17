use std::ops::Range;

use super::{edited, lower, numbered, text};
use crate::*;

/// A file, ops, and the file afterwards.
const EDITS: &[(&str, &str, &str)] = &[
    ("a\r\nb\nc\r\n", "replace 2:\n+X\n+Y", "a\r\nX\nY\nc\r\n"),
    ("a\nb\r\nc\n", "replace 1..2:\n+X", "X\r\nc\n"),
    ("a\nb\r\n", "replace 2:\n+X", "a\nX\r\n"),
    ("a\r\nb\n", "insert before 2:\n+X", "a\r\nX\r\nb\n"),
    ("a\r\nb\n", "insert head:\n+X", "X\r\na\r\nb\n"),
    ("", "insert tail:\n+X", "X\n"),
    ("a", "insert head:\n+X", "X\na"),
    ("a\r\nb", "replace 2:\n+X\n+Y", "a\r\nX\r\nY"),
    ("a\r\nb\nc", "replace 2..3:\n+X\n+Y", "a\r\nX\nY"),
    ("a\nb\r\nc", "replace 2:\n+X", "a\nX\r\nc"),
    ("a\r\nb", "delete 2", "a"),
    ("a\r\nb", "insert tail:\n+X", "a\r\nb\r\nX"),
    ("a\r\nb\nc", "delete 2\ninsert tail:\n+X\n+Y", "a\r\nc\r\nX\nY"),
    ("a\r\nb\nc", "replace 2..3:\n+X\ninsert tail:\n+Y", "a\r\nX\r\nY"),
    ("a\r\nb\nc", "replace 1:\n+X\ninsert tail:\n+Y", "X\r\nb\nc\nY"),
    ("a\nb\r\nc", "delete 1..2\ninsert tail:\n+X", "c\r\nX"),
    ("a\nb\r\nc", "replace 2:\n+X\ninsert tail:\n+Y", "a\nX\r\nc\r\nY"),
    ("a\n\r\nb", "delete 3", "a\n\r\n"),
    ("a\nb\nc\r\n\nd", "delete 2..3\ndelete 5", "a\n\n"),
    ("a\nb", "replace 2:\n+", "a\n\n"),
    ("a", "delete 1", ""),
    ("a\r", "insert tail:\n+X", "a\r\r\nX"),
    ("a\n", "replace 1:\n+X\r", "X\r\r\n"),
    ("\u{feff}a\nb\n", "insert head:\n+X", "\u{feff}X\na\nb\n"),
    ("\u{feff}a\nb\nc\n", "delete 1\ndelete 3", "\u{feff}b\n"),
    ("\u{feff}a\nb\n", "replace 1:\n+X", "\u{feff}X\nb\n"),
    ("\u{feff}a\nb\n", "replace 2:\n+X", "\u{feff}a\nX\n"),
    ("\u{feff}a\nb\n", "delete 1..2", ""),
    ("\u{feff}", "insert head:\n+", "\u{feff}\n"),
    ("a", "replace 1:\n+\u{feff}", "\u{feff}"),
    ("a", "replace 1:\n+xyz", "xyz"),
    ("a\n", "replace 1:\n+\u{feff}a", "\u{feff}a\n"),
    ("a\nb\n", "replace 2:\n+\u{feff}b", "a\n\u{feff}b\n"),
    (
        "1\n2\n3\n4\n5\n6\n",
        "replace 1:\n+a\n+b\n+c\ndelete 3\ninsert after 5:\n+d",
        "a\nb\nc\n2\n4\n5\nd\n6\n",
    ),
    // No line's text changes, so no terminator does.
    ("a\r\nb\n", "replace 1..2:\n+a\n+b", "a\r\nb\n"),
    ("a\r\na\n", "move 1 after 2", "a\r\na\n"),
    ("a\r\nb\n", "replace 1..2:\n+a\n+c", "a\nc\n"),
];

#[test]
fn terminators_the_bom_and_the_final_newline() {
    for (before, ops, after) in EDITS {
        assert_eq!(edited(before, ops), *after, "{before:?} {ops:?}");
    }
}

#[test]
fn a_rewrite_reads_as_its_result_would() {
    for (before, ops, after) in EDITS {
        let (before, after) = (text(before), text(after));
        let rewrite = lower(&before, ops).apply();
        assert_eq!(
            (rewrite.line_count(), rewrite.new_len()),
            (after.line_count(), after.as_str().len()),
            "{ops:?}"
        );
        assert_eq!(rewrite.hunks().is_empty(), before == after);
        for index in 0..after.line_count() + 2 {
            assert!(
                rewrite.lines_from(index).eq(after.lines(index..usize::MAX)),
                "{before:?} {ops:?} from {index}"
            );
        }
    }
}

fn hunks(rewrite: &Rewrite) -> Vec<(Range<usize>, Range<usize>, String)> {
    rewrite
        .hunks()
        .iter()
        .map(|hunk| (hunk.old_lines.clone(), hunk.new_lines.clone(), hunk.new_text.clone()))
        .collect()
}

#[test]
fn hunks_hold_only_the_lines_that_change() {
    let before = text(&numbered(9));
    let splices =
        lower(&before, "replace 2..4:\n+2\n+a\n+b\n+4\nreplace 6:\n+6\ndelete 8\nreplace 9:\n+c");
    assert_eq!(
        hunks(&splices.apply()),
        [(2..3, 2..4, "a\nb\n".into()), (7..9, 8..9, "c\n".into())]
    );
    let before = text("\u{feff}a\nb\nc\nd\ne");
    let splices = lower(&before, "replace 1:\n+A\nreplace 3:\n+C\nreplace 5:\n+E");
    assert_eq!(splices.apply().hunks().len(), 3);
}

#[test]
fn whole_versions_keep_their_own_terminators() {
    let (old, new) = (text("a\nb\nc\nd"), text("a\nB\r\nc\nd\ne"));
    let rewrite = Rewrite::between(&old, &new, [(1..2, 1..2), (3..4, 3..5)]);
    assert_eq!(rewrite.to_text(), new.as_str());
    assert_eq!(hunks(&rewrite), [(1..2, 1..2, "B\r\n".into()), (3..4, 3..5, "d\ne".into())]);
}

#[test]
fn the_first_overlapping_pair_is_named() {
    let file = text(&numbered(9));
    let check = |ranges: &[(usize, usize)], gap| {
        Splices::new(
            &file,
            ranges.iter().map(|&(start, end)| Splice::new(start..end, Rows::default())).collect(),
            gap,
        )
        .err()
    };
    assert_eq!(check(&[(2, 4), (4, 4), (2, 2), (4, 9), (9, 9)], SharedGap::Refuse), None);
    assert_eq!(check(&[(2, 2), (2, 2)], SharedGap::InOrder), None);
    assert_eq!(
        check(&[(0, 1), (2, 2), (2, 2)], SharedGap::Refuse),
        Some(SpliceError::Overlap(1, 2))
    );
    assert_eq!(
        check(&[(7, 7), (2, 3), (1, 8), (6, 8)], SharedGap::InOrder),
        Some(SpliceError::Overlap(0, 2))
    );
    assert_eq!(
        check(&[(8, 9), (1, 8), (3, 4), (2, 3)], SharedGap::InOrder),
        Some(SpliceError::Overlap(1, 2))
    );
    assert_eq!(check(&[(0, 1), (9, 10)], SharedGap::InOrder), Some(SpliceError::Outside(1)));
    assert_eq!(check(&[(3, 2)], SharedGap::InOrder), Some(SpliceError::Outside(0)));
}

#[test]
fn minimal_splices_leave_repeated_lines_alone() {
    let file = text(&numbered(9));
    let splices =
        lower(&file, "replace 1..6:\n+1\n+a\n+b\n+4\n+c\n+6\nreplace 8..9:\n+8\n+d\n+e\n+9")
            .minimal();
    let found: Vec<_> = splices
        .as_slice()
        .iter()
        .map(|splice| (splice.old.clone(), splice.rows.iter().collect::<String>()))
        .collect();
    assert_eq!(found, [(1..3, "ab".into()), (4..5, "c".into()), (8..8, "de".into())]);
    assert_eq!(Rows::from_iter(["a\nb", "c"]).len(), 3);
}

#[test]
fn diffs() {
    let diff =
        |raw: &str, ops, path, event| lower(&text(raw), ops).apply().unified_diff(path, event);
    let empty = Text::default();
    insta::assert_snapshot!(
        [
            diff(
                &numbered(30),
                "insert after 1:\n+a\ndelete 8\nreplace 16:\n+b\ndelete 29",
                "f",
                FileEvent::Modified
            ),
            diff("a\nb", "insert tail:\n+c", "my file", FileEvent::Modified),
            diff("a\nb", "insert head:\n+c", "tab\t\"é\\", FileEvent::Modified),
            diff("a\n", "replace 1:\n+a", "same", FileEvent::Modified),
            diff("", "insert head:\n+a", "q\"", FileEvent::Created),
            diff("a\n", "delete 1", "b\\", FileEvent::Removed),
            Rewrite::between(&empty, &empty, []).unified_diff("empty", FileEvent::Created),
        ]
        .join("========\n")
    );
}

#[test]
fn the_hunk_that_empties_a_file_ends_with_it() {
    let file = text("\u{feff}a\n");
    assert_eq!(lower(&file, "delete 1").apply().hunks()[0].old_lines, 0..1);
}
