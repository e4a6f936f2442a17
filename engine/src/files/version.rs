//! One version of a file: its bytes, the text that they encode, and their revision.

use std::collections::HashSet;
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use hledit_core::{Header, Revision, Rewrite, Text, excerpt, plan};

use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::kind::ErrorKind;
use crate::disk::{Source, check_size};
use crate::files::digest;

/// Why text and a file's encoding do not go together.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EncodingError {
    /// The request's own text is not UTF-8.
    #[error("the input is not valid UTF-8; send it as UTF-8, whatever the file's encoding")]
    Input,
    /// The file's bytes are not valid in the encoding.
    #[error("it is not valid {0}")]
    Malformed(&'static str),
    /// The encoding has no bytes that read back as a character of the new text.
    #[error("{encoding} cannot hold {character:?} (U+{:04X})", u32::from(*character))]
    #[non_exhaustive]
    Unmappable {
        /// The encoding's name.
        encoding: &'static str,
        /// The first such character.
        character: char,
    },
    /// Writing the text would change bytes that the edit does not mean to.
    #[error("the edited lines would not come back unchanged from {0}")]
    RoundTrip(&'static str),
}

/// The encoding that the caller named, if any. A BOM outranks it, and nothing is guessed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Codec(&'static Encoding, Option<Subset>);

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
    pub fn named(label: Option<&str>) -> Result<Self, ArgumentError> {
        let Some(label) = label else { return Ok(Self(UTF_8, None)) };
        Encoding::for_label_no_replacement(label.as_bytes())
            .map(|encoding| Self(encoding, Subset::named(label, encoding)))
            .ok_or_else(|| ArgumentError::Encoding(excerpt(label)))
    }

    fn of(self, bytes: &[u8]) -> Self {
        Encoding::for_bom(bytes).map_or(self, |(encoding, _)| Self(encoding, None))
    }

    /// Refuses a character of `text` that the named subset lacks, unless the file had it already.
    fn check_subset(self, text: &str, old: Option<&Version>) -> Result<(), EncodingError> {
        let Some(Subset { name, last_lacking }) = self.1 else { return Ok(()) };
        let mut seen = HashSet::new();
        let mut characters = text.chars().filter(|&c| !c.is_ascii() && seen.insert(c));
        let is_foreign = |&character: &char| {
            let bytes = self.encode(&character.to_string());
            bytes.ok().is_none_or(|bytes| (0x80..=last_lacking).contains(&bytes[0]))
                && !old.is_some_and(|old| old.text.as_str().contains(character))
        };
        let foreign = characters.find(is_foreign);
        foreign.map_or(Ok(()), |character| {
            Err(EncodingError::Unmappable { encoding: name, character })
        })
    }

    /// Whether a file that starts with `head` is certainly binary.
    fn is_binary(self, head: &[u8]) -> bool {
        !self.of(head).is_utf16() && memchr::memchr(0, head).is_some()
    }

    fn is_utf16(self) -> bool {
        self.0 == UTF_16LE || self.0 == UTF_16BE
    }

    fn decode(self, bytes: &[u8]) -> Option<String> {
        self.0.decode_without_bom_handling_and_without_replacement(bytes).map(Into::into)
    }

    /// Bytes that may not read back as `text`.
    fn encode_loosely(self, text: &str) -> Vec<u8> {
        // The Encoding Standard has no UTF-16 encoder.
        match self.is_utf16() {
            true => text
                .encode_utf16()
                .flat_map(if self.0 == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes })
                .collect(),
            false => self.0.encode(text).0.into(),
        }
    }

    fn encode(self, text: &str) -> Result<Vec<u8>, EncodingError> {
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

/// A file's content at one time.
#[derive(Debug)]
pub(crate) struct Version {
    pub text: Text,
    codec: Codec,
    /// The file's bytes, unless they are the text's.
    encoded: Option<Vec<u8>>,
    /// Whether the bytes do not decode, so that the text only stands for them and cannot be edited.
    is_lossy: bool,
    /// Lazy, since a search hashes only the files that match.
    revision: OnceLock<Revision>,
}

impl Version {
    /// Reads no more of a binary file than shows that it is one.
    pub fn read(source: &Source, named: Codec) -> Result<Self, ErrorKind> {
        Self::decode(source.read_unless(|head| named.is_binary(head))?, named)
    }

    pub fn decode(bytes: Vec<u8>, named: Codec) -> Result<Self, ErrorKind> {
        let codec = named.of(&bytes);
        let (text, encoded) = if codec.0 == UTF_8 || codec.is_binary(&bytes) {
            (Text::new(bytes)?, None)
        } else {
            (
                Text::new(codec.decode(&bytes).ok_or(EncodingError::Malformed(codec.0.name()))?)?,
                Some(bytes),
            )
        };
        Ok(Self { text, codec, encoded, is_lossy: false, revision: OnceLock::new() })
    }

    /// As `decode`, but any bytes will do: a file need not be text to be moved, deleted or restored.
    pub fn decode_lossily(bytes: Vec<u8>, named: Codec) -> Result<Self, ErrorKind> {
        let codec = named.of(&bytes);
        let (decoded, has_errors) = codec.0.decode_without_bom_handling(&bytes);
        let is_lossy = has_errors || memchr::memchr(0, decoded.as_bytes()).is_some();
        if codec.0 == UTF_8 && !is_lossy {
            return Self::decode(bytes, named);
        }
        let text = Text::new(decoded.replace('\0', "\u{fffd}"))?;
        Ok(Self { text, codec, encoded: Some(bytes), is_lossy, revision: OnceLock::new() })
    }

    /// As `decode_lossily`, for bytes from the store, which has checked their `revision`.
    pub fn stored(bytes: Vec<u8>, revision: Revision, named: Codec) -> Result<Self, ErrorKind> {
        Ok(Self { revision: revision.into(), ..Self::decode_lossily(bytes, named)? })
    }

    pub fn is_lossy(&self) -> bool {
        self.is_lossy
    }

    /// Why a lossy version does not decode.
    pub fn decoding_fault(&self, named: Codec) -> ErrorKind {
        let fault = Self::decode(self.bytes().to_vec(), named).err();
        fault.unwrap_or(EncodingError::Malformed(self.codec.0.name()).into())
    }

    /// Whether lines of one can stand in the other, byte for byte.
    pub fn is_encoded_like(&self, other: &Self) -> bool {
        !self.is_lossy && !other.is_lossy && self.codec.0 == other.codec.0
    }

    /// A whole new content, in the encoding of the version that it replaces, else in `named`.
    fn encode(content: &str, replaced: Option<&Self>, named: Codec) -> Result<Self, ErrorKind> {
        // What could not be read must not be overwritten, nor its encoding taken for the new text's.
        if let Some(old) = replaced.filter(|old| old.is_lossy) {
            return Err(old.decoding_fault(named));
        }
        let codec = replaced.map_or(named, |old| old.codec);
        // Without its BOM, UTF-16 could not be read again.
        let had_bom = replaced.is_none_or(|old| Encoding::for_bom(old.bytes()).is_some());
        let bom = if codec.is_utf16() && had_bom && !content.starts_with('\u{feff}') {
            "\u{feff}"
        } else {
            ""
        };
        let text = new_text([bom, content].concat())?;
        codec.check_subset(text.as_str(), replaced)?;
        let encoded = (codec.0 != UTF_8).then(|| codec.encode(text.as_str())).transpose()?;
        Self::checked(text, codec, encoded)
    }

    /// This version after `rewrite`.
    fn rewritten(&self, rewrite: &Rewrite, named: Codec) -> Result<Self, ErrorKind> {
        if self.is_lossy {
            return Err(self.decoding_fault(named));
        }
        let text = new_text(rewrite.to_text())?;
        if text.as_str().is_empty() {
            // The BOM went with the last line, and with it the encoding that it named.
            return Self::decode(Vec::new(), named);
        }
        self.codec.check_subset(text.as_str(), Some(self))?;
        let encoded = match &self.encoded {
            None => None,
            Some(_) if self.codec.is_utf16() => Some(self.codec.encode(text.as_str())?),
            Some(bytes) => Some(self.splice_encoded(bytes, rewrite)?),
        };
        Self::checked(text, self.codec, encoded)
    }

    /// Some encodings have two spellings for a character, so untouched lines are copied, never
    /// encoded again. In all but UTF-16, an LF byte is always an LF.
    fn splice_encoded(&self, bytes: &[u8], rewrite: &Rewrite) -> Result<Vec<u8>, EncodingError> {
        let mut lines = bytes.split_inclusive(|&byte| byte == b'\n');
        let (mut out, mut next) = (Vec::with_capacity(bytes.len()), 0);
        let new_lines = rewrite.hunks().iter().flat_map(|hunk| hunk.new_text.lines());
        let written: HashSet<_> = new_lines.filter(|line| !line.is_ascii()).collect();
        for hunk in rewrite.hunks() {
            lines.by_ref().take(hunk.old_lines.start - next).for_each(|line| out.extend(line));
            let old: Vec<u8> =
                lines.by_ref().take(hunk.old_lines.len()).flatten().copied().collect();
            // The new lines, here or where a move puts them, may carry over a character that the
            // old ones spell the other way.
            let old_text = &self.text.as_str()[hunk.old_bytes.clone()];
            let carries_over =
                !hunk.new_text.is_ascii() || old_text.lines().any(|line| written.contains(line));
            if carries_over && self.codec.encode_loosely(old_text) != old {
                return Err(EncodingError::RoundTrip(self.codec.0.name()));
            }
            out.extend(self.codec.encode(&hunk.new_text)?);
            next = hunk.old_lines.end;
        }
        lines.for_each(|line| out.extend(line));
        Ok(out)
    }

    /// Whatever is written must read back as the same text.
    fn checked(text: Text, codec: Codec, encoded: Option<Vec<u8>>) -> Result<Self, ErrorKind> {
        let version = Self { text, codec, encoded, is_lossy: false, revision: OnceLock::new() };
        check_size(version.bytes().len() as u64)?;
        match &version.encoded {
            Some(bytes)
                if codec.of(bytes).decode(bytes).as_deref() != Some(version.text.as_str()) =>
            {
                Err(EncodingError::RoundTrip(codec.0.name()).into())
            }
            _ => Ok(version),
        }
    }

    pub fn bytes(&self) -> &[u8] {
        self.encoded.as_deref().unwrap_or(self.text.as_str().as_bytes())
    }

    pub fn revision(&self) -> Revision {
        *self.revision.get_or_init(|| digest::of(self.bytes()))
    }

    pub fn header(&self, path: &str) -> String {
        Header { path: path.to_owned(), tag: Some(self.revision().tag()) }.to_string()
    }
}

impl plan::Version for Version {
    type Encoding = Codec;
    type Error = ErrorKind;

    fn text(&self) -> &Text {
        &self.text
    }

    fn revision(&self) -> Revision {
        self.revision()
    }

    fn is_text(&self) -> bool {
        !self.is_lossy
    }

    fn edited(&self, rewrite: &Rewrite, named: &Codec) -> Result<Self, ErrorKind> {
        self.rewritten(rewrite, *named)
    }

    fn with_content(
        content: &str,
        replaced: Option<&Self>,
        named: &Codec,
    ) -> Result<Self, ErrorKind> {
        Self::encode(content, replaced, *named)
    }
}

fn new_text(text: String) -> Result<Text, ErrorKind> {
    Text::new(text).map_err(|_| ErrorKind::NewTextBinary)
}
