//! Headers (`¶path#TAG`), and patches: sections of a header and its ops.

use std::fmt;

use crate::hash::Tag;
use crate::ops::{OpsError, OpsFault};
use crate::text::{raw_lines, without_bom, without_terminator};

const PILCROW: char = '¶';

/// A path and the tag of one version of that file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// The path, as the caller wrote it.
    pub path: String,
    /// Absent where a section builds on the one before it.
    pub tag: Option<Tag>,
}

impl Header {
    /// Reads `path#TAG` or `path`, with or without the pilcrow.
    pub fn parse(text: &str) -> Self {
        let text = text.strip_prefix(PILCROW).unwrap_or(text);
        let tagged = text
            .rsplit_once('#')
            .and_then(|(path, tag)| Some((path, Some(Tag::parse(tag.trim_ascii_end())?))));
        let (path, tag) = tagged.unwrap_or((text, None));
        let quoted = path.starts_with('"').then(|| serde_json::from_str(path).ok()).flatten();
        Self { path: quoted.unwrap_or_else(|| path.to_owned()), tag }
    }
}

impl fmt::Display for Header {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Quoted, a name cannot end the header and pose as rows or as another header.
        if self.path.starts_with('"') || self.path.contains(char::is_control) {
            write!(f, "{PILCROW}{}", serde_json::Value::from(self.path.as_str()))?;
        } else {
            write!(f, "{PILCROW}{}", self.path)?;
        }
        self.tag.map_or(Ok(()), |tag| write!(f, "#{tag}"))
    }
}

/// Splits a patch into its headers, each with the ops text under it.
pub fn patch_sections(patch: &str) -> Result<impl Iterator<Item = (Header, &str)>, OpsError> {
    let patch = without_bom(patch);
    let lines = raw_lines(patch).map(without_terminator).enumerate();
    let (index, first) =
        lines.into_iter().find(|(_, line)| !line.trim_ascii().is_empty()).unwrap_or_default();
    if !first.starts_with(PILCROW) {
        return Err(OpsError::new(index, first, OpsFault::NoHeader));
    }
    let mut rest = patch.trim_ascii_start();
    Ok(std::iter::from_fn(move || {
        let (section, later) = rest.split_at(rest.find("\n¶").map_or(rest.len(), |at| at + 1));
        rest = later;
        let header = raw_lines(section).next()?;
        Some((Header::parse(without_terminator(header)), &section[header.len()..]))
    }))
}
