//! File names in the headers of a unified diff: quoting, dates, and the `a/` and `b/` prefixes.

use std::collections::HashSet;

use super::section::{FileAction, FileSection, Naming};

/// How many spaces of a `diff --git` line are tried as the one between its names.
const MOST_SPLITS: usize = 64;

pub(super) const NO_FILE: &str = "/dev/null";

/// The name that `text` starts with, and what follows it. A bare name ends at a tab.
pub(super) fn split_name(text: &str) -> Option<(String, &str)> {
    if let Some(quoted) = text.strip_prefix('"') {
        return unquote(quoted);
    }
    let (name, rest) = text.split_once('\t').unwrap_or((text.trim_end(), ""));
    (!name.is_empty()).then(|| (name.to_owned(), rest))
}

/// Reads C escapes up to the closing quote, as git writes them.
fn unquote(text: &str) -> Option<(String, &str)> {
    let (mut name, mut bytes) = (Vec::new(), text.bytes().enumerate());
    loop {
        name.push(match bytes.next()? {
            (at, b'"') => return Some((String::from_utf8(name).ok()?, &text[at + 1..])),
            (_, b'\\') => match bytes.next()? {
                (at, b'0'..=b'3') => {
                    bytes.nth(1);
                    u8::from_str_radix(text.get(at..at + 3)?, 8).ok()?
                }
                (_, letter) => {
                    let place = b"abtnvfr\"\\".iter().position(|&known| known == letter)?;
                    b"\x07\x08\t\n\x0b\x0c\r\"\\"[place]
                }
            },
            (_, byte) => byte,
        });
    }
}

/// The one file that an old and a new name stand for, without their prefixes.
///
/// `a/f` and `b/f` are `f`, as are `old/f` and `new/f`. So are `f.orig` and `f`, in either order.
pub(super) fn common_name<'n>(old: &'n str, new: &'n str) -> Option<&'n str> {
    if old == new {
        return Some(new);
    }
    let below = |name: &'n str| Some(name.split_once('/').filter(|(top, _)| !top.is_empty())?.1);
    if let Some(name) = below(old).filter(|&name| Some(name) == below(new)) {
        return Some(name);
    }
    let (old, new) = (without_prefix(old, "a/"), without_prefix(new, "b/"));
    let is_backup = |long: &str, short| {
        long.strip_prefix(short)
            .is_some_and(|suffix| ["", "~", ".orig", ".bak", ".old", ".new"].contains(&suffix))
    };
    is_backup(old, new).then_some(new).or(is_backup(new, old).then_some(old))
}

fn without_prefix<'n>(name: &'n str, prefix: &str) -> &'n str {
    name.strip_prefix(prefix).unwrap_or(name)
}

/// The file of a `diff --git` line whose two names are the same file.
pub(super) fn git_name(names: &str) -> Option<String> {
    if names.starts_with('"') {
        let (old, rest) = split_name(names)?;
        return common_name(&old, &split_name(rest.trim_start())?.0).map(str::to_owned);
    }
    // Bare names may hold spaces, so the spaces are tried from the middle outwards.
    let mut spaces = Vec::from_iter(names.match_indices(' ').map(|(at, _)| at));
    spaces.sort_by_key(|at| at.abs_diff(names.len() / 2));
    spaces.truncate(MOST_SPLITS);
    spaces.into_iter().find_map(|at| common_name(&names[..at], &names[at + 1..])).map(str::to_owned)
}

/// Whether `date` is the start of 1970 in some time zone, which is how `diff -N` marks a missing file.
pub(super) fn is_epoch(date: &str) -> bool {
    let date = date.trim();
    let is_day = |iso: &str, day: &str| {
        date.starts_with(iso)
            || (date.starts_with(day) && date.contains(&format!(" {}", &iso[..4])))
    };
    let seconds = date.split(':').nth(2).unwrap_or("00");
    (is_day("1970-01-01 ", "Thu Jan  1 ") || is_day("1969-12-31 ", "Wed Dec 31 "))
        && seconds.starts_with("00")
}

/// The prefixes that a diff's old names have, and those of its new ones, each with its `/`.
///
/// Two names of one file show theirs by where they differ. A name beside `/dev/null` cannot, so it
/// is read like the others of its side.
#[derive(Default)]
pub(super) struct Prefixes([HashSet<String>; 2]);

impl Prefixes {
    /// Takes an old and a new name, each with the path that it was found to stand for.
    pub fn note(&mut self, names: [(&str, &str); 2]) {
        for (side, (name, path)) in self.0.iter_mut().zip(names).filter(|it| it.1.0 != NO_FILE) {
            side.extend(name.strip_suffix(path).map(str::to_owned));
        }
    }

    /// Takes the prefix off a lone name, if it is known to have one.
    pub fn strip_from(&self, section: &mut FileSection) {
        let Some(diff) = section.diff.as_mut().filter(|diff| diff.naming == Naming::Lone) else {
            return;
        };
        let is_new = matches!(section.action, FileAction::Add { .. });
        let (known, usual) = if is_new { (&self.0[1], "b/") } else { (&self.0[0], "a/") };
        let top = section.path.find('/').map_or("", |at| &section.path[..=at]);
        if known.contains(top) || (top == usual && !known.contains("")) {
            section.path = section.path[top.len()..].to_owned();
        } else if top == usual || !known.contains("") {
            return;
        }
        diff.naming = Naming::Plain;
    }
}
