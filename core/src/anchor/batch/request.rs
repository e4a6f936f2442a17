//! The shape of a batch request: all that can be checked without the file.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Range;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::refusal::{BatchError, EditFault};
use crate::anchor::line::Anchor;
use crate::text::hash::Revision;
use crate::text::lines::excerpt;

/// The most bytes in a batch request.
pub const MAX_BATCH_BYTES: usize = 8 << 20;
const MAX_EDITS: usize = 200;
const MAX_TEXT_BYTES: usize = 1 << 20;
const MAX_LINES: usize = 20_000;

/// A batch request that is well-formed JSON within the limits, with at least one edit.
#[derive(Debug)]
pub struct BatchRequest {
    edits: Vec<WrittenEdit>,
    pub(super) proof: Option<Proof>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenRequest {
    #[serde(default)]
    edits: Vec<Object<WrittenEdit>>,
    #[serde(default, deserialize_with = "present")]
    proof: Option<Object<Proof>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Proof {
    pub revision: String,
    pub anchors: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenEdit {
    #[serde(default)]
    op: String,
    #[serde(default)]
    pos: String,
    #[serde(default, deserialize_with = "present")]
    end_pos: Option<String>,
    #[serde(default, deserialize_with = "present")]
    after: Option<bool>,
    #[serde(default, deserialize_with = "present")]
    lines: Option<Vec<String>>,
}

/// An edit of the right shape, whose anchors may still be stale.
pub(super) struct Edit<'r> {
    pub pos: Anchor,
    pub end_pos: Option<Anchor>,
    pub old: Range<usize>,
    pub rows: &'r [String],
}

impl Edit<'_> {
    pub fn anchors(&self) -> impl Iterator<Item = Anchor> + use<> {
        [self.pos].into_iter().chain(self.end_pos)
    }

    /// The lines that the caller must have read: those consumed, or the one that an insert names.
    pub fn witnessed(&self) -> Range<usize> {
        self.pos.line.index()..self.end_pos.unwrap_or(self.pos).line.index().saturating_add(1)
    }
}

impl BatchRequest {
    /// Reads a request.
    pub fn parse(json: &[u8]) -> Result<Self, BatchError> {
        let within = |amount: usize, limit: usize, what| {
            if amount <= limit { Ok(()) } else { Err(BatchError::OverLimit { limit, what }) }
        };
        within(json.len(), MAX_BATCH_BYTES, "bytes")?;
        // Clients look for an unknown field's name in double quotes.
        let malformed = |error: serde_json::Error| {
            BatchError::Malformed(excerpt(&error.to_string().replace('`', "\"")))
        };
        let Object(WrittenRequest { edits, proof }) =
            serde_json::from_slice(json).map_err(malformed)?;
        let edits: Vec<_> = edits.into_iter().map(|Object(edit)| edit).collect();
        let payloads = || edits.iter().filter_map(|edit| edit.lines.as_ref());
        let joined_len = |lines: &Vec<String>| {
            lines.iter().map(String::len).sum::<usize>() + lines.len().saturating_sub(1)
        };
        within(edits.len(), MAX_EDITS, "edits")?;
        within(payloads().map(Vec::len).sum(), MAX_LINES, "lines")?;
        within(payloads().map(joined_len).sum(), MAX_TEXT_BYTES, "bytes of replacement text")?;
        if let Some(line) = payloads().flatten().find(|line| line.contains(['\n', '\0'])) {
            return Err(BatchError::NotALine(excerpt(line)));
        }
        if edits.is_empty() {
            return Err(BatchError::NoEdits);
        }
        Ok(Self { edits, proof: proof.map(|Object(proof)| proof) })
    }

    /// The revision that the proof says was read, if there is a proof and that is well formed.
    pub fn claimed_revision(&self) -> Option<Revision> {
        Revision::parse(&self.proof.as_ref()?.revision)
    }

    pub(super) fn edits(&self) -> Result<Vec<Edit<'_>>, BatchError> {
        self.edits
            .iter()
            .enumerate()
            .map(|(index, edit)| edit.check().map_err(|fault| BatchError::Edit { index, fault }))
            .collect()
    }
}

impl WrittenEdit {
    fn check(&self) -> Result<Edit<'_>, EditFault> {
        let pos = Anchor::parse(&self.pos).ok_or_else(|| EditFault::Anchor(excerpt(&self.pos)))?;
        let end_pos = self
            .end_pos
            .as_ref()
            .map(|end| Anchor::parse(end).ok_or_else(|| EditFault::EndAnchor(excerpt(end))))
            .transpose()?;
        let rows = self.lines.as_deref().unwrap_or_default();
        let mut edit = Edit { pos, end_pos, old: 0..0, rows };
        let (lines, last) = (edit.witnessed(), end_pos.unwrap_or(pos).line);
        edit.old = match (self.op.as_str(), self.after) {
            ("replace" | "delete", _) if pos.line > last => {
                Err(EditFault::Reversed(pos.line, last))
            }
            ("replace" | "delete", Some(_)) => Err(EditFault::After),
            ("replace", _) if self.lines.is_none() => Err(EditFault::ReplaceWithoutLines),
            ("delete", _) if self.lines.is_some() => Err(EditFault::DeleteWithLines),
            ("replace" | "delete", None) => Ok(lines),
            ("insert", _) if end_pos.is_some() => Err(EditFault::InsertWithEnd),
            ("insert", _) if rows.is_empty() => Err(EditFault::EmptyInsert),
            ("insert", Some(false)) => Err(EditFault::After),
            ("insert", Some(true)) => Ok(lines.end..lines.end),
            ("insert", None) => Ok(lines.start..lines.start),
            (op, _) => Err(EditFault::UnknownOp(excerpt(op))),
        }?;
        Ok(edit)
    }
}

/// An optional field that may be left out but not be `null`.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// A struct that must be written as an object: serde alone would also take an array of its fields.
struct Object<T>(T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct ObjectVisitor<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
            type Value = T;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map))
            }
        }

        deserializer.deserialize_map(ObjectVisitor(PhantomData)).map(Self)
    }
}
