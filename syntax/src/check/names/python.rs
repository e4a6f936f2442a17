//! The names in a Python module.
//!
//! Ruff's semantic crate is only a store for bindings, which its linter fills. So the scopes are
//! followed here: a use waits until its scope ends, and moves outwards if that has no binding.

use ruff_python_ast::visitor::{Visitor, walk_except_handler, walk_expr, walk_pattern, walk_stmt};
use ruff_python_ast::{
    self as ast, Comprehension, ExceptHandler, Expr, ExprContext, Parameters, Pattern, Stmt,
    TypeParams,
};
use ruff_python_stdlib::builtins::{is_python_builtin, python_magic_globals};
use ruff_text_size::Ranged;

use self::scopes::{Caught, Kind, Module, Pending, Scopes};
use super::facts::{Binding, Focus, Names, Need, Role};

mod scopes;

/// Later than any release, so that every builtin counts.
const ANY_VERSION: u8 = u8::MAX;

/// What a class, a platform or a type checker binds.
const IMPLICIT: [&str; 6] =
    ["__class__", "__module__", "__qualname__", "WindowsError", "reveal_locals", "reveal_type"];

pub(super) fn read(body: &[Stmt], is_stub: bool, focus: &Focus) -> Names {
    let names = Names::new(body.iter().map(start), focus);
    let mut walk = Walk { scopes: Scopes::new(names), is_stub, within: Within::Code };
    for (index, statement) in body.iter().enumerate() {
        walk.scopes.statement_end = usize::from(statement.end()) - 1;
        match (statement, walk.scopes.names.is_read[index]) {
            (Stmt::FunctionDef(function), false) => walk.bind(&function.name),
            (Stmt::ClassDef(class), false) => walk.bind(&class.name),
            _ => walk.visit_stmt(statement),
        }
    }
    walk.scopes.finish(|name| {
        is_python_builtin(name, ANY_VERSION, false)
            || IMPLICIT.contains(&name)
            || python_magic_globals(ANY_VERSION).any(|magic| magic == name)
    })
}

fn start(node: &impl Ranged) -> usize {
    node.start().into()
}

struct Walk<'a> {
    scopes: Scopes<'a>,
    is_stub: bool,
    within: Within,
}

/// Annotations may be evaluated late or never, and their strings may be quoted types.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Code,
    Type,
    ValueOfType,
}

impl<'a> Walk<'a> {
    fn add(&mut self, node: &impl Ranged, name: &str, role: Role) {
        self.scopes.names.add(start(node), name, role);
    }

    fn bind(&mut self, name: &'a str) {
        self.scopes.bind(name, None);
    }

    /// A use of `name`, with which `whole` starts, as `a.b.c` does with `a`.
    fn use_name(&mut self, name: &'a ast::ExprName, whole: Option<&'a Expr>) {
        // gettext and notebooks put these among the builtins.
        let may_be_builtin = matches!(name.id.as_str(), "_" | "display" | "get_ipython");
        let need = if may_be_builtin { Need::IfOnceBound } else { Need::Certain };
        let is_eager = self.within == Within::Code && !self.is_stub;
        self.scopes.wait(Pending { whole, is_eager, ..Pending::new(&name.id, start(name), need) });
    }

    /// The names in a quoted annotation, which may also be plain words.
    fn quoted_annotation(&mut self, string: &'a ast::ExprStringLiteral) {
        let text = string.value.to_str();
        let paths = text.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
        for path in paths.filter(|_| !text.contains(['"', '\''])) {
            let name = path.split('.').next().unwrap_or(path);
            self.scopes.wait(Pending::new(name, start(string), Need::IfOnceBound));
        }
    }

    /// Takes the strings in `value` as uses, if `target` is the module's `__all__`.
    fn listing(&mut self, target: &Expr, value: &'a Expr) {
        if !self.scopes.is_module() || !is_name(target, "__all__") {
            return;
        }
        match value {
            Expr::List(ast::ExprList { elts, .. }) | Expr::Tuple(ast::ExprTuple { elts, .. }) => {
                elts.iter().for_each(|entry| self.listing(target, entry));
            }
            Expr::BinOp(sum) => {
                [&sum.left, &sum.right].iter().for_each(|it| self.listing(target, it))
            }
            Expr::StringLiteral(entry) => {
                self.scopes.wait(Pending::new(entry.value.to_str(), start(entry), Need::Listed));
            }
            _ => {}
        }
    }

    fn import(&mut self, import: &'a ast::StmtImport) {
        for alias in &import.names {
            let path = alias.name.as_str();
            let first = path.split('.').next().unwrap_or(path);
            let (name, bound) = alias.asname.as_ref().map_or((first, first), |name| (name, path));
            self.scopes.import(start(alias), &Module { path: path.into(), member: None });
            self.scopes.bind(name, Some(Module { path: bound.into(), member: None }));
        }
    }

    fn import_from(&mut self, import: &'a ast::StmtImportFrom) {
        let path = ".".repeat(import.level as usize) + import.module.as_deref().unwrap_or_default();
        for alias in &import.names {
            let member = Some(alias.name.as_str()).filter(|&name| name != "*");
            let module = Module { path: path.as_str().into(), member };
            self.scopes.import(start(alias), &module);
            if member.is_some() {
                self.scopes.bind(alias.asname.as_ref().unwrap_or(&alias.name), Some(module));
            } else {
                self.add(alias, &path, Role::ImportAll);
                self.add(alias, "", Role::AnyBinding);
            }
        }
    }

    fn scoped(&mut self, kind: Kind, inside: impl FnOnce(&mut Self)) {
        self.scopes.open(kind);
        inside(self);
        self.scopes.close();
    }

    fn generic(&mut self, parameters: Option<&'a TypeParams>, inside: impl FnOnce(&mut Self)) {
        let Some(parameters) = parameters else { return inside(self) };
        self.scoped(Kind::TypeParameters, |walk| {
            parameters.iter().for_each(|parameter| walk.bind(parameter.name()));
            walk.inside(Within::Type, |walk| walk.visit_type_params(parameters));
            inside(walk);
        });
    }

    fn inside(&mut self, within: Within, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.within, within);
        visit(self);
        self.within = outer;
    }

    fn function(&mut self, parameters: Option<&'a Parameters>, body: impl FnOnce(&mut Self)) {
        parameters.into_iter().for_each(|parameters| self.visit_parameters(parameters));
        self.scoped(Kind::Function, |walk| {
            parameters.into_iter().flatten().for_each(|parameter| walk.bind(parameter.name()));
            body(walk);
        });
    }

    fn comprehension(&mut self, clauses: &'a [Comprehension], results: &[Option<&'a Expr>]) {
        clauses.iter().take(1).for_each(|first| self.visit_expr(&first.iter));
        self.scoped(Kind::Comprehension, |walk| {
            clauses.iter().for_each(|clause| walk.visit_expr(&clause.target));
            clauses.iter().skip(1).for_each(|clause| walk.visit_expr(&clause.iter));
            let conditions = clauses.iter().flat_map(|clause| &clause.ifs);
            conditions.chain(results.iter().flatten().copied()).for_each(|it| walk.visit_expr(it));
        });
    }

    fn attempt(&mut self, attempt: &'a ast::StmtTry) {
        let outer = *self.scopes.caught();
        let Caught { name, import, attribute } = self.scopes.caught();
        for ExceptHandler::ExceptHandler(handler) in &attempt.handlers {
            let errors = match handler.type_.as_deref() {
                Some(Expr::Tuple(errors)) => Some(&errors.elts[..]),
                error => error.map(std::slice::from_ref),
            };
            let takes = |wanted: &[&str]| {
                errors.is_none_or(|all| all.iter().any(|error| wanted.contains(&last_name(error))))
            };
            // A bare `except` hides a missing name, and is seldom written to expect one.
            *name |= errors.is_some() && takes(&["NameError"]);
            *import |= takes(&["ImportError", "ModuleNotFoundError", "Exception"]);
            *attribute |= takes(&["AttributeError"]);
        }
        self.visit_body(&attempt.body);
        *self.scopes.caught() = outer;
        attempt.handlers.iter().for_each(|handler| self.visit_except_handler(handler));
        self.visit_body(&attempt.orelse);
        self.visit_body(&attempt.finalbody);
    }
}

fn is_name(expression: &Expr, name: &str) -> bool {
    expression.as_name_expr().is_some_and(|it| it.id == name)
}

/// `b` of `a.b` or `b`.
fn last_name(expression: &Expr) -> &str {
    match expression {
        Expr::Name(name) => &name.id,
        Expr::Attribute(attribute) => &attribute.attr,
        _ => "",
    }
}

/// Whether the strings in this part of an annotation are values.
fn holds_values(part: &Expr) -> bool {
    part.as_subscript_expr()
        .is_none_or(|it| matches!(last_name(&it.value), "Annotated" | "Literal"))
}

impl<'a> Visitor<'a> for Walk<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(function) => {
                function.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.generic(function.type_params.as_deref(), |walk| {
                    function.returns.iter().for_each(|returns| walk.visit_annotation(returns));
                    walk.function(Some(&function.parameters), |it| it.visit_body(&function.body));
                });
                self.bind(&function.name);
            }
            Stmt::ClassDef(class) => {
                class.decorator_list.iter().for_each(|it| self.visit_decorator(it));
                self.generic(class.type_params.as_deref(), |walk| {
                    class.arguments.iter().for_each(|bases| walk.visit_arguments(bases));
                    walk.scoped(Kind::Class, |walk| walk.visit_body(&class.body));
                });
                self.bind(&class.name);
            }
            Stmt::TypeAlias(alias) => {
                self.visit_expr(&alias.name);
                self.generic(alias.type_params.as_deref(), |it| it.visit_annotation(&alias.value));
            }
            Stmt::Assign(assign) => {
                assign.targets.iter().for_each(|target| self.listing(target, &assign.value));
                walk_stmt(self, statement);
            }
            Stmt::AnnAssign(assign) => {
                assign.value.iter().for_each(|value| self.listing(&assign.target, value));
                walk_stmt(self, statement);
            }
            Stmt::AugAssign(assign) => {
                self.listing(&assign.target, &assign.value);
                self.visit_expr(&assign.value);
                match &*assign.target {
                    Expr::Name(name) => self.use_name(name, None),
                    target => self.visit_expr(target),
                }
            }
            Stmt::For(_) | Stmt::While(_) => {
                let outer = self.scopes.enter_loop();
                walk_stmt(self, statement);
                self.scopes.leave_loop(outer);
            }
            Stmt::Try(attempt) => self.attempt(attempt),
            Stmt::Import(import) => self.import(import),
            Stmt::ImportFrom(import) => self.import_from(import),
            Stmt::Global(global) => global.names.iter().for_each(|name| {
                self.add(name, name, Role::Binding(Binding::Global));
                self.bind(name);
            }),
            Stmt::Nonlocal(nonlocal) => nonlocal.names.iter().for_each(|name| {
                self.scopes.wait_outside(Pending::new(name, start(name), Need::Certain));
                self.bind(name);
            }),
            _ => walk_stmt(self, statement),
        }
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        self.inside(Within::Type, |walk| walk.visit_expr(annotation));
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx == ExprContext::Store => self.bind(&name.id),
            Expr::Name(name) => self.use_name(name, None),
            Expr::Attribute(attribute) => {
                let mut base = &*attribute.value;
                while let Expr::Attribute(inner) = base {
                    base = &inner.value;
                }
                let read = if attribute.ctx.is_store() { &attribute.value } else { expression };
                match base {
                    Expr::Name(name) => self.use_name(name, Some(read)),
                    _ => self.visit_expr(base),
                }
            }
            Expr::Call(call) if call.arguments.is_empty() && is_name(&call.func, "globals") => {
                self.add(call, "", Role::AnyBinding);
            }
            Expr::Named(named) => {
                self.visit_expr(&named.value);
                self.scopes.bind_around_comprehensions(last_name(&named.target));
            }
            Expr::Lambda(lambda) => {
                self.function(lambda.parameters.as_deref(), |walk| walk.visit_expr(&lambda.body));
            }
            Expr::ListComp(ast::ExprListComp { elt, generators, .. })
            | Expr::SetComp(ast::ExprSetComp { elt, generators, .. })
            | Expr::Generator(ast::ExprGenerator { elt, generators, .. }) => {
                self.comprehension(generators, &[Some(elt)]);
            }
            Expr::DictComp(dict) => {
                self.comprehension(&dict.generators, &[dict.key.as_deref(), Some(&dict.value)]);
            }
            Expr::StringLiteral(string) if self.within == Within::Type => {
                self.quoted_annotation(string);
            }
            Expr::Call(_) | Expr::Subscript(_)
                if self.within == Within::Type && holds_values(expression) =>
            {
                self.inside(Within::ValueOfType, |walk| walk_expr(walk, expression));
            }
            _ => walk_expr(self, expression),
        }
    }

    fn visit_except_handler(&mut self, handler: &'a ExceptHandler) {
        let ExceptHandler::ExceptHandler(clause) = handler;
        clause.name.iter().for_each(|name| self.bind(name));
        walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.bind(name);
        }
        walk_pattern(self, pattern);
    }
}
