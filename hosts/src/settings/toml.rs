//! Settings in TOML.

use serde_json::Value;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike};

pub(crate) struct Toml(DocumentMut);

impl Toml {
    pub fn parse(text: &str) -> Result<Self, String> {
        // The error's own text quotes the line, which may hold a secret.
        text.parse().map(Self).map_err(|error: toml_edit::TomlError| {
            let before = text.as_bytes().iter().take(error.span().map_or(0, |span| span.start));
            format!("{} on line {}", error.message(), before.filter(|&&it| it == b'\n').count() + 1)
        })
    }

    pub fn value(&self) -> Value {
        value_of(self.0.as_item())
    }

    pub fn text(&self) -> String {
        self.0.to_string()
    }

    fn table(&mut self, keys: &[String]) -> Option<&mut dyn TableLike> {
        keys.iter().try_fold(self.0.as_table_mut() as &mut dyn TableLike, |table, key| {
            if !table.contains_key(key) {
                // It gets a header only if it holds more than tables.
                let mut inner = Table::new();
                inner.set_implicit(true);
                table.insert(key, Item::Table(inner));
            }
            table.get_mut(key)?.as_table_like_mut()
        })
    }

    pub fn set(&mut self, above: &[String], key: &str, value: &Value) -> Option<()> {
        self.table(above)?.insert(key, item_of(value)?);
        Some(())
    }

    pub fn remove(&mut self, above: &[String], key: &str) -> Option<()> {
        self.table(above)?.remove(key).map(drop)
    }

    pub fn splice(
        &mut self,
        above: &[String],
        key: &str,
        index: Option<usize>,
        item: Option<&Value>,
    ) -> Option<()> {
        let table = self.table(above)?;
        if !table.contains_key(key) {
            table.insert(key, toml_edit::value(Array::new()));
        }
        let list = table.get_mut(key)?.as_array_mut()?;
        index.map(|index| list.remove(index));
        if let Some(item) = item {
            list.insert(index.unwrap_or(list.len()), item_of(item)?.into_value().ok()?);
        }
        Some(())
    }
}

/// Only tables, arrays, strings and booleans are ever asked about. The rest is null.
fn value_of(item: &Item) -> Value {
    if let Some(table) = item.as_table_like() {
        Value::Object(table.iter().map(|(key, item)| (key.to_owned(), value_of(item))).collect())
    } else if let Some(list) = item.as_array() {
        list.iter().map(|value| value_of(&Item::Value(value.clone()))).collect()
    } else {
        item.as_str().map_or(item.as_bool().into(), Value::from)
    }
}

fn item_of(value: &Value) -> Option<Item> {
    Some(match value {
        Value::Object(object) => {
            let entries = object.iter().map(|(key, value)| Some((key, item_of(value)?)));
            Item::Table(entries.collect::<Option<_>>()?)
        }
        Value::Array(items) => {
            toml_edit::value(items.iter().map(Value::as_str).collect::<Option<Array>>()?)
        }
        value => toml_edit::value(value.as_str()?),
    })
}
