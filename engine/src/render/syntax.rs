//! The words for what a parser found.

use hledit_core::{LeftIn, LineNumber, RowRepair, SyntaxNotice};

use super::names::names_message;
use super::wording::{Wording, counted};

/// The notice as one sentence or two, with no line break.
pub(crate) fn syntax_message(notice: &SyntaxNotice, wording: &mut Wording) -> String {
    match notice {
        SyntaxNotice::Error { line, .. }
        | SyntaxNotice::RecipeSpaces { line }
        | SyntaxNotice::ConflictMarker { line }
        | SyntaxNotice::Parted { line, .. } => wording.lines(&[*line]),
        SyntaxNotice::DuplicateKey { first, line, .. } => wording.lines(&[*first, *line]),
        SyntaxNotice::MatchesLeft { lines, .. } => wording.lines(lines),
        _ => {}
    }
    match notice {
        SyntaxNotice::Error { line, noticed, message } => {
            let place =
                if noticed == line { String::new() } else { format!(" (at line {noticed})") };
            format!("This edit introduced a syntax error near line {line}: {message}{place}")
        }
        SyntaxNotice::RecipeSpaces { line } => {
            format!("Line {line} starts with spaces, and make needs a tab before a recipe's line")
        }
        SyntaxNotice::ConflictMarker { line } => {
            format!(
                "Line {line} is a conflict marker, left without the other markers of its conflict"
            )
        }
        SyntaxNotice::DuplicateKey { key, first, line } => format!(
            "The key {key:?} is now both at line {first} and at line {line}, so one value is lost"
        ),
        SyntaxNotice::Repaired { lines, repair } => format!(
            "The rows for lines {}..{} did not parse as written and were repaired: {}. \
             Add {} to keep rows as written",
            lines.start + 1,
            lines.end,
            repair_message(*repair),
            wording.hint("verbatim", true)
        ),
        SyntaxNotice::Unchecked { reason } => format!("syntax check skipped: {reason}"),
        SyntaxNotice::DecoratorLost { line, text } => format!(
            "The replaced block had {text:?} at old line {line}, and the rows do not, so it is gone. \
             If it should stay, put it back"
        ),
        SyntaxNotice::Parted { line, text } => format!(
            "This edit parted {text:?} at line {line} from its item. A decorator, attribute or \
             doc comment belongs to whatever follows it, so move or delete it with the item"
        ),
        SyntaxNotice::NestedMatch { lines } => {
            format!("A match inside another, at old {}, was left as it is", listed(lines))
        }
        SyntaxNotice::LongerMatch { lines } => format!(
            "The code at old {} nearly matches the pattern, and was left as it is",
            listed(lines)
        ),
        SyntaxNotice::MatchesLeft { place, lines } => left_message(*place, &listed(lines)),
        SyntaxNotice::TokenDropped { lines, token } => format!(
            "The match at old {} had {token:?}, which the pattern does not name, \
             so the rewrite dropped it",
            listed(lines)
        ),
        SyntaxNotice::Names { fault, places, total } => {
            names_message(*fault, places, *total, wording)
        }
        SyntaxNotice::LoneBody { lines } => format!(
            "The match at old {} was a body with room for one statement, and `out` \
             is not one, so check what is inside the body now",
            listed(lines)
        ),
        SyntaxNotice::Regrouped { lines } => format!(
            "The result of the match at old {} binds to the code around it differently, \
             and parentheses do not help, so check it",
            listed(lines)
        ),
        other => other.code().to_string(),
    }
}

fn left_message(place: LeftIn, lines: &str) -> String {
    match place {
        LeftIn::Macro => format!("A likely match was left in a macro, at {lines}"),
        LeftIn::FormatString => format!("The name was left in a format string, at {lines}"),
        LeftIn::OtherName => {
            format!(
                "The name was left where it is a field, method, key or keyword argument, at {lines}"
            )
        }
        LeftIn::Qualified => {
            format!("A likely match was left where an object or a path qualifies it, at {lines}")
        }
        LeftIn::OtherCall => {
            format!("A call was left whose arguments are not a list in parentheses, at {lines}")
        }
        LeftIn::Declaration => format!(
            "The member's old name was left at {lines}, which may be its declaration or another use"
        ),
        _ => format!("A likely match was left in text that could not be read as code, at {lines}"),
    }
}

/// `line 3`, or `lines 3, 5 and 20 more`.
fn listed(lines: &[LineNumber]) -> String {
    const MOST_LINES: usize = 30;
    let noun = if lines.len() == 1 { "line" } else { "lines" };
    format!("{noun} {}", counted(lines.iter(), MOST_LINES))
}

fn repair_message(repair: RowRepair) -> String {
    let RowRepair::Dropped { first, last } = repair else {
        return "shifted them to the indentation of the lines that they replace".to_owned();
    };
    let dropped = [(first, "first", "above"), (last, "last", "below")].map(|drop| match drop {
        (0, ..) => None,
        (1, end, side) => Some(format!("dropped the {end} row, a copy of the line {side}")),
        (count, end, side) => {
            Some(format!("dropped the {end} {count} rows, copies of the lines {side}"))
        }
    });
    dropped.into_iter().flatten().collect::<Vec<_>>().join(", and ")
}
