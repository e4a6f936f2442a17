//! Telling the formats apart, and taking off what a model wraps a patch in.

use super::fault::{PatchError, check_size};
use super::section::FileSection;
use super::{envelope, unified};
use crate::text::lines::without_bom;

/// Whether `text` starts as an `apply_patch` envelope or a unified diff does.
pub fn is_patch(text: &str) -> bool {
    let first = unwrapped(text).1.lines().next().unwrap_or_default();
    envelope::is_marker(first) || unified::starts_diff(first)
}

/// Reads an `apply_patch` envelope or a unified diff.
pub fn parse_patch(text: &str) -> Result<Vec<FileSection>, PatchError> {
    check_size(text)?;
    let (index, patch) = unwrapped(text);
    if envelope::is_marker(patch.lines().next().unwrap_or_default()) {
        envelope::parse(index, patch)
    } else {
        unified::parse(index, patch)
    }
}

/// The patch inside a here-document or a code fence, from its first line that is not blank, and the
/// index of that line.
fn unwrapped(text: &str) -> (usize, &str) {
    let whole = without_bom(text);
    let mut patch = whole.trim_start();
    let (first, rest) = patch.split_once('\n').unwrap_or((patch, ""));
    let closer = match first.split_once("<<") {
        Some((command, word)) if matches!(command.trim(), "" | "apply_patch") => {
            Some(word.trim().trim_matches(['\'', '"']))
        }
        _ => first.starts_with("```").then_some("```"),
    };
    let mut end = whole.len();
    if let Some(closer) = closer {
        patch = rest.trim_start();
        let inside = patch.trim_end().strip_suffix(closer).filter(|inside| inside.ends_with('\n'));
        end -= inside.map_or(0, |inside| patch.len() - inside.len());
    }
    let start = whole.len() - patch.len();
    (whole[..start].matches('\n').count(), &whole[start..end])
}
