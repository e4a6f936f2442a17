//! The parts of the Markdown that mean something to the suite.

use std::collections::BTreeMap;

use pulldown_cmark::{CodeBlockKind, Event, HeadingLevel, Options, Parser, Tag, TagEnd};

pub(super) enum Item {
    Section,
    Rule(String),
    /// `PATH.rs::FUNCTION` in the prose.
    Test(String),
    Example {
        title: String,
        script: String,
    },
    Form {
        name: String,
        script: String,
    },
    Row {
        form: String,
        title: String,
        cells: BTreeMap<String, String>,
    },
}

/// Each item with the line on which it starts.
pub(super) fn items(spec: &str) -> Vec<(usize, Item)> {
    let line_ends: Vec<_> = spec.match_indices('\n').map(|(at, _)| at).collect();
    let mut items = Vec::new();
    let (mut text, mut info) = (String::new(), String::new());
    let (mut head, mut row) = (Vec::new(), Vec::new());
    for (event, span) in Parser::new_ext(spec, Options::ENABLE_TABLES).into_offset_iter() {
        let mut item = None;
        match event {
            Event::Start(Tag::Heading { .. } | Tag::TableCell) => text.clear(),
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(words))) => {
                text.clear();
                info = words.into_string();
            }
            Event::Code(code) if code.contains(".rs::") => {
                item = Some(Item::Test(code.into_string()))
            }
            Event::Text(more) | Event::Code(more) => text += &more,
            // Only a rule's heading starts with a code span.
            Event::End(TagEnd::Heading(HeadingLevel::H3))
                if spec[span.clone()].starts_with("### `") =>
            {
                item = Some(Item::Rule(text.clone()));
            }
            Event::End(TagEnd::Heading(_)) => item = Some(Item::Section),
            Event::End(TagEnd::CodeBlock) => item = block(&std::mem::take(&mut info), text.clone()),
            Event::End(TagEnd::TableCell) => row.push(text.clone()),
            Event::End(TagEnd::TableHead) => head = std::mem::take(&mut row),
            Event::End(TagEnd::TableRow) => item = table_row(&head, std::mem::take(&mut row)),
            _ => {}
        }
        items.extend(
            item.map(|item| (1 + line_ends.partition_point(|&end| end < span.start), item)),
        );
    }
    items
}

/// `spec` without its examples, their forms and tables, and the section on their notation.
pub(super) fn without_examples(spec: &str) -> String {
    let (mut prose, mut from) = (String::new(), 0);
    for (event, span) in Parser::new_ext(spec, Options::ENABLE_TABLES).into_offset_iter() {
        let source = &spec[span.clone()];
        let end = match event {
            Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(info))) => {
                block(&info, String::new()).map(|_| span.end)
            }
            Event::Start(Tag::Table(_)) => {
                names_a_form(source.trim_start_matches(['|', ' '])).then_some(span.end)
            }
            Event::Start(Tag::Heading { .. }) if source.trim_end() == "### Examples" => {
                spec[span.start..].find("\n## ").map(|at| span.start + at)
            }
            _ => None,
        };
        if let Some(end) = end.filter(|_| span.start >= from) {
            prose += &spec[from..span.start];
            from = spec.len() - spec[end..].trim_start_matches('\n').len();
        }
    }
    prose + &spec[from..]
}

/// A table of examples starts with a form's name, in lower case; any other table is prose.
fn names_a_form(first_heading: &str) -> bool {
    first_heading.starts_with(char::is_lowercase)
}

fn block(info: &str, script: String) -> Option<Item> {
    match info.split_once(' ').unwrap_or((info, "")) {
        ("example", title) => Some(Item::Example { title: title.into(), script }),
        ("form", name) => Some(Item::Form { name: name.into(), script }),
        _ => None,
    }
}

fn table_row(head: &[String], row: Vec<String>) -> Option<Item> {
    let mut cells = head.iter().cloned().zip(row);
    let (form, title) = cells.next().filter(|(form, _)| names_a_form(form))?;
    Some(Item::Row { form, title, cells: cells.collect() })
}
