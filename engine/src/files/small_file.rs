//! Reading the files that hledit consults unasked, such as `.gitignore`. Anything may have their names.

use std::fs::File;
use std::io::Read;
use std::path::Path;

/// No real file of rules comes near this.
const MAX_BYTES: u64 = 16 << 20;

/// The content of `path`, if that is a regular file that can be read.
pub(crate) fn read(path: &Path) -> Option<Vec<u8>> {
    head(path, MAX_BYTES)
}

/// As [`read`], but only the first `most` bytes.
pub(crate) fn head(path: &Path, most: u64) -> Option<Vec<u8>> {
    // Opening a pipe would block. So would reading some files of `/proc`, which have no length.
    let length = path.metadata().ok().filter(|it| it.is_file())?.len().min(most);
    let mut bytes = Vec::with_capacity(length as usize);
    File::open(path).ok()?.take(length).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// As [`read`], as text with no BOM.
pub(crate) fn text(path: &Path) -> Option<String> {
    Some(encoding_rs::UTF_8.decode_with_bom_removal(&read(path)?).0.into())
}
