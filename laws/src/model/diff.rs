//! A strict reader of unified diffs: no fuzz, no offsets, and every count must be right.

/// What a diff makes of a text.
#[derive(Debug, PartialEq, Eq)]
pub struct Patched {
    /// The new text.
    pub text: String,
    /// The line of the new text at which the first change stands.
    pub first_changed_line: Option<usize>,
}

/// Reads `-START,COUNT` or `+START,COUNT` as the number of lines above the hunk, and the count.
fn side(field: Option<&str>, sign: char) -> Option<(usize, usize)> {
    let field = field?.strip_prefix(sign)?;
    let (start, count) = field.split_once(',').unwrap_or((field, "1"));
    let (start, count): (usize, usize) = (start.parse().ok()?, count.parse().ok()?);
    Some((if count == 0 { start } else { start.checked_sub(1)? }, count))
}

/// Applies the diff of one file. The error says what is wrong with the diff.
pub fn apply(old: &str, diff: &str) -> Result<Patched, &'static str> {
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let mut lines =
        diff.split_inclusive('\n').skip_while(|line| !line.starts_with("@@ ")).peekable();
    let mut new: Vec<&str> = Vec::new();
    let (mut next, mut first_changed_line) = (0, None);
    while let Some(header) = lines.next() {
        let mut fields = header.strip_prefix("@@ ").ok_or("a hunk is too long")?.split(' ');
        let (old_start, old_count) = side(fields.next(), '-').ok_or("a malformed old range")?;
        let (new_start, new_count) = side(fields.next(), '+').ok_or("a malformed new range")?;
        new.extend(old.get(next..old_start).ok_or("a hunk is out of order")?);
        next = old_start;
        if new.len() != new_start {
            return Err("a hunk has the wrong new start");
        }
        while (next, new.len()) != (old_start + old_count, new_start + new_count) {
            let line = lines.next().and_then(|line| line.split_at_checked(1));
            let (sign, mut text) =
                line.filter(|line| line.1.ends_with('\n')).ok_or("a hunk is too short")?;
            if lines.next_if_eq(&"\\ No newline at end of file\n").is_some() {
                text = &text[..text.len() - 1];
            }
            if !matches!(sign, " " | "-" | "+") || text.is_empty() {
                return Err("a malformed line");
            }
            if sign != " " {
                first_changed_line.get_or_insert(new.len() + 1);
            }
            if sign != "+" {
                if old.get(next) != Some(&text) {
                    return Err("a line is not the old text's");
                }
                next += 1;
            }
            if sign != "-" {
                new.push(text);
            }
        }
    }
    new.extend(&old[next..]);
    if new.iter().rev().skip(1).any(|line| !line.ends_with('\n')) {
        return Err("a line with no terminator is not the last");
    }
    Ok(Patched { text: new.concat(), first_changed_line })
}
