//! Python's rules for which binding a use sees.

use ruff_python_ast::Expr;
use rustc_hash::FxHashMap;

use crate::check::names::facts::{Binding, Name, Names, Need, Role, Takes};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Module,
    Class,
    Function,
    Comprehension,
    TypeParameters,
}

/// Which errors the `try` statements around the code expect of it.
#[derive(Clone, Copy, Default)]
pub(super) struct Caught {
    pub name: bool,
    pub import: bool,
    pub attribute: bool,
}

/// What an import binds a name to.
#[derive(PartialEq, Eq)]
pub(super) struct Module<'a> {
    pub path: Name,
    pub member: Option<&'a str>,
}

/// A use whose binding is not known yet.
pub(super) struct Pending<'a> {
    pub name: &'a str,
    pub at: usize,
    pub need: Need,
    /// The chain of attributes that starts with the name.
    pub whole: Option<&'a Expr>,
    /// Whether it runs in turn with the statements of the scope that it waits in.
    pub is_eager: bool,
    /// Whether it comes from an inner scope, which cannot see a class's names.
    pub is_nested: bool,
    /// How many uses came before it.
    pub turn: usize,
}

impl<'a> Pending<'a> {
    pub fn new(name: &'a str, at: usize, need: Need) -> Self {
        Self { name, at, need, whole: None, is_eager: false, is_nested: false, turn: 0 }
    }
}

struct Bound<'a> {
    /// The turn from which the name may be bound.
    since: usize,
    /// What it is, if all of its bindings import the same.
    module: Option<Module<'a>>,
}

struct Scope<'a> {
    kind: Kind,
    bindings: FxHashMap<&'a str, Bound<'a>>,
    pending: Vec<Pending<'a>>,
    /// The turn at which the outermost loop began. A later round sees all that the loop binds.
    loop_start: Option<usize>,
    caught: Caught,
}

pub(super) struct Scopes<'a> {
    pub names: Names,
    /// The last byte of the top-level statement that is being read.
    pub statement_end: usize,
    /// The module's is the first.
    open: Vec<Scope<'a>>,
    turn: usize,
}

impl<'a> Scopes<'a> {
    pub fn new(names: Names) -> Self {
        let mut scopes = Self { names, statement_end: 0, open: Vec::new(), turn: 0 };
        scopes.open(Kind::Module);
        scopes
    }

    fn inner(&mut self) -> &mut Scope<'a> {
        self.open.last_mut().expect("the module's scope stays open")
    }

    pub fn is_module(&self) -> bool {
        self.open.len() == 1
    }

    pub fn caught(&mut self) -> &mut Caught {
        &mut self.inner().caught
    }

    pub fn open(&mut self, kind: Kind) {
        let outer = self.open.last().filter(|_| kind != Kind::Function);
        let caught = outer.map(|outer| outer.caught).unwrap_or_default();
        let (bindings, pending) = Default::default();
        self.open.push(Scope { kind, bindings, pending, loop_start: None, caught });
    }

    /// What to hand to [`Self::leave_loop`].
    pub fn enter_loop(&mut self) -> Option<usize> {
        let (turn, start) = (self.turn, &mut self.inner().loop_start);
        std::mem::replace(start, start.or(Some(turn)))
    }

    pub fn leave_loop(&mut self, outer: Option<usize>) {
        self.inner().loop_start = outer;
    }

    pub fn import(&mut self, at: usize, module: &Module) {
        if !self.caught().import {
            self.names.add(at, &module.path, Role::import(module.member));
        }
    }

    pub fn bind(&mut self, name: &'a str, module: Option<Module<'a>>) {
        self.bind_in(self.open.len() - 1, name, module);
    }

    pub fn bind_around_comprehensions(&mut self, name: &'a str) {
        let depth = self.open.iter().rposition(|scope| scope.kind != Kind::Comprehension);
        self.bind_in(depth.unwrap_or(0), name, None);
    }

    fn bind_in(&mut self, depth: usize, name: &'a str, module: Option<Module<'a>>) {
        let scope = &mut self.open[depth];
        let module = module.filter(|_| !scope.caught.import);
        if let Some(bound) = scope.bindings.get_mut(name) {
            bound.module.take_if(|first| Some(&*first) != module.as_ref());
        } else {
            let since = scope.loop_start.unwrap_or(self.turn);
            scope.bindings.insert(name, Bound { since, module });
        }
        if depth == 0 {
            self.names.add(self.statement_end, name, Role::Binding(Binding::Plain));
            if name == "__getattr__" {
                self.names.add(self.statement_end, "", Role::AnyExport);
            }
        }
    }

    pub fn wait(&mut self, pending: Pending<'a>) {
        let (turn, scope) = (self.turn, self.inner());
        if !scope.caught.name {
            let whole = pending.whole.filter(|_| !scope.caught.attribute);
            scope.pending.push(Pending { turn, whole, ..pending });
        }
        self.turn += 1;
    }

    /// As [`Self::wait`], for a name that the inner scope declares to be of an outer one.
    pub fn wait_outside(&mut self, pending: Pending<'a>) {
        if let [.., outer, _] = &mut self.open[..] {
            outer.pending.push(Pending { is_nested: true, ..pending });
        }
    }

    pub fn close(&mut self) {
        let (kind, unbound) = self.resolve();
        let runs_in_turn = matches!(kind, Kind::Class | Kind::TypeParameters);
        self.inner().pending.extend(unbound.into_iter().map(|pending| Pending {
            is_eager: pending.is_eager && runs_in_turn,
            is_nested: pending.is_nested || kind != Kind::TypeParameters,
            ..pending
        }));
    }

    /// Ends the module, whose unbound uses become facts.
    pub fn finish(mut self, is_builtin: impl Fn(&str) -> bool) -> Names {
        for pending in self.resolve().1.into_iter().filter(|it| !is_builtin(it.name)) {
            let takes = if pending.is_eager { Takes::Earlier } else { Takes::Any };
            self.names.add(pending.at, pending.name, Role::used(pending.need, takes));
        }
        self.names
    }

    /// Ends the inner scope, and gives the uses that it does not bind.
    fn resolve(&mut self) -> (Kind, Vec<Pending<'a>>) {
        let Scope { kind, bindings, mut pending, .. } = self.open.pop().expect("a scope is open");
        pending.retain(|used| {
            let is_hidden = kind == Kind::Class && used.is_nested;
            let is_seen =
                |bound: &&Bound| !is_hidden && (!used.is_eager || bound.since <= used.turn);
            let Some(bound) = bindings.get(used.name).filter(is_seen) else { return true };
            if let (Some(module), Some(whole)) = (&bound.module, used.whole) {
                let chain = std::iter::successors(whole.as_attribute_expr(), |attribute| {
                    attribute.value.as_attribute_expr()
                });
                let members = Vec::from_iter(chain.map(|it| it.attr.as_str()).chain(module.member));
                self.names.add(used.at, &module.path, Role::import(members.into_iter().rev()));
            }
            false
        });
        (kind, pending)
    }
}
