//! Settings in JSON.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

pub(crate) struct Json(CstRootNode);

impl Json {
    pub fn parse(
        text: &str,
        allow_comments: bool,
        allow_trailing_commas: bool,
    ) -> Result<Self, String> {
        let options = ParseOptions {
            allow_comments,
            allow_trailing_commas,
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            allow_hexadecimal_numbers: false,
            allow_unary_plus_numbers: false,
            allow_bare_decimal_point_numbers: false,
            allow_non_finite_numbers: false,
            allow_extended_string_escapes: false,
        };
        CstRootNode::parse(text, &options).map(Self).map_err(|error| error.to_string())
    }

    pub fn value(&self) -> Value {
        self.0.to_serde_value().unwrap_or_default()
    }

    pub fn text(&self) -> String {
        self.0.to_string()
    }

    fn object(&self, keys: &[String]) -> Option<CstObject> {
        let top = self.0.object_value_or_create()?;
        keys.iter().try_fold(top, |object, key| object.object_value_or_create(key))
    }

    pub fn set(&self, above: &[String], key: &str, value: &Value) -> Option<()> {
        let object = self.object(above)?;
        match object.get(key) {
            Some(property) => property.set_value(input(value)),
            None => _ = object.append(key, input(value)),
        }
        Some(())
    }

    pub fn remove(&self, above: &[String], key: &str) -> Option<()> {
        self.object(above)?.get(key).map(|property| property.remove())
    }

    pub fn splice(
        &self,
        above: &[String],
        key: &str,
        index: Option<usize>,
        item: Option<&Value>,
    ) -> Option<()> {
        let list = self.object(above)?.array_value_or_create(key)?;
        if let Some(index) = index {
            list.elements().into_iter().nth(index)?.remove();
        }
        item.map(|item| list.insert(index.unwrap_or(list.elements().len()), input(item)));
        Some(())
    }
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        // Backwards through the alphabet, a matcher comes before its hooks, and a command before
        // its arguments.
        Value::Object(object) => CstInputValue::Object(
            object.iter().rev().map(|(key, value)| (key.clone(), input(value))).collect(),
        ),
    }
}
