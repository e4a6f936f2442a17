use super::{edited, line, numbered, text, try_lower};
use crate::*;

#[test]
fn each_op() {
    for (ops, after) in [
        ("replace 2..3:\n+a\n++b\n+", "1 a +b  4 5"),
        ("delete 1-2\nreplace 3…4\n+a", "a 5"),
        ("replace  2 3 :\r\n+a\r\n \r\ndelete 4 .. 5\r\n\r\n", "1 a"),
        ("insert after 1:\n+a\ninsert before 2:\n+b\nreplace 2:\n+c", "1 a b c 3 4 5"),
        ("insert tail:\n+z\ninsert head\n+a", "a 1 2 3 4 5 z"),
        ("move 1..2 after 3\nmove 5 before 4", "3 1 2 5 4"),
        ("move 2..3 after 3", "1 2 3 4 5"),
        ("replace block 1:\n+a\ninsert after block 1:\n+b\ndelete block 4", "a b 3"),
    ] {
        assert_eq!(edited(&numbered(5), ops), after.replace(' ', "\n") + "\n", "{ops:?}");
    }
    assert_eq!(edited("a\nb\n", "delete 1#Cks"), "b\n");
}

#[test]
fn ops_print_as_they_parse() {
    let source = "replace 1#a-_..3:\n+a\r\r\n+\ndelete 4\ndelete block 5\ninsert head:\n+b\ninsert tail:\n+c\ninsert before 6:\n+d\ninsert after block 7:\n+e\nmove 8..9 after 10\n";
    assert_eq!(Ops::parse(source).unwrap().to_string(), source);
}

#[test]
fn a_fault_names_its_line() {
    use OpsFault::*;
    for (source, number, fault) in [
        (" \n", 1, Empty),
        ("remove 1", 1, UnknownOp),
        ("delete1", 1, UnknownOp),
        ("delete", 1, UnknownOp),
        ("delete 1..", 1, UnknownOp),
        ("delete 1 2 3", 1, UnknownOp),
        ("delete 1#aB34", 1, UnknownOp),
        ("delete 1#a+3", 1, UnknownOp),
        ("delete 1#aé", 1, UnknownOp),
        ("delete 1\n delete 2", 2, UnknownOp),
        ("insert after 1..2:\n+a", 1, UnknownOp),
        ("insert before block 1:\n+a", 1, UnknownOp),
        ("insert 1:\n+a", 1, UnknownOp),
        ("move 1 after block 2", 1, UnknownOp),
        ("replace 1:\n+a\nb", 3, RowWithoutSigil),
        ("replace 1:\n+a\n\n\n+b", 3, BlankBeforeRow),
        ("+a", 1, StrayRow),
        ("delete 1\n+a", 2, StrayRow),
        ("delete 1\nreplace 2:\ndelete 3", 2, NoRows),
        ("insert head:", 1, NoRows),
        ("replace 1:\n+a\ndelete 2:", 3, Colon),
        ("move 1 after 2:", 1, Colon),
        ("delete 3..2", 1, Reversed),
        ("@@ -1 +1 @@\n-a\n+b", 1, ForeignFormat),
        ("*** Begin Patch", 1, ForeignFormat),
    ] {
        let error = Ops::parse(source).unwrap_err();
        assert_eq!(
            (error.line, error.fault, error.code().as_str()),
            (line(number), fault, "ops"),
            "{source:?}"
        );
    }
}

#[test]
fn the_number_of_ops_is_limited() {
    let most = "delete 1\n".repeat(100_000);
    assert!(Ops::parse(&most).is_ok());
    assert_eq!(Ops::parse(&(most + "delete 1")).unwrap_err().code(), "limit");
}

#[test]
fn ops_that_do_not_fit() {
    let file = text("a\nb\nc\n");
    let sources = [
        "delete 0",
        "delete 2..4",
        "insert after 99999999999999999999:\n+x",
        "delete block 3",
        "delete 1#AAA",
        "move 1..3 before 2",
        "delete 3\ndelete 1\nreplace 1..2:\n+x",
    ];
    let refusals = sources.map(|ops| try_lower(&file, ops).unwrap_err());
    assert_eq!(
        refusals.each_ref().map(LowerError::code),
        ["range", "range", "range", "range", "stale", "overlap", "overlap"]
    );
    insta::assert_snapshot!(refusals.map(|error| format!("{error:?}\n{error}\n")).concat());
}

#[test]
fn an_anchor_beside_a_gap_is_checked() {
    for ops in ["insert after 1#AAA:\n+x", "insert before 1#AAA:\n+x", "move 2 before 1#AAA"] {
        assert_eq!(try_lower(&text("a\nb\n"), ops).unwrap_err().code(), "stale", "{ops:?}");
    }
}

#[test]
fn rows_pasted_from_a_read() {
    for (rows, pasted) in [
        ("+7| a\n+8|\n+9| b", Some("7| a")),
        ("+a\n+b… [truncated]", Some("b… [truncated]")),
        ("+7| a\n+9| b", None),
        ("+7| a\n+b", None),
        ("+7|a", None),
        ("++7| a", None),
    ] {
        let ops = Ops::parse(&format!("delete 9\ninsert head:\n{rows}")).unwrap();
        assert_eq!(ops.pasted_row().as_deref(), pasted, "{rows:?}");
    }
}
