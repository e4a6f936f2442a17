//! The unified diff of a rewrite, made from its hunks.

use std::fmt::Write;

use crate::edit::rewrite::{Hunk, Rewrite};
use crate::text::lines::{count_lines, is_unterminated, raw_lines};

const CONTEXT: usize = 3;

/// What happens to the file as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FileEvent {
    /// It is there before and after.
    Modified,
    /// It is new.
    Created,
    /// It goes.
    Removed,
}

impl Rewrite<'_> {
    /// A diff that `git apply` accepts, for the file at the relative `path`.
    pub fn unified_diff(&self, path: &str, event: FileEvent) -> String {
        self.diff_between(path, path, event)
    }

    /// As [`Self::unified_diff`], for a file that may also be renamed.
    pub(crate) fn diff_between(&self, old_path: &str, new_path: &str, event: FileEvent) -> String {
        let (old_name, new_name) = (git_name("a/", old_path), git_name("b/", new_path));
        // Git finds the end of a bare name with a space in it by a tab.
        let line = |name: &str| format!("{name}{}", if name.contains(' ') { "\t" } else { "" });
        let (old_line, new_line) = (line(&old_name), line(&new_name));
        let (status, old_line, new_line) = match event {
            FileEvent::Modified => {
                let renamed = (old_path != new_path).then(|| {
                    let (from, to) = (git_name("", old_path), git_name("", new_path));
                    format!("rename from {from}\nrename to {to}")
                });
                (renamed, old_line.as_str(), new_line.as_str())
            }
            FileEvent::Created => (Some("new file mode 100644".into()), "/dev/null", &*new_line),
            FileEvent::Removed => {
                (Some("deleted file mode 100644".into()), &*old_line, "/dev/null")
            }
        };
        // An empty file has no hunk, so only these lines can say that it comes, goes or is renamed.
        let mut diff = status
            .map(|status| format!("diff --git {old_name} {new_name}\n{status}\n"))
            .unwrap_or_default();
        if !self.hunks().is_empty() {
            _ = write!(diff, "--- {old_line}\n+++ {new_line}\n");
        }
        for group in self
            .hunks()
            .chunk_by(|above, below| below.old_lines.start - above.old_lines.end <= 2 * CONTEXT)
        {
            self.write_group(group, &mut diff);
        }
        diff
    }

    fn write_group(&self, group: &[Hunk], diff: &mut String) {
        let (old, first, last) = (self.old(), &group[0], &group[group.len() - 1]);
        let above = first.old_lines.start.min(CONTEXT);
        let trailing =
            &old.as_str()[last.old_bytes.end..old.start_of(last.old_lines.end + CONTEXT)];
        let side = |first: usize, end: usize| {
            let (start, len) = (first - above, end + count_lines(trailing) + above - first);
            // A side with no lines is named by the line before it.
            format!("{},{len}", start + usize::from(len > 0))
        };
        _ = writeln!(
            diff,
            "@@ -{} +{} @@",
            side(first.old_lines.start, last.old_lines.end),
            side(first.new_lines.start, last.new_lines.end)
        );
        let mut shown = old.start_of(first.old_lines.start - above);
        for hunk in group {
            write_lines(diff, ' ', &old.as_str()[shown..hunk.old_bytes.start]);
            write_lines(diff, '-', &old.as_str()[hunk.old_bytes.clone()]);
            write_lines(diff, '+', &hunk.new_text);
            shown = hunk.old_bytes.end;
        }
        write_lines(diff, ' ', trailing);
    }
}

fn write_lines(diff: &mut String, sign: char, lines: &str) {
    for line in raw_lines(lines) {
        diff.push(sign);
        diff.push_str(line);
    }
    if is_unterminated(lines) {
        diff.push_str("\n\\ No newline at end of file\n");
    }
}

/// A name as git writes it: in quotes, with octal escapes, if it could be read as anything else.
fn git_name(prefix: &str, path: &str) -> String {
    let special = |c: char| c.is_ascii_control() || c == '"' || c == '\\';
    if !path.contains(special) {
        return format!("{prefix}{path}");
    }
    let escaped: String = path
        .chars()
        .map(|c| if special(c) { format!("\\{:03o}", u32::from(c)) } else { c.into() })
        .collect();
    format!("\"{prefix}{escaped}\"")
}
