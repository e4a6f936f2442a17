//! Reading a file once, in bounded memory, while another thread hashes what has been read.

use std::sync::mpsc::{Sender, channel};
use std::thread;

use hledit_core::Revision;

use super::digest;
use super::error::{DiskError, check_size};
use super::seam::{Step, attempt};
use super::source::{CHUNK_BYTES, Source};

/// From this size on, hashing takes longer than starting a thread for it.
pub(crate) const HASH_ASIDE_BYTES: usize = 512 << 10;

/// Enough that the hashing thread, which is the slower, never waits.
const BUFFERS: usize = 4;

/// A buffer that goes back to the reader once it is hashed, since fresh memory is slow to touch.
struct Lent {
    buffer: Vec<u8>,
    len: usize,
    home: Sender<Vec<u8>>,
}

impl AsRef<[u8]> for Lent {
    fn as_ref(&self) -> &[u8] {
        &self.buffer[..self.len]
    }
}

impl Drop for Lent {
    fn drop(&mut self) {
        _ = self.home.send(std::mem::take(&mut self.buffer));
    }
}

impl Source {
    /// Passes the file to `consume`, a chunk at a time, and gives the revision of those very bytes.
    pub fn stream<E: From<DiskError>>(
        &self,
        mut consume: impl FnMut(&[u8]) -> Result<(), E>,
    ) -> Result<Revision, E> {
        if self.metadata.len() < HASH_ASIDE_BYTES as u64 {
            let bytes = self.read()?;
            return consume(&bytes).map(|()| digest::of(bytes));
        }
        thread::scope(|scope| {
            let ((to_hasher, chunks), (home, returned)) = (channel::<Lent>(), channel());
            let hasher = attempt(Step::Read, || {
                thread::Builder::new().spawn_scoped(scope, || digest::of_pieces(chunks))
            })?;
            let mut total = 0;
            for mut buffer in (0..BUFFERS).map(|_| vec![0; CHUNK_BYTES]).chain(&returned) {
                let chunk @ [_, ..] = self.read_chunk(&mut buffer)? else { break };
                total += chunk.len() as u64;
                check_size(total)?;
                consume(chunk)?;
                _ = to_hasher.send(Lent { len: chunk.len(), buffer, home: home.clone() });
            }
            drop(to_hasher);
            Ok(hasher.join().expect("hashing does not panic"))
        })
    }
}
