//! All that a file or a folder has besides its name and its content.

use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::io::{self, ErrorKind};
use std::path::Path;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};

use super::platform;

const ESCAPED: &AsciiSet = &CONTROLS.add(b'%');

/// Stores and journals keep this as JSON, so its fields are part of their format.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Properties {
    /// The permission bits, as `chmod` takes them. Windows has only 0o644 and 0o444.
    pub mode: u32,
    /// The numbers of the user and the group, where the system has them.
    pub owner: Option<(u32, u32)>,
    /// Extended attributes and the access list, percent-encoded. `None` if they are not known.
    pub attributes: Option<BTreeMap<String, String>>,
}

/// What to do about a property that this user or this file system cannot give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfDenied {
    /// For a replacement, since refusing leaves the original.
    Refuse,
    /// For what comes back from a deletion, since refusing would leave nothing.
    GoWithout,
}

fn attributes(file: &File, path: &Path) -> io::Result<BTreeMap<String, String>> {
    let text = |bytes: Vec<u8>| percent_encode(&bytes, ESCAPED).to_string();
    let found = platform::attributes(file, path)?;
    Ok(found.into_iter().map(|(name, value)| (text(name), text(value))).collect())
}

impl Properties {
    pub(super) fn of(file: &File, path: &Path, metadata: &Metadata) -> io::Result<Self> {
        let (mode, owner) = (platform::mode(metadata), platform::owner(metadata));
        Ok(Self { mode, owner, attributes: Some(attributes(file, path)?) })
    }

    pub(super) fn of_folder(path: &Path) -> io::Result<Self> {
        let folder = platform::open_folder(path)?;
        Self::of(&folder, path, &folder.metadata()?)
    }

    /// The order matters: a change of owner clears setuid and capabilities, and an access list
    /// sets mode bits.
    pub(super) fn give_to(&self, file: &File, path: &Path, if_denied: IfDenied) -> io::Result<()> {
        let goes_without = |error: &io::Error| {
            use ErrorKind::{InvalidInput, PermissionDenied, Unsupported};
            if_denied == IfDenied::GoWithout
                && matches!(error.kind(), PermissionDenied | Unsupported | InvalidInput)
        };
        let (mut mode, present_owner) = (self.mode, platform::owner(&file.metadata()?));
        if let Some(owner) = self.owner.filter(|&owner| Some(owner) != present_owner) {
            match platform::set_owner(file, owner) {
                // Set-ID bits would lend the rights of whoever has the file now.
                Err(error) if goes_without(&error) => mode &= !0o6000,
                given => given?,
            }
        }
        if let Some(wanted) = &self.attributes {
            // A new file may have inherited an access list from its folder.
            let present = attributes(file, path)?;
            let extra = present.keys().filter(|name| !wanted.contains_key(*name));
            let lacking = wanted.keys().filter(|name| present.get(*name) != wanted.get(*name));
            let bytes = |text: &String| Vec::from_iter(percent_decode_str(text));
            for name in extra.chain(lacking) {
                let value = wanted.get(name).map(bytes);
                match platform::set_attribute(file, path, &bytes(name), value.as_deref()) {
                    Err(error) if goes_without(&error) => {}
                    set => set?,
                }
            }
        }
        platform::set_mode(file, mode)
    }
}
