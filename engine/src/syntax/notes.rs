//! Where one op of a rewrite did other than its author may expect, by line number.

use hledit_core::excerpt;

#[derive(Default)]
pub(super) struct Notes<'t> {
    /// Comments and keywords that went.
    pub(super) dropped: Vec<(usize, &'t str)>,
    /// The first match inside another.
    pub(super) nested: Option<usize>,
    /// Where a bare name is a member's.
    pub(super) members: Vec<usize>,
    /// The matches that were a whole body, and were given other than one statement.
    pub(super) bodies: Vec<usize>,
}

impl Notes<'_> {
    pub(super) fn warnings(&self) -> impl Iterator<Item = String> {
        let nested = self.nested.map(|line| {
            format!("A match inside another, first at old line {line}, was left as it is")
        });
        let members = self.members.first().map(|line| {
            let count = self.members.len();
            format!(
                "The name was left where it is a field, method or property \
                 ({count} in all, first at old line {line})"
            )
        });
        let dropped = self.dropped.iter().map(|(line, token)| {
            let token = excerpt(token.trim_end());
            format!(
                "The match at old line {line} had {token:?}, which the pattern does not name, \
                 so the rewrite dropped it"
            )
        });
        let bodies = self.bodies.iter().map(|line| {
            format!(
                "The match at old line {line} was a body with room for one statement, and `out` \
                 is not one, so check what is inside the body now"
            )
        });
        nested.into_iter().chain(members).chain(bodies).chain(dropped)
    }
}
