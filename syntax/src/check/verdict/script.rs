//! JavaScript, TypeScript and JSX, as oxc reads them.

use oxc_allocator::Allocator;
use oxc_ast::ast::{Program, TSConstructorType, TSFunctionType, TSSignature, TSTypeAnnotation};
use oxc_ast_visit::{Visit, walk};
use oxc_parser::{ParseOptions, Parser};
use oxc_span::{GetSpan, SourceType};

use super::fault::{Fault, in_every_mode};

const LINE_BREAKS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

/// The first error of `text`, unless it is valid as a module, as CommonJS or as a script.
pub(crate) fn fault(text: &str, named: SourceType, look: impl Fn(&mut Program)) -> Option<Fault> {
    // Bundlers take JSX in any JavaScript file. In TypeScript it would clash with `<T>x`.
    let named = named.with_jsx(named.is_jsx() || named.is_javascript());
    let modes = [named.with_module(true), named.with_commonjs(true), named.with_script(true)];
    in_every_mode(modes, |mode| {
        let options = ParseOptions {
            // Node wraps a CommonJS file in a function.
            allow_return_outside_function: mode.is_commonjs() && mode.is_javascript(),
            allow_v8_intrinsics: false,
            parse_regular_expression: true,
            preserve_parens: false,
            ..ParseOptions::default()
        };
        let arena = Allocator::default();
        let mut parsed = Parser::new(&arena, text, mode).with_options(options).parse();
        let faults = parsed.diagnostics.iter().filter(|_| !parsed.is_flow_language).map(|error| {
            // Other labels point back, as to the bracket that is still open.
            let at = error.labels.iter().map(|label| label.offset() as usize).max();
            Fault::new(at.unwrap_or(text.len()), &error.message)
        });
        let mut types = Types { text, faults: faults.collect() };
        if mode.is_typescript() {
            types.visit_program(&parsed.program);
        }
        if types.faults.is_empty() && parsed.diagnostics.is_empty() {
            look(&mut parsed.program);
        }
        types.faults.into_iter().min_by_key(|fault| fault.at)
    })
}

/// Finds two errors that oxc lets pass and TypeScript does not: members of a type with nothing
/// between them, as in `{ size number }`, and a function type without its `=>`.
struct Types<'t> {
    text: &'t str,
    faults: Vec<Fault>,
}

impl Types<'_> {
    fn expect_arrow(&mut self, result: &TSTypeAnnotation) {
        let at = result.span.start as usize;
        if self.text.get(at..).is_some_and(|rest| !rest.starts_with("=>")) {
            self.faults.push(Fault::new(at, "Expected `=>`"));
        }
    }
}

impl<'a> Visit<'a> for Types<'_> {
    fn visit_ts_signatures(&mut self, members: &oxc_allocator::Vec<'a, TSSignature<'a>>) {
        for next in members.iter().skip(1).map(|member| member.span().start as usize) {
            let before = self.text.get(..next).unwrap_or_default();
            let before =
                before.trim_end_matches(|c: char| c.is_whitespace() && !LINE_BREAKS.contains(&c));
            // The slash ends a comment, which may follow a separator.
            if !before.ends_with([';', ',', '/']) && !before.ends_with(LINE_BREAKS) {
                self.faults.push(Fault::new(next, "Expected `:` or `;`"));
            }
        }
        walk::walk_ts_signatures(self, members);
    }

    fn visit_ts_function_type(&mut self, function: &TSFunctionType<'a>) {
        self.expect_arrow(&function.return_type);
        walk::walk_ts_function_type(self, function);
    }

    fn visit_ts_constructor_type(&mut self, constructor: &TSConstructorType<'a>) {
        self.expect_arrow(&constructor.return_type);
        walk::walk_ts_constructor_type(self, constructor);
    }
}
