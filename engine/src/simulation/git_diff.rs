//! Applying a diff in git's form in reverse, exactly where its numbers say.

use super::line::{NAMES, Name, Texts};

/// `None` if `diff` does not end at `texts`.
pub fn reverse(diff: &str, texts: &Texts) -> Option<Texts> {
    let known = |name: &str| NAMES.into_iter().find(|known| *known == name);
    let (mut rest, mut restored) = (texts.clone(), Vec::<(Name, String)>::new());
    for section in diff.split("diff --git a/").skip(1) {
        let (old, new) = section.lines().next()?.split_once(" b/")?;
        let is_deleted = section.contains("\ndeleted file mode");
        let text = if is_deleted { String::new() } else { rest.remove(known(new)?)? };
        let text = reverse_hunks(section, &text)?;
        if !section.contains("\nnew file mode") {
            restored.push((known(old)?, text));
        } else if !text.is_empty() {
            return None;
        }
    }
    restored.into_iter().all(|(name, text)| rest.insert(name, text).is_none()).then_some(rest)
}

fn reverse_hunks(section: &str, text: &str) -> Option<String> {
    let mut lines = Vec::from_iter(text.lines());
    for hunk in Vec::from_iter(section.split("\n@@ ").skip(1)).into_iter().rev() {
        let side = |other| {
            let rows = hunk.lines().skip(1).filter(|row| !row.starts_with(other));
            rows.map(|row| row.get(1..)).collect::<Option<Vec<_>>>()
        };
        let (old, new) = (side('+')?, side('-')?);
        let number: usize = hunk.split_once('+')?.1.split([',', ' ']).next()?.parse().ok()?;
        let start = number.checked_sub(usize::from(!new.is_empty()))?;
        lines.get(start..)?.starts_with(&new).then_some(())?;
        lines.splice(start..start + new.len(), old);
    }
    Some(lines.iter().flat_map(|line| [line, "\n"]).collect())
}
