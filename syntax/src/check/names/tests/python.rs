use super::check;

#[test]
fn names_that_nothing_binds() {
    check(
        "@ m.py\n",
        &[
            ("def f(globals): return globals\n+print(a)", "undefined_name a:2"),
            ("+try: a\n+except: pass", "undefined_name a:1"),
            ("-import os\na = 1\nb = 2\ndef f():\n return os.sep", "undefined_name os:4"),
            ("def f():\n- a = 1\n a += 1", "undefined_name a:2"),
            ("def f():\n- a = 1\n a = a + 1", "undefined_name a:2"),
            ("-a = 1\nb = 2\nc = 3\nd = 4\na = a + 1", "undefined_name a:4"),
            ("class A:\n b = 1\n+ def f(self): return b", "undefined_name b:3"),
            ("+class A:\n+ b = 1\n+ c = [b for _ in 'x']", "undefined_name b:3"),
            ("def f(a):\n b = 1\n+def g():\n return a", "undefined_name a:4"),
            ("__all__ = ['f']\na = 1\nb = 2\n-def f(): pass", "undefined_name f:1"),
            ("-from t import T\ndef f(a: 'list[T]'): pass", "undefined_name T:1"),
            ("def f():\n- a = 1\n def g():\n  nonlocal a", "undefined_name a:3"),
            ("-from t import *\na = 1\nb = 2\ndef f(): return T", "undefined_name T:3"),
            ("+'''\ndef f(): pass\n+'''\na = 1\nb = 2\nf()", "undefined_name f:6"),
            ("-def f(:\n+def f():\n return a\n+b", "undefined_name b:3"),
            ("+print(f'{a}', é)", "undefined_name a:1 é:1"),
        ],
    );
}

#[test]
fn names_that_are_or_may_be_bound() {
    check(
        "@ m.py\n",
        &[
            ("def f(): return a\nb = 1\nc = 1\n+print(a)", ""),
            ("def f():\n global a\n a = 1\nb = 1\nc = 1\n+print(a)", ""),
            ("def f():\n globals().update(g)\nb = 1\nc = 1\n+print(a)", ""),
            ("+try: unicode\n+except NameError: pass", ""),
            ("+def f():\n+ for i in 'ab':\n+  if i: print(a)\n+  a = i", ""),
            ("+def f():\n+ [b := a for a in 'x']\n+ return b", ""),
            ("+def f[T](a: T, b: 'seconds', c: Later) -> T: pass\n+class Later: pass", ""),
            ("+class A:\n+ b = 'x'\n+ c = [d for d in b]\n+ def f(s, e=b): return __class__", ""),
            ("+match 1:\n+ case [a, *b] | {1: a, **b} as c: print(a, b, c, __file__)", ""),
            ("-import os\nfrom typing import Literal\na: Literal['os']", ""),
            ("-import os\n+print(os", ""),
            ("+__all__ = ['lazy']\n+def __getattr__(name): pass", ""),
            ("@ p/__init__.py\n+__all__ = ['sub']\n@ p/sub.py", ""),
            ("@ SConstruct\n+Program('a')", ""),
        ],
    );
}

#[test]
fn users_of_a_lost_name() {
    check(
        "@ src/p/a.py\n-def f(): pass\ng = 1\n@ src/p/__init__.py\n",
        &[
            ("@ src/p/b.py\nfrom .a import g, f", "name_gone f@src/p/b.py:1"),
            ("@ t/b.py\nimport p.a\np.a.g\np.a.f()", "name_gone f@t/b.py:3"),
            ("@ src/p/b.py\ndef h():\n from . import a as z\n z.f()", "name_gone f@src/p/b.py:3"),
            ("from .a import *\n@ b.py\nfrom p import f", "name_gone f@b.py:1"),
            ("@ b.py\nfrom p import a\ndef h(a): a.f()\na.f = 1", ""),
            ("@ b.py\ntry: from p.a import f\nexcept ImportError: pass", ""),
            ("@ t/a.py\nf = 1\n@ t/b.py\nfrom a import f", ""),
            ("@ b.py\n-from p.a import f\n+from p.a import g", ""),
        ],
    );
    check(
        "@ b.py\nfrom a import f\n@ a.py\n-f = 1\n",
        &[
            ("+from c import f", ""),
            ("+from elsewhere import *", ""),
            ("+def __getattr__(name): pass", ""),
        ],
    );
}

#[test]
fn users_of_a_lost_file() {
    check(
        "",
        &[
            ("@ p/a.py > ∅\n@ p/__init__.py\nfrom . import a", "file_gone @p/__init__.py:1"),
            ("@ a.py > c.py\n@ b.py\nimport os, a", "file_gone @b.py:1"),
            ("@ a.py > a/__init__.py\nf = 1\n@ b.py\nfrom a import f", ""),
            ("@ u/json.py > ∅\n@ u/b.py\nimport json", ""),
            ("@ a.py > ∅\n@ a.pyx\n@ b.py\nimport a", ""),
            ("@ p/a.py > q/a.py\nfrom .b import f\n@ p/b.py\nf = 1", "stranded_import .b:1"),
        ],
    );
}
