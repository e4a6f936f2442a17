//! File names in the headers of a unified diff: quoting, dates, and the `a/` and `b/` prefixes.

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

pub(super) fn without_prefix<'n>(name: &'n str, prefix: &str) -> &'n str {
    name.strip_prefix(prefix).unwrap_or(name)
}

/// The file of a `diff --git` line whose two names are the same file.
pub(super) fn git_name(names: &str) -> Option<String> {
    if names.starts_with('"') {
        let (old, rest) = split_name(names)?;
        return common_name(&old, &split_name(rest.trim_start())?.0).map(str::to_owned);
    }
    // Bare names may hold spaces, but git's prefixes are of one length, so they part in the middle.
    let (old, rest) = names.split_at_checked(names.len() / 2)?;
    common_name(old, rest.strip_prefix(' ')?).map(str::to_owned)
}

/// Whether `date` is the start of 1970 in some time zone, which is how `diff -N` marks a missing file.
pub(super) fn is_epoch(date: &str) -> bool {
    ["1970-01-01 ", "1969-12-31 "].iter().any(|day| date.trim_start().starts_with(day))
}
