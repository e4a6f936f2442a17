//! Hashing whole files, which is most of the cost of a call on a large one.

use hledit_core::Revision;

/// The revision of `bytes`.
pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Revision {
    of_pieces([bytes])
}

/// The revision of `pieces` laid end to end. On a processor without SHA extensions, `ring`'s
/// assembly is much faster than the portable code of the core's `sha2`.
#[cfg(feature = "fast-hash")]
pub(crate) fn of_pieces(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Revision {
    let mut context = ring::digest::Context::new(&ring::digest::SHA256);
    pieces.into_iter().for_each(|piece| context.update(piece.as_ref()));
    Revision::from_digest(context.finish().as_ref().try_into().expect("SHA-256 gives 32 bytes"))
}

/// The revision of `pieces` laid end to end.
#[cfg(not(feature = "fast-hash"))]
pub(crate) fn of_pieces(pieces: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Revision {
    Revision::of_pieces(pieces)
}

#[cfg(all(test, feature = "fast-hash"))]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_the_core_at_every_length_and_cut_over_three_blocks() {
        let bytes: Vec<u8> = (0..=3 * 64).collect();
        for len in 0..=bytes.len() {
            let expected = Revision::of(&bytes[..len]);
            for cut in 0..=len {
                assert_eq!(of_pieces([&bytes[..cut], &bytes[cut..len]]), expected, "{cut}, {len}");
            }
        }
    }
}
