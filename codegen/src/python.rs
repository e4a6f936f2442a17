//! Records as Python's `TypedDict`s.

use crate::clients::{ABOUT, Role};
use crate::record::{Field, Record, Type};

/// Options that the Python methods take by position.
const POSITIONAL: [(&str, &str); 3] =
    [("DiffOptions", "paths"), ("GrepOptions", "paths"), ("RollbackOptions", "to")];

pub fn module(records: &[(Role, Record)]) -> String {
    let mut text = format!(
        "\"\"\"{}\n\n{}\nA class whose name starts with `_` holds the keys that its subclass always has.\n\"\"\"\n\n\
         from collections.abc import Sequence\nfrom typing import Literal, TypedDict\n",
        ABOUT[0], ABOUT[1]
    );
    for (role, Record { name, doc, fields }) in records {
        let mut fields = fields.clone();
        fields.retain(|field| !POSITIONAL.contains(&(name, &field.name)));
        let (required, optional) = fields.split_at(fields.partition_point(|field| field.required));
        // Python 3.10 has no `NotRequired`.
        text += &match (required, optional) {
            (_, []) => class(&format!("{name}(TypedDict)"), doc, required, *role),
            ([], _) => class(&format!("{name}(TypedDict, total=False)"), doc, optional, *role),
            _ => {
                class(&format!("_{name}(TypedDict)"), "", required, *role)
                    + &class(&format!("{name}(_{name}, total=False)"), doc, optional, *role)
            }
        };
    }
    text
}

fn class(head: &str, doc: &str, fields: &[Field], role: Role) -> String {
    let docstring = |doc: &str| match doc {
        "" => String::new(),
        _ => format!("    \"\"{doc:?}\"\"\n"),
    };
    let gap = if doc.is_empty() { "" } else { "\n" };
    let mut text = format!("\n\nclass {head}:\n{}{gap}", docstring(doc));
    for Field { name, doc, r#type, nullable, .. } in fields {
        let null = if *nullable { " | None" } else { "" };
        text += &format!("    {name}: {}{null}\n{}", annotation(r#type, role), docstring(doc));
    }
    text
}

fn annotation(r#type: &Type, role: Role) -> String {
    match r#type {
        Type::Scalar("integer") => "int".into(),
        Type::Scalar("boolean") => "bool".into(),
        Type::Scalar(_) => "str".into(),
        Type::Choice(values) => format!("Literal{values:?}"),
        Type::List(item) if role == Role::Options => {
            format!("Sequence[{}]", annotation(item, role))
        }
        Type::List(item) => format!("list[{}]", annotation(item, role)),
        Type::Record(name) => name.clone(),
        Type::Any => "object".into(),
    }
}
