//! Encodings, and which one a file is in.

use std::cell::OnceCell;
use std::collections::HashSet;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use hledit_core::excerpt;

use crate::diagnostic::{ArgumentError, EncodingError};
use crate::files::conventions::Conventions;

/// An encoding that the caller named or the project declares. A BOM outranks it, and nothing is guessed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Codec(pub(super) &'static Encoding, Option<Subset>);

/// An older encoding whose label the Encoding Standard gives to a Windows code page that extends
/// it. Files are read as that code page, since many are mislabelled, but not written so.
#[derive(Clone, Copy, Debug)]
struct Subset {
    name: &'static str,
    /// From 0x80 to this byte, it lacks the code page's characters.
    last_lacking: u8,
}

impl Subset {
    fn named(label: &str, encoding: &'static Encoding) -> Option<Self> {
        let label = label.trim().to_ascii_lowercase();
        let (name, last_lacking) = match encoding.name().strip_prefix("windows-")? {
            code_page if label.ends_with(code_page) => return None,
            "1252" if label.ends_with("ascii") || label.starts_with("ansi") => ("ASCII", 0xff),
            "1252" => ("ISO-8859-1", 0x9f),
            "1254" => ("ISO-8859-9", 0x9f),
            "874" => ("ISO-8859-11", 0x9f),
            _ => return None,
        };
        Some(Self { name, last_lacking })
    }
}

impl Codec {
    pub const UTF_8: Self = Self(UTF_8, None);

    pub fn named(label: &str) -> Result<Self, ArgumentError> {
        Encoding::for_label_no_replacement(label.as_bytes())
            .map(|encoding| Self(encoding, Subset::named(label, encoding)))
            .ok_or_else(|| ArgumentError::Encoding(excerpt(label)))
    }

    pub(super) fn of(self, bytes: &[u8]) -> Self {
        Encoding::for_bom(bytes).map_or(self, |(encoding, _)| Self(encoding, None))
    }

    /// Refuses a character of `text` that the named subset lacks, unless the `old` text had it.
    pub(super) fn check_subset(self, text: &str, old: &str) -> Result<(), EncodingError> {
        let Some(Subset { name, last_lacking }) = self.1 else { return Ok(()) };
        let mut seen = HashSet::new();
        let mut characters = text.chars().filter(|&c| !c.is_ascii() && seen.insert(c));
        let is_foreign = |&character: &char| {
            let bytes = self.encode(&character.to_string());
            bytes.ok().is_none_or(|bytes| (0x80..=last_lacking).contains(&bytes[0]))
                && !old.contains(character)
        };
        let foreign = characters.find(is_foreign);
        foreign.map_or(Ok(()), |character| {
            Err(EncodingError::Unmappable { encoding: name, character })
        })
    }

    /// Whether a file that starts with `head` is certainly binary.
    pub(super) fn is_binary(self, head: &[u8]) -> bool {
        !self.of(head).is_utf16() && memchr::memchr(0, head).is_some()
    }

    pub(super) fn is_utf16(self) -> bool {
        self.0 == UTF_16LE || self.0 == UTF_16BE
    }

    pub(super) fn decode(self, bytes: &[u8]) -> Option<String> {
        self.0.decode_without_bom_handling_and_without_replacement(bytes).map(Into::into)
    }

    /// Bytes that may not read back as `text`.
    pub(super) fn encode_loosely(self, text: &str) -> Vec<u8> {
        // The Encoding Standard has no UTF-16 encoder.
        match self.is_utf16() {
            true => text
                .encode_utf16()
                .flat_map(if self.0 == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes })
                .collect(),
            false => self.0.encode(text).0.into(),
        }
    }

    pub(super) fn encode(self, text: &str) -> Result<Vec<u8>, EncodingError> {
        let bytes = self.encode_loosely(text);
        let back = self.decode(&bytes).unwrap_or_default();
        if back == text {
            return Ok(bytes);
        }
        let survives =
            |c: &char| self.decode(&self.encode_loosely(&c.to_string())) == Some(c.to_string());
        let encoding = self.0.name();
        Err(text.chars().filter(|c| !c.is_ascii()).find(|c| !survives(c)).map_or(
            EncodingError::RoundTrip(encoding),
            |character| EncodingError::Unmappable { encoding, character },
        ))
    }
}

/// How the text of one file becomes bytes: as the caller says, or else as the project declares.
///
/// Declarations are often wrong, so the bytes come first. The project is asked only about a new file,
/// a file that is not UTF-8, and a file of ASCII that gains another character.
pub(crate) struct Format {
    named: Option<Codec>,
    path: PathBuf,
    conventions: OnceCell<Conventions>,
}

impl Format {
    pub fn new(named: Option<Codec>, path: &Path) -> Self {
        Self { named, path: path.to_owned(), conventions: OnceCell::new() }
    }

    pub(super) fn path(&self) -> &Path {
        &self.path
    }

    pub(super) fn conventions(&self) -> &Conventions {
        self.conventions.get_or_init(|| Conventions::of(&self.path))
    }

    /// The encoding to try first.
    pub(super) fn assumed(&self) -> Codec {
        self.named.unwrap_or(Codec::UTF_8)
    }

    /// The project's encoding, unless the caller named one.
    pub(super) fn declared(&self) -> Option<Codec> {
        self.named.is_none().then(|| Codec::named(self.conventions().encoding.as_ref()?).ok())?
    }

    pub fn declared_name(&self) -> Option<&'static str> {
        self.declared().map(|Codec(encoding, subset)| subset.map_or(encoding.name(), |it| it.name))
    }

    /// The project's encoding, for `bytes` that are not UTF-8 text, unless they are plainly in another.
    pub(super) fn declared_for(&self, bytes: &[u8]) -> Option<Codec> {
        if Encoding::for_bom(bytes).is_some() {
            return None;
        }
        if memchr::memchr(0, bytes).is_some() {
            return may_be_utf16(bytes).then(|| self.declared())?.filter(|it| it.is_utf16());
        }
        // UTF-8 with a stray byte would be read as nonsense, and its new text written as another.
        let (mut wide, mut stray) = (0, 0);
        for chunk in bytes.utf8_chunks() {
            wide += chunk.valid().bytes().filter(|&byte| byte >= 0xC0).count();
            stray += chunk.invalid().len();
        }
        self.declared().filter(|it| !it.is_utf16() && wide < stray)
    }
}

/// Whether `bytes` start as UTF-16 text with no BOM does, and as few binary files do: with zero
/// bytes, but no NUL character.
pub(super) fn may_be_utf16(bytes: &[u8]) -> bool {
    let head = &bytes[..bytes.len().min(1024)];
    memchr::memchr(0, head).is_some() && !head.as_chunks().0.contains(&[0, 0])
}
