//! Where an edit with an old tag lands.

use super::*;

#[test]
fn lines_are_followed_through_recorded_steps() {
    check(
        "f= a|b|c|d",
        &[
            ("f: insert head:/+a/+b/+c; f0: replace 2:/+X", "a|b|c|a|X|c|d"),
            ("f: replace 1:/+A; f: replace 3:/+C; f0: replace 2:/+X", "A|X|C|d"),
            ("f: delete 1/insert after 2:/+m/+n; f0: delete 2/replace 4:/+X", "m|n|c|X"),
            ("f: replace 2:/+B/insert tail:/+a/+b/+c; f0: delete 2", "EarlierCall"),
            ("f: insert after 2:/+m; f0: delete 2..3", "EarlierCall"),
            ("f: delete 3; f0: delete 2..3", "EarlierCall"),
            ("f: delete 2; f0: delete 5", "Range"),
        ],
    );
}

#[test]
fn gaps_are_followed_through_recorded_steps() {
    check(
        "f= a|b|c",
        &[
            ("f: replace 2:/+B; f0: insert after 2:/+X", "a|B|X|c"),
            ("f: replace 2:/+B; f0: insert before 2:/+X", "a|X|B|c"),
            ("f: delete 2; f0: insert after 2:/+X", "a|X|c"),
            ("f: insert after 1:/+m; f0: insert after 1:/+X", "a|m|X|b|c"),
            ("f: insert after 1:/+m; f0: insert before 2:/+X", "a|m|X|b|c"),
            ("f: replace 1..2:/+m; f0: insert after 1:/+X", "EarlierCall"),
            ("f: insert head:/+m; f0: insert head:/+X", "X|m|a|b|c"),
            ("f: insert tail:/+m; f0: insert tail:/+X", "a|b|c|m|X"),
            ("f: delete 1..3; f0: insert tail:/+X", "X"),
        ],
    );
}

#[test]
fn lines_are_followed_when_they_move() {
    check(
        "f= a|b|c|d|e",
        &[
            ("f: move 1..3 after 5; f0: replace 2:/+X", "d|e|a|X|c"),
            ("f: move 3..5 before 1; f0: delete 3..5", "a|b"),
            ("f: cut 4/cut 2/paste head; f0: replace 2:/+X", "d|X|a|c|e"),
            ("f: copy 2/paste tail; f0: replace 2:/+X", "a|X|c|d|e|b"),
            ("f: move 2..3 after 5; f0: delete 1..2", "EarlierCall"),
            ("f: move 2..3 after 5; f0: delete 3..4", "EarlierCall"),
            ("f: move 2..3 after 5; f0: insert after 2:/+X", "a|d|e|b|X|c"),
            ("f: move 2..3 after 5; f0: insert after 3:/+X", "a|d|e|b|c|X"),
            ("f: move 2..3 after 5; f0: insert before 2:/+X", "a|d|e|X|b|c"),
            ("f: move 2..3 after 5; f0: insert after 1:/+X", "a|X|d|e|b|c"),
            ("f: move 2..3 after 5; f0: insert before 4:/+X", "a|X|d|e|b|c"),
            ("f: replace 2:/+B; f: move 1..3 after 5; f0: insert after 2:/+X", "d|e|a|B|X|c"),
            (
                "f: insert after 1:/+m; f: move 1..2 after 4; f0: insert after 1:/+X",
                "b|c|a|m|X|d|e",
            ),
            ("f: insert after 1:/+m; f: move 1 after 4; f0: insert after 1:/+X", "m|b|c|a|X|d|e"),
        ],
    );
}

#[test]
fn an_insert_stays_with_its_own_line() {
    check(
        "f= a|b|c|d",
        &[
            // The lines around the gap leave, and `a` does not.
            ("f: insert after 1:/+m; f: move 2..3 after 5; f0: insert after 1:/+X", "EarlierCall"),
            ("f: insert head:/+m & f-: move 1..2 after 4 & f: insert head:/+X", "EarlierTarget"),
            // `b` leaves the gap and comes back.
            ("f: move 2 after 3/delete 4; f: move 3 after 1; f0: insert after 1:/+X", "a|X|b|c"),
            ("f: move 2 after 1/delete 4; f0: insert after 1:/+X", "a|X|b|c"),
            ("f: move 2 after 4; f0: insert after 1:/+X", "a|X|c|d|b"),
            ("f: move 2 before 1; f0: insert after 1:/+X", "b|a|X|c|d"),
            ("f: move 3 after 1; f0: insert after 1:/+X", "a|c|X|b|d"),
            ("f: insert after 1:/+m; f= m|b|c|d|a; f0: insert after 1:/+X", "Doubt"),
        ],
    );
}

#[test]
fn an_insert_is_refused_where_an_undo_leaves_its_side_in_doubt() {
    check(
        "f= a|b|c|d",
        &[
            ("f: delete 2; f: delete 3; undo 0; f0: insert after 1:/+X", "EarlierCall"),
            ("f: delete 2; f: delete 3; undo 0; f0: insert before 1:/+X", "X|a|b|c"),
            ("f: delete 2; f: delete 3; undo 0; f0: replace 3:/+X", "a|b|X"),
            ("f: move 1 after 3; f: delete 4; undo 0; f1: insert after 3:/+X", "EarlierCall"),
        ],
    );
}

#[test]
fn an_old_string_is_followed_by_the_lines_that_it_changes() {
    check(
        "f= a|b|c",
        &[
            ("f: replace 1:/+A; f0~ a|b|c > a|b|X", "A|b|X"),
            ("f= A|b|c; f0~ a|b|c > a|b|X", "Doubt"),
            ("f: delete 3; f= A|b; f0~ a|b > a|X", "Doubt"),
            ("f: move 1 after 3; f0~ a > a|X", "b|c|a|X"),
            ("f: move 3 before 1; f0~ c > X|c", "X|c|a|b"),
            ("f: delete 2; f0~ b > X|b", "EarlierCall"),
            ("f: replace 2:/+B; f0~ b > b|X", "EarlierCall"),
            ("f~ b > B & f~ b > b|X", "a|B|X|c"),
            ("f= a|b|c|d; f0~ d > X", "OnlyInCurrent"),
            ("f= a|b|c|d|d; f0~ d > X", "Ambiguous"),
            ("f= a|b|c|d; f0~ z > X", "NoMatch"),
        ],
    );
}

#[test]
fn recorded_and_outside_steps_may_alternate() {
    check(
        "f= a|b|c|d",
        &[
            ("f= n|a|b|c|d; f: replace 2:/+A; f= n|A|b|c|d|o; f0: replace 2:/+X", "n|A|X|c|d|o"),
            ("f= A|b|C|d; f: delete 4; f0: delete 2", "Doubt"),
            ("f! n|a|b|c|d; f0: delete 2", "n|a|c|d"),
            ("f! A|b|C|d; f0: delete 2", "Doubt"),
            // Two outside steps in a row are one, so that a passing change does no harm.
            ("f! A|b|C|d; f= a|b|c|d|e; f0: delete 2", "a|c|d|e"),
            ("f= n|a|b|c|d; f= o|a|b|c|d; f1: delete 2", "Unknown"),
            ("f= n|a|b|c|d; read f; f= o|a|b|c|d; f1: delete 3", "o|a|c|d"),
            ("f: delete 1; f= n|b|c|d; read f; f= n|b|c|d|o; f2: delete 1", "b|c|d|o"),
            ("rm f; f0: delete 1", "Unreadable"),
        ],
    );
}

#[test]
fn equal_bytes_are_the_same_version() {
    check(
        "f= a|b|c",
        &[
            ("f: delete 2; f: insert after 1:/+b; f: delete 3; f0: replace 2:/+X", "a|X"),
            ("f: delete 1; f: delete 1; undo 1; f: delete 2; f0: replace 2:/+X", "X"),
            ("f: delete 2; f= a|b|c; f: delete 3; f0: replace 2:/+X", "a|X"),
            // The file was that version again for a while, and was read then.
            ("f: delete 2; f= a|b|c; read f; f= a|b|c|d; f0: replace 2:/+X", "a|X|c|d"),
            ("f: delete 2; f= a|b|c; f= a|b|c|d; f0: replace 2:/+X", "EarlierCall"),
            ("f: delete 2; f= a|b|c; read f; f= a|c; f: delete 1; f0: delete 3", ""),
            ("f: delete file; undo 0; f: delete 3; f0: replace 2:/+X", "a|X"),
        ],
    );
}

#[test]
fn a_step_and_its_undo_cancel_across_another_writer() {
    check(
        "f= a|b|c|d",
        &[
            ("f: replace 2:/+B; f= a|B|c|d|e; undo 0; f0: replace 2:/+X", "a|X|c|d|e"),
            ("f= n|a|b|c|d; f: delete 3; f= n|a|c|d|e; undo 0; f0: delete 2", "n|a|c|d|e"),
            ("f: delete 4; f: delete 2; f= n|a|c; undo 1; f0: delete 2", "n|a|c"),
            ("f: delete 4; f: delete 2; f= n|a|c; undo 1; f0: replace 4:/+X", "EarlierCall"),
            ("f: replace 2:/+B; f: delete 4; undo 0; f0: replace 2:/+X", "EarlierCall"),
            // Only the undo lies on the way from here, and it is known exactly.
            ("f: replace 1:/+A/replace 3:/+C; f= A|b|C|d|e; undo 0; f1: delete 2", "a|c|d|e"),
        ],
    );
}

#[test]
fn no_edit_lands_near_lines_that_another_writer_copied() {
    let start = "f= 1|2|3|4|5|  8 letters|7|8|9|10|11|12|13|14|abc||def|18|19|20|21|22|23|end";
    for (copy, ops, is_refused) in [
        ("8 letters", "delete 3", false),
        ("8 letters", "delete 4", true),
        ("\t8 letters", "delete 8", true),
        ("8 letters", "delete 9", false),
        ("8 letters", "insert after 4:/+X", true),
        ("8 letters", "insert after 3:/+X", false),
        ("something else", "delete 6", false),
        // Two lines in a row count from further away, and blank lines between them do not matter.
        ("abc|def", "delete 10", false),
        ("abc|def", "delete 11", true),
        ("abc|def", "delete 21", true),
        ("abc|def", "delete 22", false),
        ("def|abc", "delete 14", false),
        ("14|abc", "delete 13", false),
    ] {
        let result = Script::run(&format!("{start}; {start}|{copy}; f0: {ops}")).result();
        assert_eq!(result == "Copied", is_refused, "{copy:?} {ops:?}: {result}");
    }
    check(
        "f= a|1234567|12345678|b|12345678|c",
        &[
            ("f= a|1234567|12345678|b|12345678|c|1234567; f0: delete 1..6", "1234567"),
            ("f= a|1234567|12345678|b|c; f0: delete 1..3", "b|c"),
            ("f= a|1234567|12345678|b|12345678|c|12345678; f0: delete 1", "Copied"),
        ],
    );
}

#[test]
fn a_request_that_a_step_records_is_refused() {
    check(
        "f= a|b|a",
        &[
            ("f= b|a|b|a; f0: delete 2..3; f0: delete 2..3", "Already"),
            ("f: insert tail:/+X; f= a|b|a|X|n; f0: insert tail:/+X", "Already"),
            ("f: insert after 1:/+X; f: delete 2/delete 4; f0: insert before 2:/+X", "MadeOnce"),
            ("f: insert after 1:/+X; f0: insert after 1:/+Y", "a|X|Y|b|a"),
            ("f: insert after 1:/+X; f0: insert after 2:/+X", "a|X|b|X|a"),
            ("f: insert after 1:/+X; f1: insert after 1:/+X", "a|X|X|b|a"),
            ("f: insert after 1:/+X & f: insert after 1:/+X", "Already"),
            ("f~ b > b|X; f= n|a|b|X|a; f0: insert after 2:/+X", "Already"),
            // The edit is known as it was made, too.
            ("f: delete 1; f0: insert after 2:/+X; f1: insert after 1:/+X", "Already"),
            (
                "f: replace 1:/+a & f-: insert tail:/+X; f0: replace 1:/+a & f-: insert tail:/+X",
                "Already",
            ),
            ("f! z; f0! z", "Already"),
            ("f! z; f0! y", "Overwrite"),
        ],
    );
}

#[test]
fn a_request_applies_again_once_it_is_undone_or_the_file_is_as_it_was() {
    check(
        "f= a|b",
        &[
            ("f: delete 1; rollback f; f= a|b|c; f0: delete 1", "b|c"),
            ("f: delete 1; undo 0; f: insert tail:/+c; f0: delete 1", "b|c"),
            ("f: delete 1; f= a|b; f0: delete 1", "b"),
            ("f: delete 1; undo 0; undo 1; f: insert tail:/+c; f0: delete 1", "Already"),
        ],
    );
}

#[test]
fn another_writer_may_have_made_the_edit() {
    check(
        "f= a|b",
        &[
            ("f= a|X|b; f0: insert after 1:/+X", "Already"),
            ("f: delete 2; f= X|a|n; f0: insert head:/+X", "Already"),
            ("f= n|a|b|X; f0: insert tail:/+X", "Already"),
            ("f= n|a|b; f0: insert tail:/+b", "n|a|b|b"),
            ("f= a|b|n; f0: insert head:/+a", "a|a|b|n"),
        ],
    );
}

#[test]
fn the_targets_of_a_call_are_steps_like_any_others() {
    check(
        "f= a|b|c",
        &[
            ("f: delete 1 & f: delete 2", "c"),
            ("f: delete 1 & f-: delete 2", "b"),
            ("f: replace 2:/+X & f: delete 2", "EarlierTarget"),
            ("f: insert head:/+X & f: insert head:/+Y", "X|Y|a|b|c"),
            ("f: insert tail:/+X & f: insert tail:/+Y", "a|b|c|X|Y"),
            ("f: move 1 after 3 & f: replace 1:/+X", "b|c|X"),
            ("f! a|b|c|d & f: delete 1", "Overwrite"),
            ("f= n|a|b|c; f0: delete 1 & f0: delete 3 & f: delete 1", "b"),
            // The tag is that of the version after the first target.
            ("f= b|c; f= a|b|c; f: delete 1 & f-: insert head:/+X & f1: delete 2", "X|b"),
            ("f: delete 1 & f-: insert head:/+a & f-: delete 3 & f: replace 1:/+X", "X|b"),
        ],
    );
}

#[test]
fn numbers_with_no_tag_count_in_the_callers_assumed_version() {
    for drift in ["f= n|a|b|o|c|d|p", "f: insert head:/+n/insert after 2:/+o/insert tail:/+p"] {
        check(
            &format!("f= a|b|c|d; {drift}"),
            &[
                ("f0: insert after 1:/+X & f-: replace 4:/+Y", "n|a|X|b|o|Y|d|p"),
                ("f0: delete 1 & f-: insert after 2:/+X & f-: replace 3:/+Y", "n|b|o|c|Y|d|p"),
                ("f0: replace 4:/+X/+Y & f-: replace 1:/+Z", "n|Z|b|o|c|X|Y|p"),
                ("f0: insert head:/+X/+Y & f-: replace 2:/+Z/replace 3:/+A", "X|Z|n|A|b|o|c|d|p"),
                ("f0: insert tail:/+X/+Y & f-: replace 6:/+Z/replace 4:/+D", "n|a|b|o|c|D|p|X|Z"),
                (
                    "f0: insert after 1:/+X & f0: insert after 3:/+Y & f-: delete 5",
                    "n|a|X|b|o|c|d|p",
                ),
                ("f0: insert head:/+X & f0: insert head:/+Y & f-: delete 2", "X|n|a|b|o|c|d|p"),
                ("f0: insert after 1:/+X & f-~ c > c|Y & f-: delete 5", "n|a|X|b|o|c|d|p"),
                ("f0: replace 1:/+a & f-: delete 4", "n|a|b|o|c|p"),
                ("f0: delete 1 & f-~ p > P & f-: delete 1", "Numbers"),
                ("f0: delete 4 & f: delete 1 & f-: delete 1", "Numbers"),
                ("f0: delete 1 & f-: delete 4", "Range"),
                ("f0: delete 1 & f-: delete file", "Overwrite"),
                ("f: delete 7 & f0: delete 4 & f-: delete 1", "a|b|o|c"),
                ("f0: replace 1:/+a & f! x|y & f-: insert after 1:/+X", "x|X|y"),
                ("f0: replace 1:/+a & f: delete file & f-: create:/+x & f-: delete 1", ""),
            ],
        );
    }
}

#[test]
fn a_assumed_version_keeps_the_doubts_of_its_snapshot() {
    check(
        "f= a|b|c|d",
        &[
            ("f= a|b|c|D; f0: delete 1 & f-: delete 3", "Doubt"),
            ("f: replace 4:/+D; f0: delete 1 & f-: delete 3", "EarlierCall"),
            ("f= a|b|c|d|Y; f0: delete 1 & f-: insert tail:/+Y", "Already"),
            ("f: insert tail:/+Y; f0: delete 1 & f-: insert tail:/+Y", "b|c|d|Y|Y"),
            ("f: move 1 after 4; f0: replace 1:/+X & f-: delete 2", "Numbers"),
            ("f: move 1 after 4; f0: insert after 1:/+X & f-: delete 3", "Numbers"),
            ("f: move 1 after 4; f0: delete 3 & f-: replace 1:/+X", "b|d|X"),
        ],
    );
    let lines = "1|2|3|4|5|6|7|8|9|10|11|12|13|a long line";
    let start = format!("f= {lines}; f= {lines}|a long line|z; f0: delete 1..2");
    let result = |ops| Script::run(&format!("{start} & f-: {ops}")).result();
    assert_eq!(result("delete 10"), "Copied");
    assert_eq!(result("delete 9"), "3|4|5|6|7|8|9|10|12|13|a long line|a long line|z");
}

#[test]
fn a_block_that_has_grown_is_not_taken_in_part() {
    check(
        "f= z|a| b|c",
        &[
            ("f: insert head:/+n; f0: delete block 2", "n|z|c"),
            ("f: insert head:/+n; f0: insert after block 2:/+X", "n|z|a| b|X|c"),
            ("f: insert head:/+n; f0: copy block 2/paste tail", "n|z|a| b|c|a| b"),
            ("f: insert after 2:/+ n; f0: insert after block 2:/+X", "z|a| n| b|X|c"),
            ("f: replace 2:/+A; f0: insert after block 2:/+X", "z|A| b|X|c"),
            ("f: insert after 3:/+ n; f0: delete block 2", "Doubt"),
            ("f: insert after 3:/+ n; f0: move block 2 after 4", "Doubt"),
            ("f: insert after 3:/+ n; f0: copy block 2/paste tail", "Doubt"),
            ("f: insert after 3:/+ n; f0: delete 1/indent block 2 by 1", "Doubt"),
            ("f: insert after 3:/+ n; f0: insert after block 2:/+X", "z|a| b| n|X|c"),
            ("f: replace 4:/+ n; f0: insert after block 2:/+X", "Doubt"),
            // A new line above the block belongs to it.
            ("f: insert after 1:/+@; f0: delete block 2", "Doubt"),
            ("f: insert after 1:/+@; f0: indent block 2 by 1", "Doubt"),
            ("f: insert after 1:/+@; f0: replace block 2:/+X", "Doubt"),
            ("f: insert after 1:/+@; f0: insert after block 2:/+X", "z|@|a| b|X|c"),
        ],
    );
    check(
        "f= z|@|a| b",
        &[
            ("f: insert head:/+n; f0: delete block 3", "n|z"),
            ("f: insert after 1:/+@2; f0: replace block 3:/+X", "Doubt"),
        ],
    );
}

#[test]
fn lines_that_are_copied_or_shifted_must_be_intact() {
    check(
        "f= a||c; g= x",
        &[
            ("f: insert head:/+n; f0: copy 1..3 & g: paste tail", "n|a||c; g= x|a||c"),
            ("f: replace 3:/+C; f0: copy 1..3 & g: paste tail", "EarlierCall"),
            ("f= a||C; f0: copy 1..3 & g: paste tail", "Doubt"),
            ("f: insert head:/+n; f0: indent 1..3 by 1", "n| a|| c; g= x"),
            ("f: replace 2:/+b; f0: indent 1..3 by 1", "EarlierCall"),
            // To copy other lines is another request.
            ("f: copy 1 & f-: paste tail; f0: copy 3 & g: paste tail", "a||c|a; g= x|c"),
            ("f: copy 1 & f-: paste tail; f0: copy 1 & f-: paste tail", "Already"),
        ],
    );
}

#[test]
fn an_edit_is_called_made_only_while_the_file_shows_it() {
    check(
        "f= a|b|c; f: replace 2:/+B",
        &[
            ("f= n|a|B|c; f0: replace 2:/+B", "Already"),
            ("f= a|b|c|n; f0: replace 2:/+B", "MadeOnce"),
            ("f= a|B2|c; f0: replace 2:/+B", "MadeOnce"),
            ("f: replace 2:/+b/delete 3; f0: replace 2:/+B", "MadeOnce"),
        ],
    );
    check("f= a; f! z", &[("f= y; f0! z", "MadeOnce")]);
}

#[test]
fn an_edit_of_lines_that_were_cut_is_told_where_they_went() {
    check(
        "f= a|b|c|d; g= x; f: cut 2..3 & g: paste tail",
        &[
            ("f0: insert after 3:/+X", "PastedIn(\"g\")"),
            ("f0: insert before 2:/+X", "PastedIn(\"g\")"),
            ("f0: replace 2:/+X", "PastedIn(\"g\")"),
            ("f0: insert after 1:/+X", "a|X|d; g= x|b|c"),
            ("f0: insert before 4:/+X", "a|X|d; g= x|b|c"),
        ],
    );
    check(
        "f= a|b|c; g= x",
        &[("f: cut 2 & f0: insert after 2:/+X & g: paste tail", "a|X|c; g= x|b")],
    );
}

#[test]
fn a_twin_needs_the_lines_that_tell_it_apart() {
    check(
        "f= P|one|two|six|D|one|two|six|E",
        &[
            ("f= D|one|two|six|P|one|two|six|E; f0: delete 7", "Twin"),
            ("f= D|one|two|six|P|one|two|six|E; f0: insert after 2:/+X", "Twin"),
            ("f= R|one|two|six|Q|one|two|six|E; f0: delete 7", "Twin"),
            ("f= P|one|two|six|E|one|two|six|D; f0: delete 7", "Twin"),
            ("f= Q|one|two|six|D|one|two|six|E; f0: delete 7", "Q|one|two|six|D|one|six|E"),
            ("f= D|one|two|six|P|one|two|six|E; f0: insert head:/+X & f-: delete 8", "Twin"),
            ("f= D|one|two|six|P|one|two|six|E; f0* two > 2", "D|one|2|six|P|one|2|six|E"),
        ],
    );
}

#[test]
fn a_pair_may_not_replace_both_the_original_and_what_an_earlier_pair_wrote() {
    check(
        "f= l r|a-b ab; g= r",
        &[
            ("f-* l > r & f-* r > l", "Chained"),
            ("f-* - >  & f-* ab > c", "Chained"),
            ("f-* l > T & f-* r > l & f-* T > r", "r l|a-b ab; g= r"),
            ("f-~ l > r & f-* r > x", "x x|a-b ab; g= r"),
        ],
    );
    check("f= l; g= r", &[("f-* l > r & f-* r > l & g-* r > l", "Chained")]);
}
