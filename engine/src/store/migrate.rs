//! The migration of a store of format 1. No other code knows that format.
//!
//! The new logs are written beside the old ones, under names that format 1 does not use, and the
//! versions stay where they are. One rename of the whole folder then makes it a store of format 2. A
//! migration that is killed before that has changed nothing that format 1 reads, and starts again.

mod convert;
mod format_1;
#[cfg(all(test, unix))]
mod tests;

use std::fs::{self, File};
use std::path::Path;

use super::folder::{
    FORMAT_FOLDER, JOURNALS, MIGRATED, check_private, if_present, list, open_to_lock, store_io,
};
use crate::diagnostic::store_error::StoreError;
use crate::disk::seam::{Durable, Step, sync};
use crate::disk::{create_lasting_folder, journal_v1, lock_file, platform};

/// Migrates the store of format 1 in `state`, if there is one that this user may use.
pub(super) fn migrate(state: &Path) -> Result<(), StoreError> {
    let (old, new) = (state.join("v1"), state.join(FORMAT_FOLDER));
    match check_private(state, &old) {
        Ok(true) => {}
        Ok(false) | Err(StoreError::NotPrivate(_)) => return Ok(()),
        Err(error) => return if old.exists() { Err(error) } else { Ok(()) },
    }
    let lock_path = state.join("migration.lock");
    let lock = open_to_lock(&lock_path)?;
    let _lock = lock_file(&lock, &lock_path)?;
    if new.exists() {
        return Ok(());
    }
    let store = format_1::read(&old)?;
    let keys = Vec::from_iter(store.paths.iter().map(|path| path.key.clone()));
    let files = old.join("files");
    for ((folder, name), text) in convert::convert(store)? {
        store_io(|| platform::create_private_folder(&files.join(&folder)))?;
        store_io(|| fs::write(files.join(folder).join(name), text))?;
    }
    migrate_journals(&old)?;
    // The count is taken anew.
    if_present(|| fs::remove_file(old.join("usage")))?;
    let mark = store_io(|| File::create(old.join(MIGRATED)))?;
    let is_synced = sync(Step::Store, Durable::FileSystem(&mark)).is_ok();
    drop(mark);
    store_io(|| fs::rename(&old, &new))?;
    sync(Step::Store, Durable::Folder(state))?;

    // Nothing reads what is left of format 1. If it stays, it expires as any entry does.
    _ = fs::remove_dir_all(new.join("journal"));
    if is_synced {
        _ = fs::remove_dir_all(new.join("files/calls"));
        _ = fs::remove_file(new.join("files/previews/tags"));
        for (key, name) in keys.iter().flat_map(|key| format_1::LOGS.map(|name| (key, name))) {
            _ = fs::remove_file(new.join("files").join(key.as_str()).join(name));
        }
    }
    Ok(())
}

fn migrate_journals(old: &Path) -> Result<(), StoreError> {
    let (from, to) = (old.join("journal"), old.join(JOURNALS));
    // An older release may have settled a journal since a killed migration copied it.
    if_present(|| fs::remove_dir_all(&to))?;
    for journal in list(&from)?.into_iter().filter(|it| it.name.ends_with(".journal")) {
        create_lasting_folder(Step::Store, &to)?;
        journal_v1::convert(&from.join(&journal.name), &to)?;
    }
    Ok(())
}
