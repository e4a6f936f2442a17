//! An entry that is only ever added to: records of commits, each written before its commit is made.
//!
//! Each line is LF, the tag of its JSON, a space and the JSON. The LF comes first, so that a line
//! that a kill has torn does not spoil the next. A line that fails its tag is passed over.

use hledit_core::plan::CallId;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::backend::Backend;
use crate::diagnostic::store_error::StoreError;
use crate::files::digest;

/// What became of a commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mark {
    Made,
    /// It failed, and changed nothing.
    Void,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Line<R> {
    Record(CallId, R),
    /// Of that call's last record.
    Mark(CallId, Mark),
}

/// A record that is not void.
pub(super) struct Logged<R> {
    pub call: CallId,
    pub record: R,
    pub is_marked: bool,
}

pub(super) struct Log<'a> {
    pub backend: &'a dyn Backend,
    pub folder: &'a str,
    pub name: &'a str,
}

impl Log<'_> {
    /// Gives the log's new length.
    pub fn add(&self, call: CallId, record: &impl Serialize) -> Result<u64, StoreError> {
        self.append(&Line::Record(call, record))
    }

    pub fn mark(&self, call: CallId, mark: Mark) -> Result<u64, StoreError> {
        self.append(&Line::<()>::Mark(call, mark))
    }

    fn append(&self, line: &Line<impl Serialize>) -> Result<u64, StoreError> {
        let json = serde_json::to_string(line).map_err(|_| StoreError::Damaged)?;
        let line = format!("\n{} {json}", digest::of(&json).tag());
        self.backend.append(self.folder, self.name, line.as_bytes())
    }

    /// Drops the oldest lines, so that about `len` bytes are left. The last line always stays.
    pub fn trim(&self, len: usize) -> Result<(), StoreError> {
        let bytes = self.backend.get(self.folder, self.name)?.unwrap_or_default();
        let start = memchr::memrchr(b'\n', &bytes[..bytes.len().saturating_sub(len)]);
        self.backend.put(self.folder, self.name, &bytes[start.unwrap_or(0)..])
    }

    /// Oldest first.
    pub fn read<R: DeserializeOwned>(&self) -> Result<Vec<Logged<R>>, StoreError> {
        let bytes = self.backend.get(self.folder, self.name)?.unwrap_or_default();
        let lines = bytes.split(|&byte| byte == b'\n').filter_map(|line| {
            let (tag, json) = str::from_utf8(line).ok()?.split_once(' ')?;
            (digest::of(json).tag().to_string() == tag).then(|| serde_json::from_str(json).ok())?
        });
        let mut records: Vec<Logged<R>> = Vec::new();
        for line in lines {
            match line {
                Line::Record(call, record) => {
                    records.push(Logged { call, record, is_marked: false })
                }
                Line::Mark(call, mark) => {
                    match (records.iter().rposition(|it| it.call == call), mark) {
                        (Some(last), Mark::Made) => records[last].is_marked = true,
                        (Some(last), Mark::Void) => _ = records.remove(last),
                        (None, _) => {}
                    }
                }
            }
        }
        Ok(records)
    }
}
