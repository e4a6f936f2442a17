use super::*;

#[test]
fn lines_are_matched_without_their_terminators() {
    let pattern = Pattern::new("a$", PatternSyntax::Re2, Case::Sensitive).unwrap();
    assert!(pattern.matching_lines("a\r\nab\na").eq([0, 2]));
}
