use super::check;

#[test]
fn names_that_the_package_lacks() {
    check(
        "@ m.go\npackage m\n",
        &[
            ("-import \"os\"\nvar a int\nvar b int\nvar c = os.Args", "undefined_name os:4"),
            (
                "+var a = strings.Title(b)\n@ n.go\npackage m\nvar (\nb string\n)",
                "undefined_name strings:2",
            ),
            ("+var a = b\n@ m_test.go\npackage m\nvar b int", "undefined_name b:2"),
            ("+var a = b\n@ n.go\npackage main\nvar b int", "undefined_name b:2"),
            ("+var a = map[int]int{k: 1}", "undefined_name k:2"),
            ("func f() {\nif a := 1; a > 0 {}\n+a++\n}", "undefined_name a:4"),
            ("+var a = b\n@ n_windows.go\n//go:build windows\npackage m\nvar b int", ""),
            ("+import . \"x.org/y\"\n+var a = B", ""),
            ("+import \"x.org/oddly-named\"\n+var a = other.B", ""),
            ("+type T struct{ k int }\n+var a = T{k: 1}", ""),
            (
                "+type L[S ~[]E, E any] struct{}\n+func (l *L[A, B]) f(a, b A, c ...B) (d A) { return }",
                "",
            ),
            ("+func f[T *E, E any](g func(a, b T)) { out: for { break out } }", ""),
        ],
    );
}

#[test]
fn what_the_compiler_refuses_as_unused() {
    check(
        "@ m.go\npackage m\n",
        &[
            ("import \"math/rand/v2\"\n-var a = rand.Int()", "unused_import math/rand/v2:2"),
            ("import \"x.org/go-yaml\"\n-var a = yaml.B", "unused_import x.org/go-yaml:2"),
            ("+import z \"x.org/y\"\n+import _ \"embed\"", "unused_import x.org/y:2"),
            ("import \"net/url\"\n-func f(url url.URL) {}", "unused_import net/url:2"),
            ("import \"os\"\n+var a int", ""),
            ("func f() {\na := 1\na = 2\n-print(a)\n}", "unused_variable a:3"),
            ("func f(a any) {\n+switch b := a.(type) {}\n}", "unused_variable b:3"),
            (
                "func f(a chan int) {\n+select { case b := <-a: case b := <-a: print(b) }\n}",
                "unused_variable b:3",
            ),
            ("+func f() (err error) {\n+a, err := 1, error(nil)\n+print(a)\n+return\n+}", ""),
            ("+func f() {\n+k := 1\n+const c = 1\n+_ = map[int]int{k: 1}\n+}", ""),
            ("func f() {\na := 1\n+print(1)\n}", ""),
        ],
    );
}

#[test]
fn users_of_a_lost_name() {
    check(
        "@ go.mod\nmodule x.org/m\n@ a/a.go\npackage z\n-func F() {}\n-func g() {}\n",
        &[
            ("@ a/b.go\npackage z\nvar h = g", "name_gone g@a/b.go:2"),
            ("@ b.go\npackage m\nimport \"x.org/m/a\"\nvar h = z.F", "name_gone F@b.go:3"),
            ("@ b.go\npackage m\nimport \"y.org/m/a\"\nvar h = z.F", ""),
            ("@ a/b.go\npackage z\nfunc h(g int) int { return g }", ""),
            ("@ a/b.go\npackage z\nvar h = g\n@ ∅ > a/c.go\npackage z\nfunc g() {}", ""),
        ],
    );
    check(
        "@ go.mod\nmodule m\n@ b.go\npackage m\nimport \"m/a\"\nvar h = a.F\n",
        &[
            ("@ a/a.go > c/a.go\npackage a\nvar F int", "file_gone @b.go:2"),
            ("@ a/a.go > a/c.go\npackage a\nvar F int", ""),
        ],
    );
}
