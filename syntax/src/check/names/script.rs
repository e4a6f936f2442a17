//! The names in JavaScript and TypeScript. oxc resolves the scopes of the statements in focus.

use oxc_ast::ast::{
    AssignmentTarget, BindingPattern, CallExpression, Declaration, ExportDefaultDeclarationKind,
    Expression, IdentifierReference, ImportDeclaration, ImportDeclarationSpecifier,
    ImportExpression, JSXElementName, JSXMemberExpression, JSXMemberExpressionObject,
    JSXOpeningElement, ObjectPropertyKind, Program, Statement, StaticMemberExpression,
    TSQualifiedName, TSTypeName, UnaryExpression, UnaryOperator, VariableDeclarator,
};
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::{Scoping, SemanticBuilder, SymbolFlags, SymbolId};
use oxc_span::{GetSpan, Span};
use rustc_hash::FxHashMap;

use super::facts::{Binding, Focus, Names, Need, Role, Takes};
use super::words::Words;

/// Globals of the language, the runtimes and the test runners that a module may also import or
/// declare. When such a binding goes, the global takes its place.
const GLOBALS: &str = "AbortController AbortSignal AggregateError Array ArrayBuffer \
    ArrayBufferLike ArrayBufferView ArrayLike AsyncDisposable AsyncDisposableStack AsyncGenerator \
    AsyncIterable AsyncIterableIterator AsyncIterator Atomics Awaited BigInt Blob BlobPart \
    BodyInit Boolean BroadcastChannel Buffer BufferSource Capitalize CloseEvent CompressionStream \
    ConstructorParameters Crypto CryptoKey CustomEvent DOMException DOMParser DataView Date \
    DecompressionStream Disposable DisposableStack Error ErrorEvent ErrorOptions Event \
    EventSource EventTarget Exclude Extract File FileReader FinalizationRegistry Float16Array \
    FormData Function Generator Headers HeadersInit Image InstanceType IntersectionObserver Intl \
    Iterable IterableIterator Iterator IteratorResult JSON JSX Lowercase Map Math MessageChannel \
    MessageEvent MessagePort MutationObserver NoInfer NodeJS NonNullable Number Object \
    OffscreenCanvas Omit Parameters Partial PerformanceObserver Pick Promise PromiseLike \
    PromiseSettledResult PromiseWithResolvers PropertyKey Proxy ReadableStream \
    ReadableStreamDefaultReader Readonly ReadonlyArray ReadonlyMap ReadonlySet Record Reflect \
    RegExp Request RequestInfo RequestInit Required ResizeObserver Response ResponseInit \
    ReturnType Set SharedArrayBuffer String SubtleCrypto SuppressedError Symbol Temporal \
    TextDecoder TextDecoderStream TextEncoder TextEncoderStream TransformStream TypeError URL \
    URLPattern URLSearchParams Uint8Array Uncapitalize Uppercase WeakMap WeakRef WeakSet \
    WebAssembly WebSocket Worker WritableStream XMLHttpRequest __dirname __filename afterAll \
    afterEach atob beforeAll beforeEach btoa cancelAnimationFrame cancelIdleCallback \
    clearImmediate clearInterval clearTimeout console crypto describe document expect \
    expectTypeOf exports fetch global globalThis it jest localStorage matchMedia module navigator \
    performance process queueMicrotask requestAnimationFrame requestIdleCallback require self \
    sessionStorage setImmediate setInterval setTimeout structuredClone test undefined vi window";

pub(super) fn is_global(name: &str) -> bool {
    GLOBALS.split(' ').any(|global| global == name)
}

pub(super) fn read(program: &mut Program, focus: &Focus) -> Names {
    let mut names = Names::new(program.body.iter().map(|it| it.span().start as usize), focus);
    let mut common_exports = 0;
    for statement in &program.body {
        top_level(statement, &mut names);
        common_exports += usize::from(common_export(statement, &mut names).is_some());
    }
    // CommonJS can export in ways without number, and a script shares all that it binds.
    if !program.body.iter().any(Statement::is_module_declaration) {
        let mentions = Words::new(["exports"]).places(program.source_text.as_bytes()).count();
        if mentions != common_exports {
            names.add(0, "", Role::AnyExport);
        }
    }

    let mut is_read = names.is_read.iter();
    program.body.retain(|_| is_read.next() == Some(&true));
    let semantic = SemanticBuilder::new().build(program).semantic;
    let scoping = semantic.scoping();
    for symbol in scoping.symbol_ids() {
        let flags = scoping.symbol_flags(symbol);
        let is_type = (SymbolFlags::Interface | SymbolFlags::TypeAlias).contains(flags);
        let role = match scoping.symbol_scope_id(symbol) == scoping.root_scope_id() {
            true => Role::Binding(if is_type { Binding::Type } else { Binding::Plain }),
            false => Role::Local,
        };
        add(&mut names, scoping.symbol_span(symbol), scoping.symbol_name(symbol), role);
    }
    let mut walk = Walk { names, scoping, modules: FxHashMap::default() };
    walk.visit_program(program);
    walk.names
}

fn add(names: &mut Names, span: Span, name: &str, role: Role) {
    names.add(span.start as usize, name, role);
}

/// Notes what `statement` plainly binds, imports and exports.
fn top_level(statement: &Statement, names: &mut Names) {
    let (span, plain) = (statement.span(), Role::Binding(Binding::Plain));
    match statement {
        Statement::ImportDeclaration(import) => {
            add(names, span, &import.source.value, Role::import([]));
            for specifier in import.specifiers.iter().flatten() {
                let member = match specifier {
                    ImportDeclarationSpecifier::ImportSpecifier(it) => {
                        Some(it.imported.name().as_str())
                    }
                    ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => Some("default"),
                    ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => None,
                };
                add(names, specifier.span(), &import.source.value, Role::import(member));
                add(names, span, &specifier.local().name, plain.clone());
            }
        }
        Statement::ExportAllDeclaration(export) => {
            add(names, span, &export.source.value, Role::import([]));
            match &export.exported {
                Some(name) => add(names, span, &name.name(), Role::Export),
                None => add(names, span, &export.source.value, Role::ImportAll),
            }
        }
        Statement::ExportFromDeclaration(export) => {
            for specifier in &export.specifiers {
                let import = Role::import([specifier.local.name().as_str()]);
                add(names, specifier.span, &export.source.value, import);
                add(names, span, &specifier.exported.name(), Role::Export);
            }
        }
        Statement::ExportNamedDeclaration(export) => {
            for specifier in &export.specifiers {
                add(names, span, &specifier.exported.name(), Role::Export);
            }
        }
        Statement::ExportDefaultDeclaration(export) => {
            add(names, span, "default", Role::Export);
            let name = match &export.declaration {
                ExportDefaultDeclarationKind::FunctionDeclaration(it) => it.id.as_ref(),
                ExportDefaultDeclarationKind::ClassDeclaration(it) => it.id.as_ref(),
                ExportDefaultDeclarationKind::TSInterfaceDeclaration(it) => Some(&it.id),
                _ => None,
            };
            name.into_iter().for_each(|name| add(names, span, &name.name, plain.clone()));
        }
        Statement::ExportDeclaration(export) => declare(&export.declaration, true, names),
        Statement::TSExportAssignment(_) => add(names, span, "", Role::AnyExport),
        _ => statement.as_declaration().into_iter().for_each(|it| declare(it, false, names)),
    }
}

fn declare(declaration: &Declaration, is_exported: bool, names: &mut Names) {
    let (kind, bound) = match declaration {
        Declaration::VariableDeclaration(variables) => {
            let patterns = variables.declarations.iter().map(|variable| &variable.id);
            (Binding::Plain, patterns.flat_map(BindingPattern::get_binding_identifiers).collect())
        }
        Declaration::TSInterfaceDeclaration(_) | Declaration::TSTypeAliasDeclaration(_) => {
            (Binding::Type, Vec::from_iter(declaration.id()))
        }
        _ => (Binding::Plain, Vec::from_iter(declaration.id())),
    };
    for name in bound {
        add(names, name.span, &name.name, Role::Binding(kind));
        if is_exported {
            add(names, name.span, &name.name, Role::Export);
        }
    }
}

/// Notes the exports of `exports.a = …` or `module.exports = { a, b }`, if `statement` is one.
fn common_export(statement: &Statement, names: &mut Names) -> Option<()> {
    let Statement::ExpressionStatement(statement) = statement else { return None };
    let Expression::AssignmentExpression(assignment) = &statement.expression else { return None };
    let AssignmentTarget::StaticMemberExpression(target) = &assignment.left else { return None };
    let object = &target.object;
    if object.is_specific_id("exports") || object.is_specific_member_access("module", "exports") {
        add(names, target.span, &target.property.name, Role::Export);
    } else if object.is_specific_id("module") && target.property.name == "exports" {
        let Expression::ObjectExpression(exports) = &assignment.right else { return None };
        for property in &exports.properties {
            let ObjectPropertyKind::ObjectProperty(property) = property else { return None };
            add(names, target.span, &property.key.static_name()?, Role::Export);
        }
    } else {
        return None;
    }
    add(names, target.span, "default", Role::Export);
    Some(())
}

struct Walk<'s, 'a> {
    names: Names,
    scoping: &'s Scoping,
    /// The variables that stand for a whole module.
    modules: FxHashMap<SymbolId, &'a str>,
}

impl<'a> Walk<'_, 'a> {
    fn symbol(&self, name: &IdentifierReference) -> Option<SymbolId> {
        self.scoping.get_reference(name.reference_id.get()?).symbol_id()
    }

    fn use_name(&mut self, name: &IdentifierReference, need: Need) {
        let Some(reference) = name.reference_id.get() else { return };
        let reference = self.scoping.get_reference(reference);
        let is_value = reference.flags().is_value() && !reference.flags().is_type();
        // React's types are global, though its values are not.
        if reference.symbol_id().is_none() && (is_value || name.name != "React") {
            let takes = if is_value { Takes::Value } else { Takes::Any };
            add(&mut self.names, name.span, &name.name, Role::used(need, takes));
        }
    }

    fn use_member(&mut self, object: &IdentifierReference, member: &str) {
        if let Some(module) = self.symbol(object).and_then(|symbol| self.modules.get(&symbol)) {
            add(&mut self.names, object.span, module, Role::import([member]));
        }
    }
}

/// The module of `require("module")`.
fn required<'a>(call: &CallExpression<'a>) -> Option<&'a str> {
    match call.arguments.first()?.as_expression()? {
        Expression::StringLiteral(module) if call.is_require_call() => Some(module.value.as_str()),
        _ => None,
    }
}

impl<'a> Visit<'a> for Walk<'_, 'a> {
    fn visit_identifier_reference(&mut self, name: &IdentifierReference<'a>) {
        self.use_name(name, Need::IfOnceBound);
    }

    /// `typeof name` is how code asks whether a global exists.
    fn visit_unary_expression(&mut self, unary: &UnaryExpression<'a>) {
        if unary.operator != UnaryOperator::Typeof || !unary.argument.is_identifier_reference() {
            walk::walk_unary_expression(self, unary);
        }
    }

    fn visit_jsx_opening_element(&mut self, element: &JSXOpeningElement<'a>) {
        if let JSXElementName::IdentifierReference(component) = &element.name {
            self.use_name(component, Need::Certain);
        }
        walk::walk_jsx_opening_element(self, element);
    }

    fn visit_jsx_member_expression(&mut self, member: &JSXMemberExpression<'a>) {
        if let JSXMemberExpressionObject::IdentifierReference(object) = &member.object {
            self.use_name(object, Need::Certain);
            self.use_member(object, &member.property.name);
        }
        walk::walk_jsx_member_expression(self, member);
    }

    fn visit_static_member_expression(&mut self, member: &StaticMemberExpression<'a>) {
        match &member.object {
            Expression::Identifier(object) => self.use_member(object, &member.property.name),
            Expression::CallExpression(call) if let Some(module) = required(call) => {
                let import = Role::import([member.property.name.as_str()]);
                add(&mut self.names, member.span, module, import);
            }
            _ => {}
        }
        walk::walk_static_member_expression(self, member);
    }

    fn visit_ts_qualified_name(&mut self, name: &TSQualifiedName<'a>) {
        if let TSTypeName::IdentifierReference(object) = &name.left {
            self.use_member(object, &name.right.name);
        }
        walk::walk_ts_qualified_name(self, name);
    }

    fn visit_import_declaration(&mut self, import: &ImportDeclaration<'a>) {
        for specifier in import.specifiers.iter().flatten() {
            if let ImportDeclarationSpecifier::ImportNamespaceSpecifier(whole) = specifier {
                let module = import.source.value.as_str();
                self.modules.extend(whole.local.symbol_id.get().map(|symbol| (symbol, module)));
            }
        }
    }

    fn visit_import_expression(&mut self, import: &ImportExpression<'a>) {
        if let Expression::StringLiteral(module) = &import.source {
            add(&mut self.names, import.span, &module.value, Role::import([]));
        }
        walk::walk_import_expression(self, import);
    }

    fn visit_call_expression(&mut self, call: &CallExpression<'a>) {
        if let Some(module) = required(call) {
            add(&mut self.names, call.span, module, Role::import([]));
        }
        walk::walk_call_expression(self, call);
    }

    fn visit_variable_declarator(&mut self, variable: &VariableDeclarator<'a>) {
        if let Some(Expression::CallExpression(call)) = &variable.init
            && let Some(module) = required(call)
        {
            match &variable.id {
                BindingPattern::BindingIdentifier(name) => {
                    self.modules.extend(name.symbol_id.get().map(|symbol| (symbol, module)));
                }
                BindingPattern::ObjectPattern(pattern) => {
                    let needed =
                        pattern.properties.iter().filter(|it| !it.value.is_assignment_pattern());
                    for key in needed.map(|property| &property.key) {
                        let import = Role::import(key.static_name().as_deref());
                        add(&mut self.names, key.span(), module, import);
                    }
                }
                _ => {}
            }
        }
        walk::walk_variable_declarator(self, variable);
    }
}
