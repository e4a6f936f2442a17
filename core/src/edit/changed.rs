//! Which lines differ between two versions, at a cost that grows with the stretch that changed.

use std::ops::Range;

use memchr::{memchr, memrchr};

use crate::edit::compare;
use crate::text::lines::{Text, count_breaks};

/// Equal starts and ends are skipped this many bytes at a time.
const CHUNK: usize = 128;

impl Text {
    /// The runs of lines in which `new` differs, each with the new lines that take its place.
    pub fn changed_lines(&self, new: &Self) -> Vec<(Range<usize>, Range<usize>)> {
        let (old, new) = (self.body().as_bytes(), new.body().as_bytes());
        let head = shared_length(old.chunks(CHUNK), new.chunks(CHUNK));
        let head = memrchr(b'\n', &old[..head]).map_or(0, |at| at + 1);
        let above = count_breaks(&old[..head]);
        let (old, new) = (&old[head..], &new[head..]);
        let tail = shared_length(old.rchunks(CHUNK), new.rchunks(CHUNK));
        let tail = memchr(b'\n', &old[old.len() - tail..]).map_or(0, |at| tail - at - 1);
        let [old, new] = [old, new].map(|bytes| {
            Self::new(&bytes[..bytes.len() - tail]).expect("whole lines of a text are a text")
        });
        let moved = |lines: &Range<usize>| lines.start + above..lines.end + above;
        let rewrite = compare::rewrite(&old, &new);
        rewrite.hunks().iter().map(|it| (moved(&it.old_lines), moved(&it.new_lines))).collect()
    }
}

/// The bytes in the equal chunks that both sides start with.
fn shared_length<'a, Chunks: Iterator<Item = &'a [u8]>>(ours: Chunks, theirs: Chunks) -> usize {
    ours.zip(theirs).take_while(|(ours, theirs)| ours == theirs).map(|(chunk, _)| chunk.len()).sum()
}
