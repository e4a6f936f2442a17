//! Reading and changing a host's settings, in JSON or TOML, with their comments and layout kept.

mod json;
mod toml;

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::endings::BOM;
use json::Json;
use toml::Toml;

/// What the host can read. A file that it cannot is refused, since no hook in it would run.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Syntax {
    Json,
    JsonWithComments,
    /// With trailing commas too.
    Jsonc,
    Toml,
}

pub(crate) enum Document {
    Json(Json),
    Toml(Toml),
}

/// Calls the method of that name on either kind.
macro_rules! either {
    ($document:expr, $($call:tt)*) => {
        match $document {
            Document::Json(inner) => inner.$($call)*,
            Document::Toml(inner) => inner.$($call)*,
        }
    };
}

/// The methods that change it give `None` if a value of another type is in the way.
impl Document {
    pub fn parse(text: &str, syntax: Syntax) -> Result<Self, String> {
        let text = text.strip_prefix(BOM).unwrap_or(text);
        match syntax {
            Syntax::Toml => Toml::parse(text).map(Self::Toml),
            _ => Json::parse(text, syntax != Syntax::Json, syntax == Syntax::Jsonc).map(Self::Json),
        }
    }

    pub fn value(&self) -> Value {
        either!(self, value())
    }

    pub fn text(&self) -> String {
        either!(self, text())
    }

    pub fn set(&mut self, keys: &[String], value: &Value) -> Option<()> {
        let (key, above) = keys.split_last()?;
        either!(self, set(above, key, value))
    }

    pub fn remove(&mut self, keys: &[String]) -> Option<()> {
        let (key, above) = keys.split_last()?;
        either!(self, remove(above, key))
    }

    /// Takes the item at `index` out of the list at `keys`, and puts `item` there. With no index, it
    /// goes at the end.
    pub fn splice(
        &mut self,
        keys: &[String],
        index: Option<usize>,
        item: Option<&Value>,
    ) -> Option<()> {
        let (key, above) = keys.split_last()?;
        either!(self, splice(above, key, index, item))
    }
}

/// The settings in a file; null if it is missing or cannot be read.
pub(crate) fn read(path: &Path, syntax: Syntax) -> Value {
    let text = path.is_file().then(|| fs::read_to_string(path).ok()).flatten();
    text.and_then(|text| Document::parse(&text, syntax).ok()).map_or(Value::Null, |it| it.value())
}

pub(crate) fn at<'v>(settings: &'v Value, keys: &[String]) -> Option<&'v Value> {
    keys.iter().try_fold(settings, |value, key| value.get(key))
}
