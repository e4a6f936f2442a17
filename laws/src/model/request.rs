//! `batch-request` and `batch-exact`: check 1 of a batch.

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value, json};

/// A well-formed request.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Request {
    /// The edits, as written.
    pub edits: Vec<Edit>,
    /// The revision and the anchors of the proof.
    pub proof: Option<(String, Vec<String>)>,
}

/// An edit whose shape is not yet checked.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the fields are those of SPEC.md")]
pub struct Edit {
    pub op: String,
    pub pos: String,
    pub end_pos: Option<String>,
    pub after: Option<bool>,
    pub lines: Option<Vec<String>>,
}

impl Request {
    /// The request, unless it fails check 1.
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let Exact(value) = serde_json::from_slice(bytes).ok()?;
        let fields = object(&value, &["edits", "proof"])?;
        let edits =
            optional(fields, "edits", |edits| edits.as_array()?.iter().map(edit).collect())?;
        let proof = optional(fields, "proof", |proof| {
            let proof = object(proof, &["revision", "anchors"])?;
            Some((string(proof.get("revision")?)?, strings(proof.get("anchors")?)?))
        })?;
        let request = Self { edits: edits.unwrap_or_default(), proof };
        let lines = || request.edits.iter().filter_map(|edit| edit.lines.as_ref());
        let allowed = bytes.len() <= 8 << 20
            && request.edits.len() <= 200
            && lines().flatten().count() <= 20_000
            && lines().map(|lines| lines.join("\n").len()).sum::<usize>() <= 1 << 20
            && lines().flatten().all(|line| !line.contains(['\n', '\0']));
        allowed.then_some(request)
    }

    /// The request as it is sent.
    pub fn to_json(&self) -> String {
        let edits = self.edits.iter().map(|Edit { op, pos, end_pos, after, lines }| {
            let mut edit =
                json!({"op": op, "pos": pos, "end_pos": end_pos, "after": after, "lines": lines});
            edit.as_object_mut().expect("an object").retain(|_, value| !value.is_null());
            edit
        });
        let mut request = json!({});
        request["edits"] = edits.collect();
        if let Some((revision, anchors)) = &self.proof {
            request["proof"] = json!({"revision": revision, "anchors": anchors});
        }
        request.to_string()
    }
}

fn edit(value: &Value) -> Option<Edit> {
    let fields = object(value, &["op", "pos", "end_pos", "after", "lines"])?;
    Some(Edit {
        op: optional(fields, "op", string)?.unwrap_or_default(),
        pos: optional(fields, "pos", string)?.unwrap_or_default(),
        end_pos: optional(fields, "end_pos", string)?,
        after: optional(fields, "after", Value::as_bool)?,
        lines: optional(fields, "lines", strings)?,
    })
}

fn object<'a>(value: &'a Value, known: &[&str]) -> Option<&'a Map<String, Value>> {
    value.as_object().filter(|fields| fields.keys().all(|key| known.contains(&key.as_str())))
}

/// `None` if the field is mistyped, and `Some(None)` if it is missing.
fn optional<T>(
    fields: &Map<String, Value>,
    key: &str,
    read: impl Fn(&Value) -> Option<T>,
) -> Option<Option<T>> {
    fields.get(key).map_or(Some(None), |value| read(value).map(Some))
}

fn string(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

fn strings(value: &Value) -> Option<Vec<String>> {
    value.as_array()?.iter().map(string).collect()
}

/// JSON with no repeated key, no `null` and no number, none of which a request may hold.
struct Exact(Value);

impl<'de> Deserialize<'de> for Exact {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ExactVisitor).map(Self)
    }
}

struct ExactVisitor;

impl<'de> Visitor<'de> for ExactVisitor {
    type Value = Value;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("a part of a request")
    }

    fn visit_bool<E>(self, value: bool) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_str<E>(self, value: &str) -> Result<Value, E> {
        Ok(value.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(Exact(item)) = seq.next_element()? {
            items.push(item);
        }
        Ok(items.into())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Value, A::Error> {
        let mut fields = Map::new();
        while let Some((key, Exact(value))) = map.next_entry()? {
            if fields.insert(key, value).is_some() {
                return Err(A::Error::custom("repeated key"));
            }
        }
        Ok(fields.into())
    }
}
