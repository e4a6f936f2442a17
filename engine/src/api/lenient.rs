//! The ways in which models and their clients bend JSON arguments, for every request at once.
//!
//! The form of a value may be off: `"true"`, `"3"`, `3.0`, `null` for a key that is absent, an
//! array as a string of JSON or as its one item. A name may not: a misspelt `dry_run` must not write.

use hledit_core::excerpt;
use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, DeserializeOwned, Deserializer, IntoDeserializer, Visitor};
use serde_json::{Map, Value};

use super::json;
use crate::diagnostic::{ArgumentError, ErrorKind};

type Object = Map<String, Value>;

/// Whether a key with this value belongs to another mode, and says nothing.
pub(crate) type IsUnused = fn(&str, &Value) -> bool;

pub(crate) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(fields) => fields.values().all(is_blank),
        Value::Bool(_) | Value::Number(_) => false,
    }
}

/// Drops `0`, `""`, `[]` and `false` from the keys that are `optional`. It is for a host that lists
/// a flat schema, of which strict clients fill in every key.
pub fn without_filler(mut arguments: Object, optional: impl Fn(&str) -> bool) -> Object {
    fn is_filler(value: &Value) -> bool {
        match value {
            Value::Array(items) => items.iter().all(is_filler),
            _ => value.is_null() || *value == 0.0 || *value == "" || *value == false,
        }
    }
    arguments.retain(|key, value| !(optional(key) && is_filler(value)));
    arguments
}

/// Decodes the value of `key` if it is a string of JSON, once, and drops it if it is blank.
pub(crate) fn decode(object: &mut Object, key: &'static str) -> Result<(), ErrorKind> {
    let value = match object.remove(key).unwrap_or_default() {
        Value::String(text) if !text.is_empty() => json::parse(&text)?,
        value => value,
    };
    object.extend((!is_blank(&value)).then(|| (key.to_owned(), value)));
    Ok(())
}

/// If there is no `list`, makes it of the one `Item` whose keys stand in `object` itself.
pub(crate) fn nest<Item: DeserializeOwned>(
    object: &mut Object,
    list: &'static str,
) -> Result<(), ErrorKind> {
    decode(object, list)?;
    if !object.contains_key(list) {
        let item = keys::<Item>().into_iter().filter_map(|key| object.remove_entry(key)).collect();
        object.insert(list.to_owned(), Value::Object(item));
    }
    Ok(())
}

/// The keys of the struct `T`.
pub(crate) fn keys<T: DeserializeOwned>() -> Vec<&'static str> {
    let mut nothing = Arguments::new(Object::new(), |_, _| false);
    _ = nothing.take::<T>();
    nothing.known
}

/// Whether `T` has `key`, and `value` is what a client gives that key when it does not use `T`.
pub(crate) fn is_unused_in<T: DeserializeOwned>(key: &str, value: &Value) -> bool {
    let is_flag = || {
        let mut probe =
            Arguments::new(Object::from_iter([(key.into(), false.into())]), |_, _| false);
        !matches!(probe.take::<T>(), Err(ArgumentError::Value { key: at, .. }) if at == key)
    };
    keys::<T>().contains(&key)
        && (is_blank(value) || *value == false || *value == "false" && is_flag())
}

/// One JSON object, from which one or more structs take their keys.
///
/// This stands in for `#[serde(flatten)]`, which reads values before it knows their types.
pub(crate) struct Arguments {
    pub rest: Object,
    known: Vec<&'static str>,
    is_unused: IsUnused,
}

impl Arguments {
    fn new(rest: Object, is_unused: IsUnused) -> Self {
        Self { rest, known: Vec::new(), is_unused }
    }

    /// Runs `read`, and refuses any key that it leaves, at any depth, unless that `is_unused`.
    pub fn read<T>(
        arguments: Value,
        is_unused: IsUnused,
        read: impl FnOnce(&mut Self) -> Result<T, ErrorKind>,
    ) -> Result<T, ErrorKind> {
        let Value::Object(object) = arguments else {
            return Err(ArgumentError::Value { key: "arguments", wanted: "an object" }.into());
        };
        let mut arguments = Self::new(object, is_unused);
        let value = read(&mut arguments)?;
        arguments.finish()?;
        Ok(value)
    }

    pub fn take<T: DeserializeOwned>(&mut self) -> Result<T, ArgumentError> {
        T::deserialize(self)
    }

    /// Accepts the keys of `T`, whatever their values.
    pub fn pass_over<T: DeserializeOwned>(&mut self) {
        for key in keys::<T>() {
            self.remove(key);
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.rest.get(key).is_some_and(|value| !value.is_null())
    }

    pub fn is_filled(&self, key: &str) -> bool {
        self.rest.get(key).is_some_and(|value| !is_blank(value))
    }

    fn remove(&mut self, key: &'static str) -> Option<Lenient> {
        if !self.known.contains(&key) {
            self.known.push(key);
        }
        let value = self.rest.remove(key).filter(|value| !value.is_null())?;
        Some(Lenient { key, value, is_unused: self.is_unused })
    }

    fn finish(self) -> Result<(), ArgumentError> {
        match self.rest.iter().find(|(key, value)| !(self.is_unused)(key, value)) {
            Some((key, _)) => {
                Err(ArgumentError::UnknownKey { key: excerpt(key), known: self.known })
            }
            None => Ok(()),
        }
    }
}

type Read<'de, V> = Result<<V as Visitor<'de>>::Value, ArgumentError>;
type Names = &'static [&'static str];

impl<'de> Deserializer<'de> for &mut Arguments {
    type Error = ArgumentError;

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: Names, visitor: V) -> Read<'de, V> {
        let given = Vec::from_iter(keys.iter().filter_map(|key| Some((*key, self.remove(key)?))));
        visitor.visit_map(MapDeserializer::new(given.into_iter()))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Read<'de, V> {
        Err(de::Error::custom("only a struct can take keys"))
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

/// The value of one key, which becomes the type that is asked of it if it can mean nothing else.
struct Lenient {
    key: &'static str,
    value: Value,
    is_unused: IsUnused,
}

impl Lenient {
    /// A boolean or a number, bare or in quotes.
    fn scalar<T: std::str::FromStr>(self, wanted: &'static str) -> Result<T, ArgumentError> {
        let written = match self.value {
            Value::String(text) => text,
            // Some clients have only one kind of number. Rust prints `1.0` as `1`.
            Value::Number(number) if number.is_f64() => number.as_f64().unwrap_or(0.5).to_string(),
            other => other.to_string(),
        };
        written.parse().map_err(|_| ArgumentError::Value { key: self.key, wanted })
    }
}

impl<'de> Deserializer<'de> for Lenient {
    type Error = ArgumentError;

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        visitor.visit_bool(self.scalar("true or false")?)
    }

    fn deserialize_u64<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        visitor.visit_u64(self.scalar("a whole number, not below 0")?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        visitor.visit_i64(self.scalar("a whole number")?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        match self.value {
            Value::String(text) => visitor.visit_string(text),
            _ => Err(ArgumentError::Value { key: self.key, wanted: "a string" }),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        if self.value == "" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        let items = match self.value {
            Value::Array(items) => items,
            Value::String(text) if text.is_empty() => Vec::new(),
            // A path can start with a bracket too, as `[id].ts` does.
            Value::String(text) => match serde_json::from_str::<Vec<String>>(&text) {
                Ok(items) => items.into_iter().map(Value::String).collect(),
                Err(_) => vec![text.into()],
            },
            item => vec![item],
        };
        let (key, is_unused) = (self.key, self.is_unused);
        let items = items.into_iter().map(|value| Self { key, value, is_unused });
        SeqDeserializer::new(items).deserialize_any(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, keys: Names, visitor: V) -> Read<'de, V> {
        let Value::Object(object) = self.value else {
            return Err(ArgumentError::Value { key: self.key, wanted: "made of JSON objects" });
        };
        let mut arguments = Arguments::new(object, self.is_unused);
        let value = arguments.deserialize_struct("", keys, visitor)?;
        arguments.finish().map(|()| value)
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Read<'de, V> {
        match names.iter().find(|name| self.value == **name) {
            Some(name) => visitor.visit_enum(name.into_deserializer()),
            None => Err(ArgumentError::Choice { key: self.key, names }),
        }
    }

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Read<'de, V> {
        self.value.deserialize_any(visitor).map_err(de::Error::custom)
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 u32 f32 f64 char str bytes byte_buf unit unit_struct newtype_struct tuple
        tuple_struct map identifier ignored_any
    }
}

impl IntoDeserializer<'_, ArgumentError> for Lenient {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl de::Error for ArgumentError {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::Json(excerpt(&message.to_string()))
    }

    fn missing_field(key: &'static str) -> Self {
        Self::Value { key, wanted: "given" }
    }
}
