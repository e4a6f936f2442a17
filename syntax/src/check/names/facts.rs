//! What one text says about names, in terms that all the languages share.

use std::ops::Range;

use compact_str::CompactString;
use rustc_hash::{FxHashMap, FxHashSet};

pub(super) type Name = CompactString;

/// What is known of the names in one text.
///
/// The text is cut into top-level statements. Of those outside the [`Focus`], only what they
/// plainly bind, import and export is noted.
#[derive(Clone, Debug, Default)]
pub struct Names {
    /// The byte at which each statement starts. The first is 0, and each reaches to the next.
    pub(super) starts: Vec<usize>,
    /// Whether each statement was read in full.
    pub(super) is_read: Vec<bool>,
    pub(super) facts: Vec<Fact>,
}

#[derive(Clone, Debug)]
pub(super) struct Fact {
    /// A byte of its statement.
    pub at: usize,
    pub name: Name,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Role {
    /// It is bound at the top level.
    Binding(Binding),
    /// It is bound in an inner scope.
    Local,
    /// A JavaScript module exports it.
    Export,
    /// It is used, and no inner scope binds it.
    Use(Use),
    /// It is a Go variable that nothing reads.
    Unread,
    /// It is a module as the text spells it, of which these members are used, each inside the last.
    Import(Box<[Name]>),
    /// It is a module, and all that it exports is exported here too.
    ImportAll,
    /// It is the path of a Go package, with the name that the text gives to that.
    Package(Option<Name>),
    /// It is the name of the text's own Go package.
    OwnPackage,
    /// Any name may be bound here.
    AnyBinding,
    /// Any name may be exported from here.
    AnyExport,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Binding {
    Plain,
    /// A Python function binds it, at a time that is not known.
    Global,
    /// A TypeScript type, which is no value.
    Type,
    /// A Rust module in a file of its own.
    Module,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Use {
    pub need: Need,
    pub takes: Takes,
    /// In Go, the name after the dot that follows it.
    pub member: Option<Name>,
}

/// How sure it is that a use needs a binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Need {
    Certain,
    /// It may be a global, or no name at all, unless the edit took its binding away.
    IfOnceBound,
    /// It is an entry of Python's `__all__`, which may name a submodule.
    Listed,
    /// It is a key in a Go literal, which may name a field.
    Unknown,
}

/// Which bindings will do for a use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Takes {
    Any,
    /// It runs as the Python module is loaded.
    Earlier,
    Value,
}

/// The parts of a text to read in full.
#[derive(Clone, Debug)]
pub(super) enum Focus {
    Whole,
    /// The statements that overlap or border on these bytes, which are in ascending order.
    Near(Vec<Range<usize>>),
}

impl Focus {
    /// Whether each of the statements at `starts` is in focus.
    pub(super) fn among(&self, starts: &[usize]) -> Vec<bool> {
        let Self::Near(ranges) = self else { return vec![true; starts.len()] };
        let ends = starts.iter().copied().skip(1).chain([usize::MAX]);
        let is_near = |(&start, end)| {
            let next = ranges.partition_point(|range| range.end < start);
            ranges.get(next).is_some_and(|range| range.start <= end)
        };
        starts.iter().zip(ends).map(is_near).collect()
    }
}

impl Role {
    pub(super) fn used(need: Need, takes: Takes) -> Self {
        Self::Use(Use { need, takes, member: None })
    }

    pub(super) fn import<'a>(members: impl IntoIterator<Item = &'a str>) -> Self {
        Self::Import(members.into_iter().map(Name::from).collect())
    }
}

impl Names {
    /// No facts yet, of a text whose statements begin at `starts`.
    pub(super) fn new(starts: impl IntoIterator<Item = usize>, focus: &Focus) -> Self {
        let starts = Vec::from_iter([0].into_iter().chain(starts.into_iter().skip(1)));
        Self { is_read: focus.among(&starts), starts, facts: Vec::new() }
    }

    pub(super) fn add(&mut self, at: usize, name: &str, role: Role) {
        self.facts.push(Fact { at, name: name.into(), role });
    }

    /// The index of the statement that holds the byte `at`.
    pub(super) fn statement(&self, at: usize) -> usize {
        self.starts.partition_point(|&start| start <= at) - 1
    }

    pub(super) fn with<'a>(&'a self, role: &Role) -> impl Iterator<Item = &'a Fact> {
        self.facts.iter().filter(move |fact| fact.role == *role)
    }

    pub(super) fn has(&self, role: &Role) -> bool {
        self.with(role).next().is_some()
    }

    pub(super) fn package(&self) -> Option<&str> {
        self.with(&Role::OwnPackage).next().map(|fact| fact.name.as_str())
    }

    /// The names that are bound at the top level.
    pub(super) fn bound(&self) -> FxHashSet<&str> {
        let bindings = self.facts.iter().filter(|fact| matches!(fact.role, Role::Binding(_)));
        bindings.map(|fact| fact.name.as_str()).collect()
    }

    /// The uses for which the text has no binding.
    pub(super) fn unbound(&self) -> Vec<(&Fact, &Use)> {
        let mut bindings = FxHashMap::<&str, (usize, bool)>::default();
        for fact in &self.facts {
            if let Role::Binding(kind) = fact.role {
                let (first, is_value) = bindings.entry(&fact.name).or_insert((usize::MAX, false));
                *first = if kind == Binding::Global { 0 } else { (fact.at + 1).min(*first) };
                *is_value |= kind != Binding::Type;
            }
        }
        let uses = self.facts.iter().filter_map(|fact| match &fact.role {
            Role::Use(used) => Some((fact, used)),
            _ => None,
        });
        let is_bound = |(fact, used): &(&Fact, &Use)| {
            bindings.get(fact.name.as_str()).is_some_and(|&(first, is_value)| match used.takes {
                Takes::Any => true,
                Takes::Earlier => first <= fact.at,
                Takes::Value => is_value,
            })
        };
        uses.filter(|it| !is_bound(it)).collect()
    }
}
