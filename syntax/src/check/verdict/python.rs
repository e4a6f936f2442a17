//! Python, as Ruff reads it, with the errors that Python's compiler finds after parsing.

use std::cell::OnceCell;

use ruff_python_ast::visitor::{Visitor, walk_body, walk_expr, walk_stmt};
use ruff_python_ast::{ExceptHandler, Expr, Mod, PythonVersion, Stmt};
use ruff_python_parser::semantic_errors::{
    LazyImportContext, SemanticSyntaxChecker, SemanticSyntaxContext, SemanticSyntaxError,
};
use ruff_python_parser::{Mode, ParseOptions, Parsed, parse_unchecked};
use ruff_text_size::TextRange;

use super::fault::Fault;
use super::guard::SpentTrees;

/// The first error of `text`. Syntax of any version of Python 3 is valid.
pub(crate) fn fault(text: &str, trees: &SpentTrees, look: impl FnOnce(&[Stmt])) -> Option<Fault> {
    let options = ParseOptions::from(Mode::Module).with_target_version(PythonVersion::latest());
    let parsed = parse_unchecked(text, options);
    let fault = first_fault(text, &parsed);
    if let (None, Mod::Module(module)) = (&fault, parsed.syntax()) {
        look(&module.body);
    }
    trees.borrow_mut().push(Box::new(parsed));
    fault
}

fn first_fault(text: &str, parsed: &Parsed<Mod>) -> Option<Fault> {
    if let Some(error) = parsed.errors().iter().min_by_key(|error| error.location.start()) {
        return Some(Fault::new(error.location.start().into(), &error.error));
    }
    let around = Around { scope: Scope::Module, in_loop: false, in_generator: false };
    let place = Place { text, around, first: OnceCell::new() };
    let mut walk = Walk { checker: SemanticSyntaxChecker::new(), place, next_body: None };
    walk.visit_body(&parsed.syntax().as_module()?.body);
    walk.place.first.into_inner()
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Scope {
    Module,
    Class,
    Function,
    AsyncFunction,
}

/// What encloses a node.
#[derive(Clone, Copy)]
struct Around {
    scope: Scope,
    in_loop: bool,
    in_generator: bool,
}

/// What Ruff's checker asks about the code around a node. Where the answer would take name
/// resolution, it is the one that raises no error.
struct Place<'t> {
    text: &'t str,
    around: Around,
    first: OnceCell<Fault>,
}

impl Place<'_> {
    fn refuse(&self, range: TextRange, message: impl ToString) {
        self.first
            .get_or_init(|| Fault { parses: true, ..Fault::new(range.start().into(), message) });
    }
}

struct Walk<'t> {
    checker: SemanticSyntaxChecker,
    place: Place<'t>,
    /// What will enclose the first body of the present statement. Its header is outside that.
    next_body: Option<Around>,
}

impl Walk<'_> {
    /// Ruff has this error of the compiler's only as a lint.
    fn check_handlers(&self, handlers: &[ExceptHandler]) {
        for ExceptHandler::ExceptHandler(handler) in &handlers[..handlers.len().saturating_sub(1)] {
            if handler.type_.is_none() {
                self.place.refuse(handler.range, "default 'except:' must be last");
            }
        }
    }
}

impl<'a> Visitor<'a> for Walk<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.checker.visit_stmt(statement, &self.place);
        if let Stmt::Try(attempt) = statement {
            self.check_handlers(&attempt.handlers);
        }
        let inside = |scope| Some(Around { scope, in_loop: false, in_generator: false });
        self.next_body = match statement {
            Stmt::FunctionDef(function) if function.is_async => inside(Scope::AsyncFunction),
            Stmt::FunctionDef(_) => inside(Scope::Function),
            Stmt::ClassDef(_) => inside(Scope::Class),
            Stmt::For(_) | Stmt::While(_) => Some(Around { in_loop: true, ..self.place.around }),
            _ => None,
        };
        walk_stmt(self, statement);
    }

    fn visit_body(&mut self, body: &'a [Stmt]) {
        let outer = self.place.around;
        self.place.around = self.next_body.take().unwrap_or(outer);
        walk_body(self, body);
        self.place.around = outer;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        let outer = self.place.around;
        self.place.around.in_generator |= expression.is_generator_expr();
        self.checker.visit_expr(expression, &self.place);
        if expression.is_lambda_expr() {
            // Its defaults are in the outer scope, where `await` may be allowed.
            self.place.around = Around { scope: Scope::Function, in_generator: true, ..outer };
        }
        walk_expr(self, expression);
        self.place.around = outer;
    }
}

/// Defines each question that has one answer everywhere.
macro_rules! always {
    ($($question:ident($($argument:ty)?) -> $answer:ty = $value:expr;)*) => {
        $(fn $question(&self $(, _: $argument)?) -> $answer { $value })*
    };
}

impl SemanticSyntaxContext for Place<'_> {
    always! {
        future_annotations_or_stub() -> bool = false;
        lazy_import_context() -> Option<LazyImportContext> = None;
        python_version() -> PythonVersion = PythonVersion::PY313;
        global(&str) -> Option<TextRange> = None;
        has_nonlocal_binding(&str) -> bool = true;
        is_bound_parameter(&str) -> bool = false;
        in_await_allowed_context() -> bool = true;
        in_sync_comprehension() -> bool = false;
        in_class_body_comprehension() -> bool = false;
        in_notebook() -> bool = true;
    }

    fn source(&self) -> &str {
        self.text
    }

    fn in_yield_allowed_context(&self) -> bool {
        self.in_function_scope()
    }

    fn in_module_scope(&self) -> bool {
        self.around.scope == Scope::Module
    }

    fn in_function_scope(&self) -> bool {
        matches!(self.around.scope, Scope::Function | Scope::AsyncFunction)
    }

    fn in_loop_context(&self) -> bool {
        self.around.in_loop
    }

    fn in_async_context(&self) -> bool {
        self.around.scope == Scope::AsyncFunction
    }

    fn in_generator_context(&self) -> bool {
        self.around.in_generator
    }

    fn report_semantic_error(&self, error: SemanticSyntaxError) {
        self.refuse(error.range, &error);
    }
}
