//! An entry that is only ever added to, and is read from its end.
//!
//! Each line is LF, the tag of its JSON, a space and the JSON. The LF comes first, so that a torn
//! line does not spoil the next.

use std::iter;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::backend::Backend;
use crate::diagnostic::store_error::StoreError;
use crate::disk::digest;

/// The size past which a log that is trimmed loses its older half.
pub(super) const MAX_LOG_BYTES: u64 = 2 << 20;

/// How much is read at first. Most questions are answered by the last few lines.
const FIRST_READ_BYTES: u64 = 4 << 10;

pub(super) fn line(record: &impl Serialize) -> Result<String, StoreError> {
    let json = serde_json::to_string(record).map_err(|_| StoreError::Damaged)?;
    Ok(format!("\n{} {json}", digest::of(&json).tag()))
}

/// `None` if `line`, which comes without its LF, is torn.
pub(super) fn parse<R: DeserializeOwned>(line: &[u8]) -> Option<R> {
    let (tag, json) = str::from_utf8(line).ok()?.split_once(' ')?;
    (digest::of(json).tag().to_string() == tag).then(|| serde_json::from_str(json).ok())?
}

pub(super) struct Log<'a> {
    pub backend: &'a dyn Backend,
    pub folder: String,
    pub name: String,
}

impl<'a> Log<'a> {
    /// Gives the log's new length.
    pub fn add(&self, record: &impl Serialize) -> Result<u64, StoreError> {
        self.backend.append(&self.folder, &self.name, line(record)?.as_bytes())
    }

    /// As [`add`](Self::add), and then drops the older lines if the log is over `limit` bytes. The
    /// last line always stays. A line that another call adds at that moment is lost.
    pub fn add_within(&self, record: &impl Serialize, limit: u64) -> Result<(), StoreError> {
        if self.add(record)? > limit {
            _ = self.trim(limit.min(MAX_LOG_BYTES) as usize / 2);
        }
        Ok(())
    }

    fn trim(&self, len: usize) -> Result<(), StoreError> {
        let bytes = self.backend.get(&self.folder, &self.name)?.unwrap_or_default();
        let start = memchr::memrchr(b'\n', &bytes[..bytes.len().saturating_sub(len)]);
        self.backend.put(&self.folder, &self.name, &bytes[start.unwrap_or(0)..])
    }

    /// The records, newest first, with `None` for each torn line. No more is read than is asked for.
    pub fn newest_first<R: DeserializeOwned>(
        self,
    ) -> impl Iterator<Item = Result<Option<R>, StoreError>> + use<'a, R> {
        let (mut bytes, mut start, mut len) = (Vec::new(), None, FIRST_READ_BYTES);
        iter::from_fn(move || {
            loop {
                let is_all_read = start == Some(0);
                match memchr::memrchr(b'\n', &bytes) {
                    Some(at) => return Some(Ok(parse(&bytes.split_off(at)[1..]))),
                    None if is_all_read => return bytes.drain(..).next().map(|_| Ok(None)),
                    None => {}
                }
                match self.backend.read_back(&self.folder, &self.name, start, len) {
                    Ok((at, earlier)) => {
                        bytes = [earlier, std::mem::take(&mut bytes)].concat();
                        (start, len) = (Some(at), len * 4);
                    }
                    Err(error) => {
                        (start, bytes) = (Some(0), Vec::new());
                        return Some(Err(error));
                    }
                }
            }
        })
    }
}
