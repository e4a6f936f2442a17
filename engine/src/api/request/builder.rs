//! What the builders of requests share.

/// Defines a setter for each `name: Type => stored value`.
macro_rules! setters {
    ($($(#[$doc:meta])* $name:ident: $type:ty => $stored:expr;)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = $stored;
            self
        }
    )*};
}

pub(super) use setters;

pub(super) fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
