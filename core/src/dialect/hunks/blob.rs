//! Git's `index` line, which names the bytes that a diff was made from and those that it gives.

use sha1::{Digest, Sha1};
use sha2::Sha256;

use crate::text::lines::with_lf;

/// Git shortens no ID to fewer digits.
const FEWEST_DIGITS: usize = 4;

/// The two IDs of `index OLD..NEW`, perhaps shortened. `None` is a side with no file, or no ID.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct BlobIds {
    pub old: Option<String>,
    pub new: Option<String>,
}

/// What an `index` line says of a text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Base {
    /// There is no such line.
    Unknown,
    /// The diff was made from this text, so its numbers are true.
    Proven,
    /// The diff was made from another text.
    Disproved,
    /// This text is what the diff gives.
    Result,
}

impl BlobIds {
    /// Reads what follows `index `.
    pub fn parse(text: &str) -> Self {
        let id = |digits: &str| {
            let is_id = digits.len() >= FEWEST_DIGITS
                && digits.bytes().all(|digit| digit.is_ascii_hexdigit())
                && digits.bytes().any(|digit| digit != b'0');
            is_id.then(|| digits.to_ascii_lowercase())
        };
        let ids = text.split(' ').next().and_then(|ids| ids.split_once(".."));
        ids.map_or_else(Self::default, |(old, new)| Self { old: id(old), new: id(new) })
    }

    pub fn is_empty(&self) -> bool {
        self.old.is_none() && self.new.is_none()
    }

    pub fn judge(&self, text: &str) -> Base {
        if self.is_empty() {
            return Base::Unknown;
        }
        // Git may store with LF what it checks out with CRLF, and a repository has either hash.
        let stored = with_lf(text);
        let forms = [Some(text), (stored.len() != text.len()).then_some(&*stored)];
        for hash in [blob_id::<Sha1>, blob_id::<Sha256>] {
            for id in forms.into_iter().flatten().map(hash) {
                let names =
                    |side: &Option<String>| side.as_ref().is_some_and(|it| id.starts_with(it));
                if names(&self.old) {
                    return Base::Proven;
                } else if names(&self.new) {
                    return Base::Result;
                }
            }
        }
        if self.old.is_some() { Base::Disproved } else { Base::Unknown }
    }
}

fn blob_id<D: Digest>(text: &str) -> String {
    let digest = D::new().chain_update(format!("blob {}\0", text.len())).chain_update(text);
    digest.finalize().iter().map(|byte| format!("{byte:02x}")).collect()
}
