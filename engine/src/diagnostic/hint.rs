//! Options that a diagnostic suggests.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

/// An option that the caller could give next time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Hint {
    /// Its name as a field of a request, such as `in_place`.
    pub option: &'static str,
    /// Its value, or null if only the caller knows that.
    pub value: Value,
}

/// How a front end words a hint: as a field of its requests, or as a flag.
pub type Terms = fn(&Hint) -> String;

impl Hint {
    /// The words for a caller that sends JSON, such as `offset: 3`.
    pub fn as_field(&self) -> String {
        match &self.value {
            Value::Null => format!("`{}`", self.option),
            value => format!("`{}: {value}`", self.option),
        }
    }
}
