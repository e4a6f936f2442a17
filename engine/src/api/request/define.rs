//! How a request is defined, so that each option is written once.

/// Defines a request. Each of its `options` becomes a field, a setter, an optional JSON key, a key
/// of the MCP tool and a key in the clients' types.
///
/// An option's doc comment goes to the clients. The MCP tool list has a size limit, so there it is
/// described only by `#[mcp = "a few words"]`, and `#[mcp = false]` takes the key without listing it.
macro_rules! request {
    (
        $(#[$($meta:tt)*])*
        $vis:vis struct $name:ident { $($(#[$($field_meta:tt)*])* $field:ident: $type:ty,)* }
        options {$(
            $(#[doc = $doc:tt])+ $(#[serde $serde:tt])? $(#[mcp = $mcp:tt])?
            $option:ident: $outer:ident $(<$inner:ident>)?,
        )*}
    ) => {
        #[derive(Clone, Debug, Default, serde::Deserialize, schemars::JsonSchema)]
        #[serde(deny_unknown_fields)]
        $(#[$($meta)*])*
        $vis struct $name {
            $($(#[$($field_meta)*])* pub(crate) $field: $type,)*
            $(
                $(#[doc = $doc])+ #[serde(default)] $(#[serde $serde])?
                $(#[schemars(extend("mcp" = $mcp))])?
                pub(crate) $option: $outer $(<$inner>)?,
            )*
        }

        impl $name {
            $(request!(@setter $(#[doc = $doc])+ $option: $outer $(<$inner>)?);)*
        }
    };
    (@setter $(#[$doc:meta])+ $name:ident: Option<String>) => {
        request!(@define $(#[$doc])+ $name: Option<&str> => $name.map(Into::into));
    };
    (@setter $(#[$doc:meta])+ $name:ident: Option<$type:ident>) => {
        request!(@define $(#[$doc])+ $name: impl Into<Option<$type>> => $name.into());
    };
    (@setter $(#[$doc:meta])+ $name:ident: Vec<String>) => {
        request!(@define $(#[$doc])+ $name: impl IntoIterator<Item = impl Into<String>>
            => super::define::strings($name));
    };
    (@setter $(#[$doc:meta])+ $name:ident: $type:ident) => {
        request!(@define $(#[$doc])+ $name: $type => $name);
    };
    (@define $(#[$doc:meta])+ $name:ident: $type:ty => $stored:expr) => {
        $(#[$doc])+
        #[must_use]
        pub fn $name(mut self, $name: $type) -> Self {
            self.$name = $stored;
            self
        }
    };
}

pub(super) use request;

pub(super) fn strings(items: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    items.into_iter().map(Into::into).collect()
}
