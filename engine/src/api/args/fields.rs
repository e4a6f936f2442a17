//! Taking the keys of one JSON object, leniently as to form and strictly as to names.

use std::str::FromStr;

use hledit_core::excerpt;
use serde_json::{Map, Value};

use super::json;
use crate::diagnostic::argument_error::ArgumentError;
use crate::diagnostic::kind::ErrorKind;

/// Keys of the edit modes. Clients that fill in a whole schema send the unused ones blank.
const MODE_KEYS: [&str; 12] = [
    "path",
    "file_hash",
    "ops",
    "old_string",
    "new_string",
    "replace_all",
    "pat",
    "out",
    "paths",
    "max_files",
    "glob",
    "hidden",
];

/// Those of them that are booleans, which may come in quotes.
const FLAG_KEYS: [&str; 2] = ["replace_all", "hidden"];

pub(super) struct Fields {
    rest: Map<String, Value>,
    asked: Vec<&'static str>,
}

pub(super) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

pub(super) fn must_be<T>(key: &'static str, wanted: &'static str) -> Result<T, ErrorKind> {
    Err(ArgumentError::Value { key, wanted }.into())
}

impl Fields {
    pub fn of(key: &'static str, value: Value) -> Result<Self, ErrorKind> {
        match value {
            Value::Object(rest) => Ok(Self { rest, asked: Vec::new() }),
            _ => must_be(
                key,
                if matches!(key, "arguments" | "replace" | "ast") {
                    "an object"
                } else {
                    "an array of objects"
                },
            ),
        }
    }

    /// Reads the whole object.
    pub fn read<T>(
        mut self,
        read: impl FnOnce(&mut Self) -> Result<T, ErrorKind>,
    ) -> Result<T, ErrorKind> {
        let value = read(&mut self)?;
        self.finish().map(|()| value)
    }

    /// Refuses a key that nobody asked for: a misspelt `dry_run` must never write.
    pub fn finish(self) -> Result<(), ErrorKind> {
        let unused = |key: &str, value: &Value| {
            MODE_KEYS.contains(&key)
                && (is_blank(value)
                    || *value == false
                    || *value == "false" && FLAG_KEYS.contains(&key))
        };
        match self.rest.iter().find(|(key, value)| !unused(key, value)) {
            Some((key, _)) => {
                Err(ArgumentError::UnknownKey { key: excerpt(key), known: self.asked }.into())
            }
            None => Ok(()),
        }
    }

    /// Accepts `keys`, whatever their values.
    pub fn pass_over(&mut self, keys: &[&'static str]) {
        for key in keys {
            if !self.asked.contains(key) {
                self.take(key);
            }
        }
    }

    pub fn peek(&self, key: &str) -> Option<&Value> {
        self.rest.get(key)
    }

    fn take(&mut self, key: &'static str) -> Value {
        self.asked.push(key);
        self.rest.remove(key).unwrap_or_default()
    }

    pub fn text(&mut self, key: &'static str) -> Result<String, ErrorKind> {
        match self.take(key) {
            Value::String(text) => Ok(text),
            _ => must_be(key, "given, as a string"),
        }
    }

    pub fn optional_text(&mut self, key: &'static str) -> Result<Option<String>, ErrorKind> {
        match self.take(key) {
            Value::Null => Ok(None),
            Value::String(text) => Ok(Some(text).filter(|text| !text.is_empty())),
            _ => must_be(key, "a string"),
        }
    }

    pub fn flag(&mut self, key: &'static str) -> Result<bool, ErrorKind> {
        Ok(self.scalar(key, "true or false")?.unwrap_or(false))
    }

    pub fn number<T: FromStr>(&mut self, key: &'static str) -> Result<Option<T>, ErrorKind> {
        self.scalar(key, "a whole number, not below 0")
    }

    /// A boolean or a number, bare or in quotes.
    fn scalar<T: FromStr>(
        &mut self,
        key: &'static str,
        wanted: &'static str,
    ) -> Result<Option<T>, ErrorKind> {
        let written = match self.take(key) {
            Value::Null => return Ok(None),
            Value::String(text) => text,
            other => other.to_string(),
        };
        written.parse().map(Some).or_else(|_| must_be(key, wanted))
    }

    /// A value that may come as a JSON string, which is decoded once. `None` if it is blank.
    pub fn decoded(&mut self, key: &'static str) -> Result<Option<Value>, ErrorKind> {
        let value = match self.take(key) {
            Value::String(text) if !text.is_empty() => json::parse(&text)?,
            value => value,
        };
        Ok(Some(value).filter(|value| !is_blank(value)))
    }

    /// An array, or its one item alone.
    pub fn list(&mut self, key: &'static str) -> Result<Option<Vec<Value>>, ErrorKind> {
        Ok(self
            .decoded(key)?
            .map(|value| if let Value::Array(items) = value { items } else { vec![value] }))
    }

    /// An array of strings, that array as a JSON string, or one string alone.
    pub fn texts(&mut self, key: &'static str) -> Result<Vec<String>, ErrorKind> {
        match self.take(key) {
            value if is_blank(&value) => Ok(Vec::new()),
            // A path can start with a bracket too, as `[id].ts` does.
            Value::String(text) => Ok(serde_json::from_str(&text).unwrap_or_else(|_| vec![text])),
            value => serde_json::from_value(value).or_else(|_| must_be(key, "an array of strings")),
        }
    }
}
