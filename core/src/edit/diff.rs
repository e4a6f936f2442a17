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

/// A file on one side of a diff.
#[derive(Clone, Copy)]
pub(crate) struct DiffSide<'p> {
    pub path: &'p str,
    pub executable: bool,
}

impl DiffSide<'_> {
    /// Of a file's permissions, git knows only whether its owner can run it.
    fn mode(self) -> &'static str {
        if self.executable { "100755" } else { "100644" }
    }
}

impl Rewrite<'_> {
    /// A diff that `git apply` accepts, for the file at the relative `path`, which is not executable.
    pub fn unified_diff(&self, path: &str, event: FileEvent) -> String {
        let side = DiffSide { path, executable: false };
        self.diff_between(side, side, event)
    }

    /// As [`Self::diff_between`], always under git's header. Among the diffs of other files, one
    /// without it would be read as the hunks of a rename before it.
    pub(crate) fn git_diff(&self, old: DiffSide, new: DiffSide, event: FileEvent) -> String {
        let diff = self.diff_between(old, new, event);
        match diff.starts_with("--- ") {
            true => format!(
                "diff --git {} {}\n{diff}",
                git_name("a/", old.path),
                git_name("b/", new.path)
            ),
            false => diff,
        }
    }

    /// As [`Self::unified_diff`], for a file that may also change its name or its mode.
    pub(crate) fn diff_between(&self, old: DiffSide, new: DiffSide, event: FileEvent) -> String {
        let (old_name, new_name) = (git_name("a/", old.path), git_name("b/", new.path));
        // Git finds the end of a bare name with a space in it by a tab.
        let line = |name: &str| format!("{name}{}", if name.contains(' ') { "\t" } else { "" });
        let (mut old_line, mut new_line) = (line(&old_name), line(&new_name));
        // An empty file has no hunk, so only these lines can say that it comes, goes or is renamed.
        let mut diff = String::new();
        match event {
            FileEvent::Modified => {
                if old.executable != new.executable {
                    _ = writeln!(diff, "old mode {}\nnew mode {}", old.mode(), new.mode());
                }
                if old.path != new.path {
                    let (from, to) = (git_name("", old.path), git_name("", new.path));
                    _ = writeln!(diff, "rename from {from}\nrename to {to}");
                }
            }
            FileEvent::Created => {
                _ = writeln!(diff, "new file mode {}", new.mode());
                old_line = "/dev/null".into();
            }
            FileEvent::Removed => {
                _ = writeln!(diff, "deleted file mode {}", old.mode());
                new_line = "/dev/null".into();
            }
        }
        if !diff.is_empty() {
            diff.insert_str(0, &format!("diff --git {old_name} {new_name}\n"));
        }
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
