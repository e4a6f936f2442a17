use super::check;

#[test]
fn names_whose_binding_went() {
    check(
        "@ m.tsx\n",
        &[
            ("-import { a } from 'a'\nlet b\nlet c\nfunction f() { a() }", "undefined_name a:3"),
            ("function f() {\n-const a = 1\nreturn { a }\n}", "undefined_name a:2"),
            ("-import type { T } from 'a'\nlet b: T", "undefined_name T:1"),
            ("type A = 1\n-const A = 1\nf(A)", "undefined_name A:2"),
            ("-function f() {}\nexport { f }", "undefined_name f:1"),
            ("+f(<Card><ui.Row/><div/></Card>)", "undefined_name Card:1 ui:1"),
            ("+it('a', () => unknown(document))", ""),
            ("-import fetch from 'node-fetch'\nfetch('a')", ""),
            ("-type NoInfer<T> = T\nlet a: NoInfer<1>", ""),
            (
                "-declare const V: 1\nexport let a = V\n@ ∅ > g.d.ts\ndeclare global { const V: 1 }\nexport {}",
                "",
            ),
            ("-import React from 'react'\nlet a: React.FC", ""),
            ("if (b) { var a }\nlet c\nlet d\n-var a\nf(a)", ""),
            ("f(<Card/>)\nlet a\nlet b\n+f(<Card/>)", ""),
            ("@ a.js\n-function f() {}\nf()\n@ ∅ > b.js\nfunction f() {}", ""),
        ],
    );
}

#[test]
fn users_of_a_lost_export() {
    check(
        "@ s/a.ts\n-export function f() {}\n+function f() {}\nexport let g\n",
        &[
            ("@ b.ts\nimport {\ng,\nf } from './s/a.js'", "name_gone f@b.ts:3"),
            ("@ s/b.ts\nexport { f as h } from './a'", "name_gone f@s/b.ts:1"),
            ("@ s/b.ts\nimport * as a from './a'\na.f()", "name_gone f@s/b.ts:2"),
            (
                "@ s/index.ts\nexport * from './a'\n@ b.ts\nimport { f } from './s'",
                "name_gone f@b.ts:1",
            ),
            ("+export * from 'other'\n@ s/b.ts\nimport { f } from './a'", ""),
            ("@ s/b.ts\nimport { f } from 'a'", ""),
            ("@ s/b.ts\nimport * as a from './a'\nlet h = a => a.f", ""),
        ],
    );
    check(
        "",
        &[
            (
                "@ a.ts\n-export default 1\nexport {}\n@ b.ts\nimport z from './a'",
                "name_gone default@b.ts:1",
            ),
            (
                "@ a.js\n-exports.f = 1\nexports.g = 1\n@ b.js\nlet { f } = require('./a')",
                "name_gone f@b.js:1",
            ),
            ("@ a.js\n-exports.f = 1\n+Object.assign(exports, c)\n@ b.js\nrequire('./a').f", ""),
        ],
    );
}

#[test]
fn users_of_a_lost_file() {
    check(
        "",
        &[
            ("@ s/index.ts > ∅\n@ s/b.ts\nimport '.'", "file_gone @s/b.ts:1"),
            ("@ a.css > ∅\n@ b.ts\nimport './a.css'", "file_gone @b.ts:1"),
            ("@ a.ts > ∅\n@ a.test.ts\nawait import('./a')", "file_gone @a.test.ts:1"),
            ("@ a.js > a.ts\nexport let f\n@ b.ts\nimport { f } from './a.js'", ""),
            ("@ a.ts > a/index.ts\nexport let f\n@ b.ts\nimport { f } from './a'", ""),
            ("@ a.js > a.native.js\n@ b.js\nimport './a'", ""),
            ("@ a.ts > s/a.ts\nimport './b'\nimport './never'\n@ b.ts", "stranded_import ./b:1"),
        ],
    );
}
