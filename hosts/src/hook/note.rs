//! What the first hook leaves in the store for the second, for each file.
//!
//! A sandboxed command may be able to write the store. So a note is found by a path of the event,
//! and can only ever lead to other line endings, BOM or last line breaks than the host wrote.

use hledit_core::Revision;
use serde::{Deserialize, Serialize};

use super::scene::{File, Scene};
use crate::endings::{BOM, are_alike};

#[derive(Serialize, Deserialize)]
pub(super) struct Note {
    #[serde(skip)]
    pub before: Option<Vec<u8>>,
    pub expected: Expected,
    /// The name of the file that this one is moved from, whose bytes `before` then has.
    pub renamed_from: Option<String>,
    /// The code and the words of each warning that depends on how the edit was said.
    pub warnings: Vec<(String, String)>,
}

/// What the file will be once the host has made its edit, and nobody else one.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Expected {
    Gone,
    /// What our own edit would leave. The host's result is like it but for endings.
    Text(String),
    /// The [`digest`] of the result of an edit that matches only loosely.
    Loosely(String),
    Unknown,
}

impl Expected {
    pub fn loosely(text: &str) -> Self {
        Self::Loosely(digest(text))
    }

    /// Whether a file with this text is just what the host wrote.
    pub fn is_met_by(&self, text: &str) -> bool {
        match self {
            Self::Text(expected) => are_alike(expected, text),
            Self::Loosely(expected) => *expected == digest(text),
            Self::Gone | Self::Unknown => false,
        }
    }
}

fn digest(text: &str) -> String {
    Revision::of(squeezed(text)).hex()
}

/// `text` without white space, and with [`plain`] characters.
pub(super) fn squeezed(text: &str) -> String {
    text.chars().filter(|&it| !it.is_whitespace() && it != BOM).map(plain).collect()
}

/// The ASCII character that hosts take a typographic one for.
pub(super) fn plain(character: char) -> char {
    match character {
        '\u{2018}'..='\u{201b}' => '\'',
        '\u{201c}'..='\u{201f}' => '"',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' | '\u{205f}' | '\u{3000}' => ' ',
        other => other,
    }
}

impl Note {
    /// Stored as a line of JSON, with the file's bytes after it if there was a file.
    pub fn leave(&self, scene: &Scene, path: &str) {
        let Ok(mut bytes) = serde_json::to_vec(self) else { return };
        self.before.iter().for_each(|before| bytes.extend(b"\n".iter().chain(before)));
        _ = scene.fs.put_note(path, &scene.key, &bytes);
    }

    pub fn take(scene: &Scene, file: &File) -> Option<Self> {
        let bytes = scene.fs.take_note(&file.path, &scene.key).ok()??;
        let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
        let note = serde_json::from_slice(parts.next()?).ok()?;
        Some(Self { before: parts.next().map(Into::into), ..note })
    }
}
