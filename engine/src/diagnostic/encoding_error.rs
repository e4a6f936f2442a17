//! Faults of encodings.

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
