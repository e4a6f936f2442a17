//! Giving names to files and folders, and taking them away.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use super::error::DiskError;
use super::platform;
use super::seam::{Step, attempt};

/// Gives each of two files the other's name, in one step. False if the system cannot.
pub(super) fn exchange(one: &Path, other: &Path) -> Result<bool, DiskError> {
    #[cfg(any(test, feature = "simulation"))]
    if !super::seam::hook::CAN_EXCHANGE.get() {
        return Ok(false);
    }
    attempt(Step::Rename, || platform::exchange(one, other))
}

/// A rename that never overwrites.
pub(super) fn rename_to_free_name(from: &Path, to: &Path) -> Result<(), DiskError> {
    let rename = || platform::rename_to_free_name(from, to);
    attempt(Step::Rename, || platform::retry_while_blocked(rename))
        .map_err(|error| if error.is(ErrorKind::AlreadyExists) { DiskError::Exists } else { error })
}

pub(super) fn remove_file(path: &Path) -> Result<(), DiskError> {
    attempt(Step::Remove, || platform::retry_while_blocked(|| fs::remove_file(path)))
}

/// Fails unless the folder is empty.
pub(super) fn remove_folder(path: &Path) -> Result<(), DiskError> {
    attempt(Step::Remove, || fs::remove_dir(path))
}
