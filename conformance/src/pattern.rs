//! Comparing what came with what is expected, and showing the difference.

use serde_json::{Map, Value};
use similar::TextDiff;

/// In a string, any text; as an array's element, any run of elements.
pub(crate) const ANY: &str = "✱";
/// As a field's value: there is no such field.
pub(crate) const ABSENT: &str = "‹absent›";

const SHOWN_LINES: usize = 30;
const SHOWN_CHARS: usize = 300;

pub(crate) fn text_matches(pattern: &str, text: &str) -> bool {
    let Some((first, pattern)) = pattern.split_once(ANY) else {
        return pattern == text;
    };
    let (middle, last) = pattern.rsplit_once(ANY).unwrap_or(("", pattern));
    let between = text.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    between
        .and_then(|text| {
            let mut pieces = middle.split(ANY);
            pieces.try_fold(text, |rest, piece| Some(rest.split_once(piece)?.1))
        })
        .is_some()
}

pub(crate) fn value_matches(pattern: &Value, value: &Value) -> bool {
    match (pattern, value) {
        (Value::String(pattern), Value::String(text)) => text_matches(pattern, text),
        (Value::Array(patterns), Value::Array(values)) => elements_match(patterns, values),
        (Value::Object(patterns), Value::Object(fields)) => {
            patterns.iter().all(|(key, pattern)| match fields.get(key) {
                Some(value) => pattern != ABSENT && value_matches(pattern, value),
                None => pattern == ABSENT,
            })
        }
        _ => pattern == value,
    }
}

fn elements_match(patterns: &[Value], values: &[Value]) -> bool {
    match (patterns, values) {
        ([any, rest @ ..], _) if any == ANY => {
            (0..=values.len()).any(|skip| elements_match(rest, &values[skip..]))
        }
        ([pattern, patterns @ ..], [value, values @ ..]) => {
            value_matches(pattern, value) && elements_match(patterns, values)
        }
        _ => patterns.is_empty() && values.is_empty(),
    }
}

/// `value` with all that matches written as in `pattern`, so that a diff shows only the faults.
fn projected(pattern: &Value, value: &Value) -> Value {
    match (pattern, value) {
        _ if value_matches(pattern, value) => pattern.clone(),
        (Value::Object(patterns), Value::Object(fields)) => {
            let field = |(key, pattern): (&String, &Value)| {
                let found = fields.get(key).map(|value| projected(pattern, value));
                (key.clone(), found.unwrap_or_else(|| ABSENT.into()))
            };
            patterns.iter().map(field).collect::<Map<_, _>>().into()
        }
        (Value::Array(patterns), Value::Array(values)) if patterns.len() == values.len() => {
            let pairs = patterns.iter().zip(values);
            pairs.map(|(pattern, value)| projected(pattern, value)).collect()
        }
        _ => value.clone(),
    }
}

pub(crate) fn value_diff(pattern: &Value, value: &Value) -> String {
    diff(&format!("{pattern:#}"), &format!("{:#}", projected(pattern, value)))
}

pub(crate) fn bytes_diff(expected: &[u8], got: &[u8]) -> String {
    diff(&visible(expected), &visible(got))
}

fn diff(expected: &str, got: &str) -> String {
    let lines =
        TextDiff::configure().timeout(std::time::Duration::from_secs(1)).diff_lines(expected, got);
    let mut unified = lines.unified_diff();
    abridged(&unified.header("expected", "got").missing_newline_hint(false).to_string())
}

/// The bytes in the notation of `SPEC.md`.
pub(crate) fn visible(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            match character {
                '\n' => shown += "⏎\n",
                '\r' => shown += "␍",
                '\t' => shown += "⇥",
                '\u{FEFF}' => shown += "‹BOM›",
                _ if character.is_control() => shown += &format!("‹U+{:04X}›", character as u32),
                _ => shown.push(character),
            }
        }
        shown.extend(chunk.invalid().iter().map(|byte| format!("‹x{byte:02X}›")));
    }
    shown
}

/// Some cases are megabytes long; their failures should not be.
pub(crate) fn abridged(text: &str) -> String {
    let cut = |line: &str| match line.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{} [{} more bytes]", &line[..end], line.len() - end),
        None => line.to_owned(),
    };
    let mut lines: Vec<_> = text.lines().take(SHOWN_LINES).map(cut).collect();
    if let more @ 1.. = text.lines().skip(SHOWN_LINES).count() {
        lines.push(format!("[{more} more lines]"));
    }
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_wildcard_stands_for_any_text_and_nothing_else_does() {
        for (pattern, text) in [("a", "a"), ("a✱", "a"), ("✱b✱d", "abcbd"), ("✱", "")] {
            assert!(text_matches(pattern, text), "{pattern} {text}");
        }
        for (pattern, text) in [("a", "ab"), ("a✱a", "a"), ("✱b✱a✱", "ab"), ("✱a", "ab"), ("", "a")]
        {
            assert!(!text_matches(pattern, text), "{pattern} {text}");
        }
    }

    #[test]
    fn objects_may_have_more_fields_but_arrays_no_more_elements() {
        let reply = json!({"a": [1, 2, 3], "b": null});
        for pattern in [json!({"b": null}), json!({"a": [ANY, 2, ANY]}), json!({"c": ABSENT})] {
            assert!(value_matches(&pattern, &reply), "{pattern}");
        }
        for pattern in
            [json!({"a": [1, 2]}), json!({"a": [ANY, 2]}), json!({"b": ABSENT}), json!({"c": null})]
        {
            assert!(!value_matches(&pattern, &reply), "{pattern}");
        }
    }

    #[test]
    fn a_diff_shows_only_the_field_at_fault() {
        let shown = value_diff(&json!({"a": "x✱", "b": 1}), &json!({"a": "xy", "b": 2, "c": 3}));
        let changed: Vec<_> =
            shown.lines().skip(2).filter(|line| line.starts_with(['-', '+'])).collect();
        assert_eq!(changed, ["-  \"b\": 1", "+  \"b\": 2"]);
    }
}
