//! Which entries go: those that have expired, and more when the store is full.
//!
//! Of the latter, the least recently used go first, except that what an undo of each file's last edits needs goes
//! last. So one busy file pushes out its own old versions before the last steps of other files.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::time::{Duration, SystemTime};

use hledit_core::Revision;

use super::backend::{EDITED, ENTRY_OVERHEAD_BYTES, Entry, PATH_LOG};

/// How many versions of an edited file are favoured.
const FAVOURED_VERSIONS: usize = 4;

/// How many entries of any other kind are favoured in one folder. Only that of the calls has so many.
const FAVOURED_RECORDS: usize = 1000;

/// How long a version is kept after its last use, if no call changed the file from or to it.
const READ_LIFE: Duration = Duration::from_secs(7 * 24 * 3600);

/// The same for everything else.
pub(super) const LIFE: Duration = Duration::from_secs(90 * 24 * 3600);

fn version_of(entry: &Entry) -> Option<Revision> {
    Revision::from_hex(&entry.name)
}

/// Whether `entry` tells of its folder's versions, and so must stay as long as any of them.
fn describes_versions(entry: &Entry) -> bool {
    [PATH_LOG, EDITED].contains(&&*entry.name)
}

/// The names of those of one folder's `entries` that have expired. `edited` gives the versions that
/// calls changed the file from or to, or `None` if that cannot be read.
pub(super) fn expired(
    entries: &[Entry],
    age: impl Fn(&Entry) -> Duration,
    edited: impl FnOnce() -> Option<HashSet<Revision>>,
) -> Vec<&str> {
    let was_edited = entries.iter().any(|entry| entry.name == EDITED);
    let is_in_doubt = |it: &Entry| version_of(it).is_some() && (READ_LIFE..LIFE).contains(&age(it));
    let edited = match was_edited && entries.iter().any(is_in_doubt) {
        true => edited(),
        false => Some(HashSet::new()),
    };
    let is_only_read = |entry: &Entry| {
        version_of(entry).zip(edited.as_ref()).is_some_and(|(it, edited)| !edited.contains(&it))
    };
    let last_use = entries.iter().map(&age).min().unwrap_or_default();
    let has_expired = |entry: &&Entry| match describes_versions(entry) {
        true => last_use >= if was_edited { LIFE } else { READ_LIFE },
        false => age(entry) >= if is_only_read(entry) { READ_LIFE } else { LIFE },
    };
    entries.iter().filter(has_expired).map(|entry| &*entry.name).collect()
}

/// The room that a call needs.
pub(super) struct Need {
    pub capacity: u64,
    pub bytes: u64,
    /// When the call began. What has been used since goes only if there is no room for it alone.
    pub since: SystemTime,
}

/// Calls `remove` with a folder and a name until the bytes that are needed fit well within the
/// capacity, which keeps evictions rare. Gives the bytes that are then in use.
pub(super) fn evict(
    mut folders: Vec<(String, Vec<Entry>)>,
    Need { capacity, bytes, since }: Need,
    mut remove: impl FnMut(&str, &str) -> bool,
) -> u64 {
    let target = (capacity / 4 * 3).min(capacity.saturating_sub(bytes));
    let mut all = Vec::new();
    for (folder, entries) in &mut folders {
        let last_use = entries.iter().map(|entry| entry.used_at).max().unwrap_or(since);
        entries.iter_mut().filter(|it| describes_versions(it)).for_each(|it| it.used_at = last_use);
        entries.sort_by_key(|entry| Reverse((entry.used_at, describes_versions(entry))));
        let favours = favours(entries, capacity / 4);
        all.extend(entries.iter().zip(favours).map(|(entry, favour)| (favour, &*folder, entry)));
    }
    // The favoured must leave room for versions that were only read.
    all.sort_by_key(|(_, _, entry)| Reverse(entry.used_at));
    let mut room = target / 3 * 2;
    for (is_favoured, _, entry) in &mut all {
        *is_favoured = *is_favoured && take(&mut room, entry);
    }
    let is_own = |entry: &Entry| entry.used_at >= since;
    let own: u64 = all.iter().filter(|(.., entry)| is_own(entry)).map(|(.., it)| size(it)).sum();
    let spares_own = own + bytes <= capacity / 16 * 15;
    all.sort_by_key(|&(is_favoured, _, it)| {
        (is_own(it), is_favoured, it.used_at, describes_versions(it))
    });
    let mut used: u64 = all.iter().map(|(_, _, entry)| size(entry)).sum();
    for (_, folder, entry) in all {
        if used > target && !(spares_own && is_own(entry)) && remove(folder, &entry.name) {
            used -= size(entry);
        }
    }
    used
}

/// For each of one folder's `entries`, newest first, whether it is favoured.
fn favours(entries: &[Entry], mut room: u64) -> Vec<bool> {
    let is_only_read = entries.iter().all(|it| version_of(it).is_some() || it.name == PATH_LOG);
    let (mut versions, mut records) = (0..FAVOURED_VERSIONS, 0..FAVOURED_RECORDS);
    let is_favoured = |entry| {
        let places = if version_of(entry).is_some() { &mut versions } else { &mut records };
        !is_only_read && places.next().is_some() && take(&mut room, entry)
    };
    entries.iter().map(is_favoured).collect()
}

fn take(room: &mut u64, entry: &Entry) -> bool {
    room.checked_sub(size(entry)).inspect(|left| *room = *left).is_some()
}

fn size(entry: &Entry) -> u64 {
    if entry.name == EDITED { 0 } else { entry.len + ENTRY_OVERHEAD_BYTES }
}
