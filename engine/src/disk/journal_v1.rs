//! Converting a pending journal of store format 1. Only the store's migration uses this.
//!
//! Such a journal is a JSON list of entries, then each entry's old and new bytes. It has no stamps
//! and no marks, so they are taken from the files as they are found at the conversion.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde_json::{Value, json};

use super::error::DiskError;
use super::evidence::Stamp;
use super::journal::{Entry, Header, Journal, Mark, Method};
use super::lock::lock_file;
use super::names::remove_file;
use super::properties::Properties;
use super::seam::{Step, attempt};
use super::source::Source;

/// Writes the journal at `old` anew in `folder`, under the same name, and leaves `old` as it is.
/// One that its writer had not got to list its entries in staged nothing, and is passed over.
pub(crate) fn convert(old: &Path, folder: &Path) -> Result<(), DiskError> {
    let file = match attempt(Step::Journal, || File::options().read(true).write(true).open(old)) {
        Err(error) if error.is_missing() => return Ok(()),
        opened => opened?,
    };
    // An older hledit may still be at work on it.
    let _lock = lock_file(&file, old)?;
    let (mut rest, mut list) = (BufReader::new(&file), Vec::new());
    attempt(Step::Journal, || rest.read_until(b'\n', &mut list))?;
    let Some(header) = header(&list).filter(|_| old.exists()) else { return Ok(()) };
    let path = folder.join(old.file_name().unwrap_or_default());
    // A conversion that was killed may have left a part.
    _ = remove_file(&path);
    let marks = marks(&header.entries);
    let journal = Journal::write(path, header, |writer| io::copy(&mut rest, writer).map(drop))?;
    marks.iter().try_for_each(|mark| journal.mark_durably(mark))
}

fn header(list: &[u8]) -> Option<Header> {
    let mut header = Header::default();
    for mut entry in serde_json::from_slice::<Vec<Value>>(list).ok()? {
        // A file that was to come back had its owner in its mode.
        let owned = entry.pointer("/new/mode/owned").cloned();
        let owned = owned.map(serde_json::from_value::<(u32, (u32, u32))>).transpose().ok()?;
        if let Some((mode, _)) = owned {
            entry["new"]["mode"] = json!({ "exact": mode });
        }
        let entry: Entry = serde_json::from_value(entry).ok()?;
        header.restore.extend(owned.map(|(mode, owner)| {
            (entry.path.clone(), Properties { mode, owner: Some(owner), attributes: None })
        }));
        header.entries.push(entry);
    }
    Some(header)
}

fn marks(entries: &[Entry]) -> Vec<Mark> {
    // Files were staged in order, and then renamed in order. So if one is there and a later one is
    // not, no rename had begun.
    let staged = entries.iter().filter(|entry| entry.new.is_some() && entry.method.is_none());
    if !staged.map(|entry| entry.staged.exists()).is_sorted() {
        return Vec::new();
    }
    let stamp = |entry: &Entry| match (entry.method, entry.new.as_ref()?) {
        (Some(Method::InPlace), _) => Stamp::at(&entry.path),
        (_, new) => Stamp::at(&entry.staged).or_else(|| {
            let live = Source::open(&entry.path).and_then(|source| source.read());
            Stamp::at(&entry.path).filter(|_| live.is_ok_and(|live| new.is_of(&live)))
        }),
    };
    let in_place = (0..entries.len()).filter(|&at| entries[at].method == Some(Method::InPlace));
    let ready = Mark::Ready(entries.iter().map(stamp).collect());
    [ready].into_iter().chain(in_place.map(Mark::Writing)).collect()
}
