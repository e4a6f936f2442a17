//! Telling, after a kill, whether a rename was ours. Content cannot tell that, since anyone may
//! have made the same change.

use std::fs::{self, Metadata};
use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::platform;

/// What became of a call whose process died.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Verdict {
    Made,
    Void,
}

/// One file, as it was last written. A rename keeps the stamp; a write or a copy changes it.
///
/// The number alone would not do, as a new file may get that of one just deleted. The device is
/// left out, since its number may change at a restart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub(super) inode: u64,
    /// In nanoseconds since 1970.
    modified: u64,
    /// When it was made, if the file system keeps that. A rename can change it, as on NTFS and overlayfs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    created: Option<u64>,
}

#[cfg(any(test, feature = "simulation"))]
thread_local! {
    /// A test that rebuilds a folder as a power cut left it says here what each file stands for.
    pub(crate) static FORMER_STAMPS: std::cell::RefCell<std::collections::BTreeMap<Stamp, Stamp>> =
        Default::default();
}

impl Stamp {
    pub(super) fn new((_, inode): (u64, u64), metadata: &Metadata) -> Self {
        let nanos = |time: io::Result<SystemTime>| {
            Some(time.ok()?.duration_since(UNIX_EPOCH).ok()?.as_nanos() as u64)
        };
        let (modified, created) = (nanos(metadata.modified()), nanos(metadata.created()));
        let stamp = Self { inode, modified: modified.unwrap_or_default(), created };
        #[cfg(any(test, feature = "simulation"))]
        let stamp = FORMER_STAMPS.with_borrow(|stamps| {
            match stamps.iter().find(|(rebuilt, _)| rebuilt.inode == inode) {
                Some((rebuilt, former)) if *rebuilt == stamp => *former,
                Some((_, former)) => Self { modified: stamp.modified, ..*former },
                None => stamp,
            }
        });
        stamp
    }

    /// Whether both are of one file, and it was not written in between.
    pub(super) fn is_unwritten(self, other: Self) -> bool {
        (self.inode, self.modified) == (other.inode, other.modified)
    }

    /// Whether both are known to be of one file, though it may have been written in between.
    pub(super) fn is_same_file(self, other: Self) -> bool {
        self.is_unwritten(other)
            || self.created.is_some() && (self.inode, self.created) == (other.inode, other.created)
    }

    /// That of the file at `path`, if there is one that can be opened.
    pub fn at(path: &Path) -> Option<Self> {
        fs::symlink_metadata(path).ok().filter(Metadata::is_file)?;
        let file = platform::options().read(true).open(path).ok()?;
        let metadata = file.metadata().ok()?;
        Some(Self::new(platform::file_id(&file, &metadata).ok()?, &metadata))
    }
}

/// What a commit with no journal is about to do at one path. The store keeps it as JSON.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Receipt {
    /// The name beside the path that the new file has before, and the old one just after.
    pub(super) sibling: String,
    pub(super) old: Option<Stamp>,
    pub(super) new: Option<Stamp>,
}

impl Receipt {
    /// Whether the dead commit changed `path`. `None` if others have left no evidence either way.
    pub fn verdict(&self, path: &Path) -> Option<Verdict> {
        let (live, sibling) = (Stamp::at(path), Stamp::at(&path.with_file_name(&self.sibling)));
        let is = |found: Option<Stamp>, known| {
            found.zip(known).is_some_and(|(found, known)| found.is_same_file(known))
        };
        if is(live, self.new) || is(sibling, self.old) {
            Some(Verdict::Made)
        } else {
            (is(live, self.old) || is(sibling, self.new)).then_some(Verdict::Void)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn either_time_shows_a_file_to_be_the_same() {
        let stamp = |inode, modified, created| Stamp { inode, modified, created };
        let file = stamp(1, 2, Some(3));
        assert!(file.is_unwritten(stamp(1, 2, Some(9))));
        assert!(
            !file.is_unwritten(stamp(1, 9, Some(3))) && file.is_same_file(stamp(1, 9, Some(3)))
        );
        assert!(
            !file.is_same_file(stamp(1, 9, Some(9))) && !file.is_same_file(stamp(9, 2, Some(3)))
        );
        assert!(!stamp(1, 2, None).is_same_file(stamp(1, 9, None)));
    }
}
