//! JSON text to a value, refusing what `serde_json` alone lets through: a key given twice, where
//! the last would win in silence, and millions of tiny values, which would take gigabytes.

use std::cell::Cell;
use std::fmt;

use hledit_core::excerpt;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::limits::{MAX_REQUEST_BYTES, MAX_TARGETS, within};
use crate::diagnostic::{ArgumentError, ErrorKind};

/// Room for the most targets, each with every key.
const MAX_VALUES: usize = 20 * MAX_TARGETS;

/// The text of a request, JSON or not.
pub(crate) fn request_text(input: &[u8]) -> Result<&str, ErrorKind> {
    within(input.len(), MAX_REQUEST_BYTES, "bytes in one request")?;
    let text = str::from_utf8(input).map_err(|_| crate::EncodingError::Input)?;
    Ok(text.strip_prefix('\u{feff}').unwrap_or(text))
}

pub(crate) fn parse(text: &str) -> Result<Value, ErrorKind> {
    let (mut reader, count) = (serde_json::Deserializer::from_str(text), Cell::new(0));
    let parsed =
        Strict(&count).deserialize(&mut reader).and_then(|value| reader.end().map(|()| value));
    within(count.get(), MAX_VALUES, "JSON values in one request")?;
    Ok(parsed.map_err(|error| ArgumentError::Json(error.to_string()))?)
}

/// Holds the count of values so far.
#[derive(Clone, Copy)]
struct Strict<'a>(&'a Cell<usize>);

impl<'de> DeserializeSeed<'de> for Strict<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.0.set(self.0.get() + 1);
        if self.0.get() > MAX_VALUES {
            Err(D::Error::custom("too many values"))
        } else {
            deserializer.deserialize_any(self)
        }
    }
}

macro_rules! visit_scalars {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Value, E> {
            Ok(value.into())
        }
    )*};
}

impl<'de> Visitor<'de> for Strict<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a JSON value")
    }

    visit_scalars!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64, visit_str: &str);

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        std::iter::from_fn(|| items.next_element_seed(self).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            if object.contains_key(&key) {
                return Err(A::Error::custom(format!(
                    "the key {:?} is given twice",
                    excerpt(&key)
                )));
            }
            object.insert(key, entries.next_value_seed(self)?);
        }
        Ok(object.into())
    }
}
