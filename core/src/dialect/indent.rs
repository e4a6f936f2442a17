//! The difference between two indentations, for text that was quoted at another depth than the file's.

/// What turns one indentation into another: `remove` goes from a line's start, or `add` comes there.
#[derive(Clone, Default, PartialEq, Eq)]
pub(super) struct Shift {
    pub remove: String,
    pub add: String,
}

impl Shift {
    /// `None` if neither indentation is the end of the other, as with a tab and spaces.
    pub fn between(from: &str, to: &str) -> Option<Self> {
        let add = to.strip_suffix(from).map(|add| Self { add: add.into(), ..Self::default() });
        add.or_else(|| Some(Self { remove: from.strip_suffix(to)?.into(), ..Self::default() }))
    }

    /// How many spaces or tabs a line gains; negative if it loses them.
    pub fn width(&self) -> isize {
        self.add.len().cast_signed() - self.remove.len().cast_signed()
    }
}
