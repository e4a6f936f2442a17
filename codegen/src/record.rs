//! The part of JSON Schema that the engine's types use, as plain data.

use serde_json::{Map, Value};

/// Schemas by the names of their Rust types.
pub type Definitions = Map<String, Value>;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// `string`, `integer` or `boolean`.
    Scalar(&'static str),
    /// One of these strings.
    Choice(Vec<String>),
    List(Box<Type>),
    /// The record with this name.
    Record(String),
    Any,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub doc: String,
    pub r#type: Type,
    pub required: bool,
    pub nullable: bool,
    /// Its description in the MCP tool list, or `false` if it is not listed there.
    pub mcp: Value,
}

/// A JSON object with known keys.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub doc: String,
    /// The required ones first, in their order in Rust; then the others, by name.
    pub fields: Vec<Field>,
}

impl Record {
    /// The keys of all of `parts` in one object. It has the documentation of the first.
    pub fn merged(name: &str, parts: &[&str], definitions: &Definitions) -> Self {
        let mut fields = Vec::new();
        for part in parts {
            let schema = definitions.get(*part).unwrap_or_else(|| panic!("no schema of {part}"));
            let required = items(&schema["required"]);
            let position = |name: &str| required.iter().position(|it| it == name);
            let mut properties =
                Vec::from_iter(schema["properties"].as_object().into_iter().flatten());
            properties.sort_by_key(|(name, _)| position(name));
            fields.extend(properties.into_iter().map(|(name, schema)| Field {
                name: name.clone(),
                doc: doc(schema),
                r#type: Type::of(schema, definitions),
                required: position(name).is_some(),
                nullable: items(&schema["type"]).contains(&"null".into())
                    || items(&schema["anyOf"]).iter().any(|it| it["type"] == "null"),
                mcp: schema["mcp"].clone(),
            }));
        }
        fields.sort_by_key(|field| (!field.required).then(|| field.name.clone()));
        Self { name: name.to_owned(), doc: doc(&definitions[parts[0]]), fields }
    }
}

impl Type {
    fn of(schema: &Value, definitions: &Definitions) -> Self {
        if let Some((_, name)) = schema["$ref"].as_str().and_then(|it| it.rsplit_once('/')) {
            return match &definitions[name] {
                target if target["type"] == "object" => Self::Record(name.to_owned()),
                target => Self::of(target, definitions),
            };
        }
        if let [some, null] = items(&schema["anyOf"])
            && null["type"] == "null"
        {
            return Self::of(some, definitions);
        }
        let choices = choices(schema);
        match items(&schema["type"]).first().unwrap_or(&schema["type"]).as_str() {
            _ if !choices.is_empty() => Self::Choice(choices),
            Some("string") => Self::Scalar("string"),
            Some("integer") => Self::Scalar("integer"),
            Some("boolean") => Self::Scalar("boolean"),
            Some("array") => Self::List(Self::of(&schema["items"], definitions).into()),
            None if schema["oneOf"].is_null() && schema["anyOf"].is_null() => Self::Any,
            _ => panic!("the generator has no type for {schema}"),
        }
    }

    /// The name of the record that this is, or is a list of.
    pub fn record(&mut self) -> Option<&mut String> {
        match self {
            Self::Record(name) => Some(name),
            Self::List(item) => item.record(),
            _ => None,
        }
    }
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().map_or(&[], Vec::as_slice)
}

/// The values of an enum. Those that have doc comments stand each in a schema of their own.
fn choices(schema: &Value) -> Vec<String> {
    let own = items(&schema["enum"]).iter().chain([&schema["const"]]).filter_map(Value::as_str);
    own.map(Into::into).chain(items(&schema["oneOf"]).iter().flat_map(choices)).collect()
}

/// The first paragraph of a doc comment, on one line, and without the targets of its links.
fn doc(schema: &Value) -> String {
    let text = schema["description"].as_str().and_then(|it| it.split("\n\n").next());
    let mut text = text.unwrap_or_default().replace('\n', " ");
    while let Some((before, (_, after))) =
        text.split_once("](").and_then(|(before, rest)| Some((before, rest.split_once(')')?)))
    {
        text = format!("{before}]{after}");
    }
    text.replace("[`", "`").replace("`]", "`").replace("Fs::", "")
}
