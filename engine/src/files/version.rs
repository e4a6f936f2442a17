//! One version of a file: its bytes, the text that they encode, and their revision.

use std::collections::HashSet;
use std::sync::OnceLock;

use encoding_rs::{Encoding, UTF_8};
use hledit_core::{Header, Revision, Rewrite, Text, TextError, plan};

use crate::diagnostic::{EncodingError, ErrorKind};
use crate::disk::{Source, check_size, digest};
use crate::files::codec::{Codec, Format, may_be_utf16};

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
    pub fn read(source: &Source, format: &Format) -> Result<Self, ErrorKind> {
        let assumed = format.assumed();
        let bytes = source.read_unless(|head| assumed.is_binary(head))?;
        let may_be_utf16 = may_be_utf16(&bytes);
        Self::decode(bytes, assumed).or_else(|fault| {
            let may_be_text = may_be_utf16 || matches!(fault, ErrorKind::Text(TextError::Encoding));
            if !may_be_text || format.declared().is_none_or(|it| it.0 == UTF_8) {
                return Err(fault);
            }
            // Reading these few files again spares all the others a copy or a second pass.
            let version = Self::decode_lossily(Source::open(format.path())?.read()?, format)?;
            if version.is_lossy { Err(fault) } else { Ok(version) }
        })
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
    pub fn decode_lossily(bytes: Vec<u8>, format: &Format) -> Result<Self, ErrorKind> {
        let codec = format.assumed().of(&bytes);
        let (decoded, has_errors) = codec.0.decode_without_bom_handling(&bytes);
        let is_lossy = has_errors || memchr::memchr(0, decoded.as_bytes()).is_some();
        if codec.0 == UTF_8 && !is_lossy {
            return Self::decode(bytes, codec);
        }
        let declared = is_lossy.then(|| format.declared_for(&bytes)).flatten();
        if let Some(version) = declared.and_then(|it| Self::decode(bytes.clone(), it).ok()) {
            return Ok(version);
        }
        let text = Text::new(decoded.replace('\0', "\u{fffd}"))?;
        Ok(Self { text, codec, encoded: Some(bytes), is_lossy, revision: OnceLock::new() })
    }

    /// As `decode_lossily`, for bytes from the store, which has checked their `revision`.
    pub fn stored(bytes: Vec<u8>, revision: Revision, format: &Format) -> Result<Self, ErrorKind> {
        Ok(Self { revision: revision.into(), ..Self::decode_lossily(bytes, format)? })
    }

    pub fn is_lossy(&self) -> bool {
        self.is_lossy
    }

    /// Why a lossy version does not decode.
    pub fn decoding_fault(&self, format: &Format) -> ErrorKind {
        let fault = Self::decode(self.bytes().to_vec(), format.assumed()).err();
        fault.unwrap_or(EncodingError::Malformed(self.codec.0.name()).into())
    }

    /// Whether lines of one can stand in the other, byte for byte.
    pub fn is_encoded_like(&self, other: &Self) -> bool {
        let suits =
            |one: &Self, other: &Self| one.is_ascii() && other.codec.0.is_ascii_compatible();
        let is_alike = self.codec.0 == other.codec.0 || suits(self, other) || suits(other, self);
        !self.is_lossy && !other.is_lossy && is_alike
    }

    /// Whether its bytes would be the same in any encoding that extends ASCII.
    fn is_ascii(&self) -> bool {
        self.encoded.is_none() && self.text.as_str().is_ascii()
    }

    /// The encoding of `new` text that takes this version's place.
    fn codec_for(&self, new: &str, format: &Format) -> Codec {
        let declared = (self.is_ascii() && !new.is_ascii()).then(|| format.declared()).flatten();
        declared.filter(|it| !it.is_utf16() && !new.starts_with('\u{feff}')).unwrap_or(self.codec)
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
    type Encoding = Format;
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

    fn edited(&self, rewrite: &Rewrite, format: &Format) -> Result<Self, ErrorKind> {
        if self.is_lossy {
            return Err(self.decoding_fault(format));
        }
        let text = new_text(rewrite.to_text())?;
        if text.as_str().is_empty() {
            // The BOM went with the last line, and with it the encoding that it named.
            return Self::decode(Vec::new(), format.assumed());
        }
        let codec = self.codec_for(text.as_str(), format);
        codec.check_subset(text.as_str(), self.text.as_str())?;
        let encoded = match &self.encoded {
            None => (codec.0 != UTF_8).then(|| codec.encode(text.as_str())).transpose()?,
            Some(_) if self.codec.is_utf16() => Some(self.codec.encode(text.as_str())?),
            Some(bytes) => Some(self.splice_encoded(bytes, rewrite)?),
        };
        Self::checked(text, codec, encoded)
    }

    /// A whole new content, in the encoding of the version that it replaces, else in `format`.
    fn with_content(
        content: &str,
        replaced: Option<&Self>,
        format: &Format,
    ) -> Result<Self, ErrorKind> {
        // What could not be read must not be overwritten, nor its encoding taken for the new text's.
        if let Some(old) = replaced.filter(|old| old.is_lossy) {
            return Err(old.decoding_fault(format));
        }
        // Without its BOM, UTF-16 could not be read again, unless it is declared.
        let (codec, needs_bom) = match replaced {
            Some(old) => (
                old.codec_for(content, format),
                old.codec.is_utf16() && Encoding::for_bom(old.bytes()).is_some(),
            ),
            None => match format.declared() {
                Some(declared) => {
                    (declared, format.conventions().bom && !content.starts_with("#!"))
                }
                None => (format.assumed(), format.assumed().is_utf16()),
            },
        };
        let bom = if needs_bom && !content.starts_with('\u{feff}') { "\u{feff}" } else { "" };
        let text = new_text([bom, content].concat())?;
        codec.check_subset(text.as_str(), replaced.map_or("", |old| old.text.as_str()))?;
        let encoded = (codec.0 != UTF_8).then(|| codec.encode(text.as_str())).transpose()?;
        Self::checked(text, codec, encoded)
    }

    fn wants_crlf(format: &Format) -> bool {
        format.conventions().crlf
    }
}

fn new_text(text: String) -> Result<Text, ErrorKind> {
    Text::new(text).map_err(|_| ErrorKind::NewTextBinary)
}
