//! Names for a whole file's content: revisions, and the tags that abbreviate them.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use sha2::{Digest, Sha256};

const REVISION_PREFIX: &str = "sha256:";

/// The SHA-256 of a file's raw bytes, written `sha256:` and 64 lower-case hex digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Revision([u8; 32]);

impl Revision {
    /// The revision of `bytes`.
    pub fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self::of_pieces([bytes])
    }

    /// The revision of `pieces` laid end to end.
    pub fn of_pieces(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Self {
        Self(pieces.into_iter().fold(Sha256::new(), Sha256::chain_update).finalize().into())
    }

    /// The revision of bytes whose SHA-256 the caller has computed.
    pub fn from_digest(sha256: [u8; 32]) -> Self {
        Self(sha256)
    }

    /// Reads the exact written form.
    pub fn parse(text: &str) -> Option<Self> {
        Self::from_hex(text.strip_prefix(REVISION_PREFIX)?)
    }

    /// Reads what [`Self::hex`] writes.
    pub fn from_hex(digits: &str) -> Option<Self> {
        decode_hex(digits).filter(|_| !digits.contains(char::is_uppercase)).map(Self)
    }

    /// The 64 digits alone.
    pub fn hex(&self) -> String {
        let digits = self.0.iter().flat_map(|byte| [byte / 16, byte % 16]);
        digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
    }

    /// The first 64 bits.
    pub(crate) fn prefix(&self) -> u64 {
        let [a, b, c, d, e, f, g, h, ..] = self.0;
        u64::from_be_bytes([a, b, c, d, e, f, g, h])
    }

    /// The tag that abbreviates this revision.
    pub fn tag(&self) -> Tag {
        let [a, b, c, d, ..] = self.0;
        Tag(u32::from_be_bytes([a, b, c, d]))
    }
}

/// The first 8 hex digits of a revision, written in upper case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Tag(u32);

impl Tag {
    /// Reads 8 hex digits in either case.
    pub fn parse(digits: &str) -> Option<Self> {
        decode_hex(digits).map(|bytes| Self(u32::from_be_bytes(bytes)))
    }
}

/// The version of a file that a request was written against.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileHash {
    /// Named by its tag.
    Tag(Tag),
    /// Named in full.
    Revision(Revision),
}

impl FileHash {
    /// Reads a tag or a revision.
    pub fn parse(text: &str) -> Option<Self> {
        Tag::parse(text).map(Self::Tag).or_else(|| Revision::parse(text).map(Self::Revision))
    }

    /// The short form.
    pub fn tag(&self) -> Tag {
        match self {
            Self::Tag(tag) => *tag,
            Self::Revision(revision) => revision.tag(),
        }
    }

    /// Whether this names `revision`.
    pub fn names(&self, revision: &Revision) -> bool {
        match self {
            Self::Tag(tag) => *tag == revision.tag(),
            Self::Revision(whole) => whole == revision,
        }
    }
}

fn decode_hex<const N: usize>(digits: &str) -> Option<[u8; N]> {
    if digits.len() != 2 * N {
        return None;
    }
    let digit = |byte: u8| char::from(byte).to_digit(16).map(|value| value as u8);
    let mut bytes = [0; N];
    for (byte, pair) in bytes.iter_mut().zip(digits.as_bytes().chunks(2)) {
        *byte = digit(pair[0])? * 16 + digit(pair[1])?;
    }
    Some(bytes)
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{REVISION_PREFIX}{}", self.hex())
    }
}

impl fmt::Display for Tag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08X}", self.0)
    }
}

impl fmt::Display for FileHash {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tag(tag) => tag.fmt(f),
            Self::Revision(revision) => revision.fmt(f),
        }
    }
}

/// So that the tag of a read can be given to a request as it is.
impl From<Tag> for String {
    fn from(tag: Tag) -> Self {
        tag.to_string()
    }
}

impl Serialize for Revision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Revision {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("not a revision"))
    }
}

impl Serialize for Tag {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
