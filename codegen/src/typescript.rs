//! Records as TypeScript's interfaces.

use crate::clients::{ABOUT, Role};
use crate::record::{Field, Record, Type};

pub fn module(records: &[(Role, Record)]) -> String {
    let mut text = format!("/**\n * {}\n *\n * {}\n */\n", ABOUT[0], ABOUT[1]);
    for (role, Record { name, doc, fields }) in records {
        text += &format!("\n{}export interface {name} {{\n", comment("", doc));
        for Field { name, doc, r#type, required, nullable, .. } in fields {
            let optional = if *required { "" } else { "?" };
            let null = if *required && *nullable { " | null" } else { "" };
            let annotation = annotation(r#type, *role);
            text += &format!("{}  {name}{optional}: {annotation}{null};\n", comment("  ", doc));
        }
        text += "}\n";
    }
    text
}

fn comment(indent: &str, doc: &str) -> String {
    let doc = doc.replace("`None`", "`null`").replace("*/", "*\\/");
    if doc.is_empty() { doc } else { format!("{indent}/** {doc} */\n") }
}

fn annotation(r#type: &Type, role: Role) -> String {
    match r#type {
        Type::Scalar("integer") => "number".into(),
        Type::Scalar(name) => (*name).into(),
        Type::Choice(values) => {
            Vec::from_iter(values.iter().map(|it| format!("{it:?}"))).join(" | ")
        }
        Type::List(item) => match annotation(item, role) {
            item if item.contains('|') => format!("({item})[]"),
            item if role == Role::Options => format!("{item} | readonly {item}[]"),
            item => format!("{item}[]"),
        },
        Type::Record(name) => name.clone(),
        Type::Any => "unknown".into(),
    }
}
