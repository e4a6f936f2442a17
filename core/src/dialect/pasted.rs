//! New text that was copied from a reply, with what the reply added to the file's lines.

use crate::anchor::wire::CUT_MARK;
use crate::dialect::ops::Ops;
use crate::dialect::patch::Header;
use crate::text::lines::excerpt;

impl Ops {
    /// The first row that looks pasted from `read`: one with the cut mark, or the first of an op
    /// whose rows all carry consecutive `N| ` labels.
    pub fn pasted_row(&self) -> Option<String> {
        self.rows().find_map(|rows| {
            let labelled = rows.iter().next().filter(|_| are_labelled(rows.iter()));
            labelled.or_else(|| rows.iter().find(|row| row.ends_with(CUT_MARK))).map(excerpt)
        })
    }
}

/// The first line of `new` that looks pasted from a reply, in a way that `replaced` does not.
pub(crate) fn pasted_line(new: &str, replaced: &str) -> Option<String> {
    let signs: [fn(&str) -> Option<&str>; 4] = [
        labelled_line,
        |text| text.lines().find(|line| line.starts_with('¶') && Header::parse(line).tag.is_some()),
        |text| text.lines().find(|line| is_paging_notice(line)),
        |text| text.lines().find(|line| line.ends_with(CUT_MARK)),
    ];
    signs.iter().find_map(|find| find(new).filter(|_| find(replaced).is_none())).map(excerpt)
}

/// A labelled line that is all of `text`, or that the next number follows.
fn labelled_line(text: &str) -> Option<&str> {
    let mut pairs = text.lines().zip(text.lines().skip(1));
    let run = pairs.find(|&(line, next)| are_labelled([line, next].into_iter()));
    run.map(|(line, _)| line).or_else(|| text.lines().next().filter(|_| are_labelled(text.lines())))
}

fn are_labelled<'a>(rows: impl Iterator<Item = &'a str>) -> bool {
    let mut labels = rows.map(label).peekable();
    let Some(&Some(start)) = labels.peek() else { return false };
    (0..)
        .zip(labels)
        .all(|(offset, label)| label.and_then(|it| it.checked_sub(start)) == Some(offset))
}

/// The number of a row that starts as `read` labels it.
fn label(row: &str) -> Option<u64> {
    let rest = row.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_label = rest == "|" || rest.starts_with("| ");
    is_label.then(|| row[..row.len() - rest.len()].parse().ok())?
}

/// The line names its option as a flag on the command line, and as a field in backquotes over MCP.
fn is_paging_notice(line: &str) -> bool {
    let option =
        line.split_once("go on with ").map_or("", |(_, it)| it.trim_start_matches("read "));
    line.starts_with('[')
        && line.ends_with(']')
        && (option.starts_with("--") || option.starts_with('`'))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paging_notice_is_known_in_the_terms_of_each_front_end() {
        for line in [
            "[90 lines in all; go on with --offset 51]",
            "[90 lines in all; go on with `offset: 51`]",
            "[go on with read --offset 51]",
            "[go on with read `offset: 51`]",
        ] {
            assert_eq!(pasted_line(&format!("a\n{line}\n"), "b").as_deref(), Some(line));
        }
        assert_eq!(pasted_line("[go on with the story]", "b"), None);
    }
}
