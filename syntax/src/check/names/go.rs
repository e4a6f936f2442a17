//! The names in a Go file, from the events that its parser notes. The whole file is always read,
//! since any use of an import keeps it from being unused.

use rustc_hash::FxHashMap;

use super::facts::{Binding, Focus, Names, Need, Role, Takes, Use};
use crate::check::verdict::{Declared, Event};

fn is_predeclared(name: &str) -> bool {
    matches!(
        name,
        "_" | "any"
            | "append"
            | "bool"
            | "byte"
            | "cap"
            | "clear"
            | "close"
            | "comparable"
            | "complex"
            | "complex64"
            | "complex128"
            | "copy"
            | "delete"
            | "error"
            | "false"
            | "float32"
            | "float64"
            | "imag"
            | "int"
            | "int8"
            | "int16"
            | "int32"
            | "int64"
            | "iota"
            | "len"
            | "make"
            | "max"
            | "min"
            | "new"
            | "nil"
            | "panic"
            | "print"
            | "println"
            | "real"
            | "recover"
            | "rune"
            | "string"
            | "true"
            | "uint"
            | "uint8"
            | "uint16"
            | "uint32"
            | "uint64"
            | "uintptr"
    )
}

struct Local<'t> {
    name: &'t str,
    at: usize,
    /// Whether the compiler would refuse it, if its scope ended here.
    is_unread: bool,
    /// The index of the local that it hides.
    hides: Option<usize>,
}

pub(super) fn read(events: &[(usize, &str, Event)]) -> Names {
    let starts = events.iter().filter(|(.., event)| matches!(event, Event::Statement));
    let mut names = Names::new(starts.map(|&(at, ..)| at), &Focus::Whole);
    let (mut locals, mut visible) = (Vec::<Local>::new(), FxHashMap::<&str, usize>::default());
    // For each open scope, the index of its first local.
    let mut scopes = Vec::new();
    for &(at, name, event) in events {
        let mut use_name = |need, member: Option<&str>, reads: bool| match visible.get(name) {
            Some(&local) => locals[local].is_unread &= !reads,
            None if is_predeclared(name) => {}
            None => {
                let used = Use { need, takes: Takes::Any, member: member.map(Into::into) };
                names.add(at, name, Role::Use(used));
            }
        };
        match event {
            Event::Statement => {}
            Event::Use(member) => use_name(Need::Certain, member, true),
            Event::Key => use_name(Need::Unknown, None, true),
            Event::Assign => use_name(Need::Certain, None, false),
            Event::Package => names.add(at, name, Role::OwnPackage),
            Event::Import(alias) => {
                names.add(at, name.trim_matches(['"', '`']), Role::Package(alias.map(Into::into)));
                if alias == Some(".") {
                    names.add(at, "", Role::AnyBinding);
                }
            }
            Event::Open => scopes.push(locals.len()),
            Event::Close => {
                for local in locals.drain(scopes.pop().unwrap_or(0)..).rev() {
                    match local.hides {
                        Some(hidden) => visible.insert(local.name, hidden),
                        None => visible.remove(local.name),
                    };
                    if local.is_unread {
                        names.add(local.at, local.name, Role::Unread);
                    }
                }
            }
            Event::Declare(_) if name == "_" => {}
            Event::Declare(kind) => match scopes.last() {
                None => names.add(at, name, Role::Binding(Binding::Plain)),
                // `:=` assigns to a name that its own scope has already.
                Some(first) if visible.get(name).is_some_and(|local| local >= first) => {}
                Some(_) => {
                    let hides = visible.insert(name, locals.len());
                    locals.push(Local { name, at, is_unread: kind == Declared::Variable, hides });
                }
            },
        }
    }
    names
}
