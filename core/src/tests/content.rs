use super::{line, numbered, text};
use crate::*;

fn replaced(raw: &str, old: &str, new: &str, matches: Matches) -> Result<String, ContentError> {
    Ok(replace_content(&text(raw), old, new, matches)?.minimal().apply().to_text())
}

#[test]
fn the_replacement_is_exact() {
    for (raw, old, new, after) in [
        ("1\nlet y = old(x);\n", "old", "$1\\n", "1\nlet y = $1\\n(x);\n"),
        ("\u{feff}up\r\ndown\r\n", "up\ndown", "a\r\nb\nc", "\u{feff}a\r\nb\r\nc\r\n"),
        ("a\r\nb\nc\r\nd\n", "a\r\nb\nc\nd", "a\nB\nc\nD", "a\r\nB\nc\r\nD\n"),
        ("a\nb\nc\n", "a\n", "x", "xb\nc\n"),
        ("a\nb\nc\n", "\nb", "", "a\nc\n"),
        ("a\nb\n", "b\n", "", "a\n"),
        ("a\na\n", "a\na", "a", "a\n"),
        ("a\n", "a", "", "\n"),
        ("a\nb", "b", "", "a\n"),
        ("a\nb", "\nb", "", "a"),
        ("a\r\nb", "b", "b\n", "a\r\nb\r\n"),
        ("a\nb", "a\nb", "x\nb\n", "x\nb\n"),
        ("a\nb", "b", "x", "a\nx"),
        ("a\r\nb\r\n", "b\n", "x", "a\r\nx"),
        ("\u{feff}a\n", "a\n", "a", "\u{feff}a"),
        ("a\nb", "b", "b", "a\nb"),
    ] {
        assert_eq!(replaced(raw, old, new, Matches::Only).unwrap(), after, "{raw:?} {old:?}");
    }
}

#[test]
fn all_matches_from_the_left() {
    for (raw, old, new) in [
        ("1\n22\na a\nb\n\n333\nxa\na", "a", "aa"),
        ("aaa\n", "aa", "b"),
        ("a\na\nb\na\nc\n", "a\n", "x"),
        ("a\na\nb\n", "a\n", ""),
    ] {
        assert_eq!(replaced(raw, old, new, Matches::All).unwrap(), raw.replace(old, new));
    }
    let file = text("a\na\nb\n");
    assert_eq!(replace_content(&file, "a\n", "c\n", Matches::All).unwrap().as_slice().len(), 2);
}

#[test]
fn refusals() {
    let refusal = |raw: &str, old, new| replaced(raw, old, new, Matches::Only).unwrap_err();
    assert_eq!(refusal("a\n", "", "x").code(), "invalid");
    assert_eq!(refusal("a\n", "b", "x").code(), "no_match");
    let overlapping = refusal("x\n0,0,0\n\n0,0\n", "0,0", "");
    assert_eq!(
        (overlapping.code().as_str(), &overlapping),
        ("ambiguous", &ContentError::Ambiguous([2, 2, 4].map(line).into()))
    );
    assert!(overlapping.to_string().contains("3 times"));
    assert!(refusal(&"a".repeat(500), "a", "").to_string().contains("100 or more times"));
}

#[test]
fn the_size_of_the_result_is_known_first() {
    let file = text(&"aaabc\n".repeat(256));
    let new = "x".repeat(MAX_FILE_BYTES / 256 - 2);
    assert_eq!(
        replace_content(&file, "bc\n", &new, Matches::All).err(),
        Some(ContentError::TooLarge)
    );
}

#[test]
fn very_many_matches_share_splices_and_give_the_same_bytes() {
    let count = 2 * crate::edit::splice::MAX_SEPARATE_SPLICES;
    let raw = ["a\n-\n".repeat(count), "a\r\n-\r\n".repeat(99), "-\na\na".into()].concat();
    let file = text(&raw);
    for new in ["b", "", "b\nc"] {
        let splices = replace_content(&file, "a", new, Matches::All).unwrap().minimal();
        assert!(splices.as_slice().len() < count / 2 + 10);
        let in_crlf = new.replace('\n', "\r\n") + "\r";
        assert!(splices.apply().to_text() == raw.replace("a\r", &in_crlf).replace('a', new));
    }
}

#[test]
fn spans_must_ascend_inside_the_view() {
    let file = text("é\r\nb\r\n");
    let view = View::new(&file);
    assert_eq!(view.as_str(), "é\nb\n");
    for spans in [vec![(3..4, ""), (0..2, "")], vec![(1..2, "")], vec![(3..9, "")]] {
        let last = spans[spans.len() - 1].0.clone();
        assert_eq!(view.splices(spans).unwrap_err(), SpanError::Misplaced(last));
    }
    let empty = Text::default();
    assert_eq!(View::new(&empty).splices([(0..0, "a")]).unwrap().apply().to_text(), "a\n");
}

/// The percentage, the line, the first differing line, and that line on both sides.
fn near(raw: &str, old: &str) -> Option<String> {
    let Err(ContentError::NoMatch(near)) = replaced(raw, old, "", Matches::Only) else {
        panic!("{old:?} matches")
    };
    near.map(|mut near| {
        let first = near.differences.remove(0);
        format!(
            "{}% {} {} {:?} {:?}",
            near.percent,
            near.line,
            first.line,
            first.wanted.unwrap_or("NONE".into()),
            first.found.unwrap_or("END".into())
        )
    })
}

#[test]
fn the_near_match_is_found_and_scored() {
    for (raw, old, expected) in [
        (
            "a\ntotal = price * count\n",
            "total = price * cuont",
            r#"88% 2 2 "total = price * cuont" "total = price * count""#,
        ),
        ("all:\n\tcc main.c\n", "    cc main.c", r#"99% 2 2 "    cc main.c" "\tcc main.c""#),
        (
            "x\n    if a:\n        go()\n",
            "    if a:\n      go()\n",
            r#"99% 2 3 "      go()" "        go()""#,
        ),
        ("let é = compute(1);\n", "compute(2)", r#"90% 1 1 "compute(2)" "compute(1);""#),
        ("ab = 12345678\n", " = 12345_678", r#"90% 1 1 " = 12345_678" " = 12345678""#),
        ("ab = 12345_678\n", "= 12345678x", r#"80% 1 1 "= 12345678x" "= 12345_678""#),
        ("top\nend \n\nfirst(1)\n", " \n\nfirst(2)", r#"87% 2 4 "first(2)" "first(1)""#),
        ("top\nend\nfirst(1)\n", "\n\nfirst(1)", r#"99% 1 2 "" "end""#),
        ("0\nalpha beta\n", "alpha beta\ng", r#"90% 2 3 "g" "END""#),
        ("0\n‘a’\u{a0}“b”–—\n", "'a' \"b\"--", r#"99% 2 2 "'a' \"b\"--" "‘a’\u{a0}“b”–—""#),
        ("ends\nXbcdefghij\n", "abcdefghij", r#"90% 2 2 "abcdefghij" "Xbcdefghij""#),
        ("x\nabcdefghi\n", "aabcdefghi", r#"90% 2 2 "aabcdefghi" "abcdefghi""#),
        ("abcd______\n", "abcdefghij", r#"40% 1 1 "abcdefghij" "abcd______""#),
    ] {
        assert_eq!(near(raw, old).as_deref(), Some(expected), "{old:?}");
    }
    for (raw, old) in [("abc_______\n", "abcdefghij"), ("a\n", " \t"), ("", "a")] {
        assert_eq!(near(raw, old), None, "{old:?}");
    }
}

#[test]
fn the_near_match_is_the_first_of_the_best_in_a_long_file() {
    let (decoy, best) = ("result = other(b, a)\n", "result = combine(left, rihgt)\n");
    let raw =
        [&numbered(500), decoy, &"result\n".repeat(50), &numbered(500), best, &numbered(500), best]
            .concat();
    assert!(near(&raw, "result = combine(left, right)").unwrap().starts_with("92% 1052 1052"));
    // Past the part that edit distance sees, the score is the share of three-character runs.
    let old = numbered(1000)[numbered(400).len()..]
        .replace("\n900\n", &format!("\n{}\n", "x".repeat(200)));
    assert!(near(&numbered(2000), &old).unwrap().starts_with("89% 401 900"));
}

#[test]
fn a_huge_file_is_not_searched_for_a_near_match() {
    assert_eq!(crate::dialect::near::MAX_SEARCHED_BYTES, 33_554_432);
    assert_eq!(
        crate::dialect::near::nearest(
            &("abcdef".to_owned() + &" ".repeat(crate::dialect::near::MAX_SEARCHED_BYTES)),
            "abcdeg"
        ),
        None
    );
}

#[test]
fn a_near_match_lists_every_line_that_differs() {
    let raw =
        "top\nlet one = 1;\nlet two = 2;\nlet three = 3;\nlet four = 4;\nlet five = 5; // end\n";
    let listed = |old| {
        let near = crate::dialect::near::nearest(raw, old).unwrap();
        let word = |line: Option<String>| line.map_or("-".into(), |it| it[4..7].to_owned());
        Vec::from_iter(
            near.differences
                .into_iter()
                .map(|it| format!("{} {} {}", it.line, word(it.wanted), word(it.found))),
        )
    };
    let changed = "let one = 1;\nlet duo = 2;\nlet three = 3;\nlet for = 4;\nlet five";
    assert_eq!(listed(changed), ["3 duo two", "5 for fou"]);
    let left_out = "let one = 1;\nlet two = 2;\nlet four = 4;\nlet fife = 5; // end\n";
    assert_eq!(listed(left_out), ["4 - thr", "6 fif fiv"]);
    let made_up = "let one = 1;\nlet two = 2;\nlet six;\nlet three = 3;\nlet four = 4;\n";
    assert_eq!(listed(made_up), ["4 six -"]);
}
