#!/usr/bin/env python3
"""Counts the mutants that the conformance suite, or another command, catches.

    conformance/mutants.py build /tmp/mutants --package hledit-core --sample 300 --seed 1
    conformance/mutants.py run /tmp/mutants

cargo-mutants makes the mutants, but would compile each by itself. `build` puts them all into one copy
of the checkout instead: a mutated function gains a copy of its body, which runs when the variable
MUTANT has that mutant's number. The few that cannot be switched, such as those in constants, are
compiled one by one in `run`.
"""

import argparse
import json
import os
import random
import re
import resource
import shlex
import shutil
import signal
import subprocess
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
BUILD = "cargo build -p hledit -p hledit-conformance --bins"
RUNNER = ["target/debug/hledit-conformance", "--bin", "target/debug/hledit", "--without", "large"]
MEMORY_BYTES = 4 << 30

SWITCH = """
#[allow(warnings)]
pub(crate) mod mutant {
    use std::{env, fs, sync::{LazyLock, Mutex}};
    static CHOSEN: LazyLock<Option<usize>> = LazyLock::new(|| env::var("MUTANT").ok()?.parse().ok());
    static LOG: LazyLock<Option<String>> = LazyLock::new(|| env::var("MUTANT_LOG").ok());
    static REACHED: Mutex<Vec<usize>> = Mutex::new(Vec::new());

    pub fn is(number: usize) -> bool {
        if let Some(log) = &*LOG {
            let mut reached = REACHED.lock().unwrap();
            if let Err(at) = reached.binary_search(&number) {
                reached.insert(at, number);
                // An empty file, since a case may limit the size of those that are written.
                let case = env::var("HLEDIT_CASE").unwrap_or_default().replace('/', ".");
                fs::File::create(format!("{log}/{number} {case}")).unwrap();
            }
        }
        *CHOSEN == Some(number)
    }

    /// Gives the two bodies of a function that returns `impl Iterator` one type.
    #[derive(Clone)]
    pub enum Either<A, B> { Mutant(A), Other(B) }
    impl<A: Iterator, B: Iterator<Item = A::Item>> Iterator for Either<A, B> {
        type Item = A::Item;
        fn next(&mut self) -> Option<A::Item> {
            match self { Self::Mutant(it) => it.next(), Self::Other(it) => it.next() }
        }
    }
    impl<A: DoubleEndedIterator, B: DoubleEndedIterator<Item = A::Item>> DoubleEndedIterator for Either<A, B> {
        fn next_back(&mut self) -> Option<A::Item> {
            match self { Self::Mutant(it) => it.next_back(), Self::Other(it) => it.next_back() }
        }
    }
}
"""


@dataclass
class Mutant:
    number: int
    name: str
    file: str
    start: int
    end: int
    replacement: str
    # From the opening brace of its function to past the closing one; None if it is compiled alone.
    body: tuple[int, int] | None
    returns_iterator: bool
    verdict: str = ""
    caught_by: str = ""

    def applied(self, source: str, start: int = 0, end: int | None = None) -> str:
        return f"{source[start:self.start]} {self.replacement} {source[self.end:end]}"


def list_mutants(tree: Path, package: str, files: list[str]) -> list[Mutant]:
    command = ["cargo", "mutants", "--list", "--json", "--package", package]
    command += [f"--file={glob}" for glob in files]
    mutants = []
    for number, found in enumerate(json.loads(subprocess.check_output(command, cwd=tree))):
        source = (tree / found["file"]).read_text()
        line_starts = [0] + [match.end() for match in re.finditer("\n", source)]

        def offsets(span: dict[str, dict[str, int]]) -> list[int]:
            return [line_starts[span[end]["line"] - 1] + span[end]["column"] - 1 for end in ("start", "end")]

        body, returns_iterator = None, False
        if function := found["function"]:
            start, end = offsets(function["span"])
            head = re.compile(r"^[^/\n]*\bfn [^{]*", re.M).search(source, source.rfind("\n", 0, start) + 1)
            assert head and head.end() < end, found["name"]
            returns_iterator = bool(re.match(r"-> impl \w*Iterator", function["return_type"]))
            is_fixed = "const fn" in head[0] or "impl " in function["return_type"] and not returns_iterator
            body = None if is_fixed else (head.end(), end)
        start, end = offsets(found["span"])
        mutants.append(Mutant(number, found["name"], found["file"], start, end, found["replacement"], body, returns_iterator))
    return mutants


def with_switches(source: str, mutants: list[Mutant]) -> tuple[str, list[tuple[Mutant, range]]]:
    """The source with the mutants' bodies, and the lines that each takes up."""
    by_body = defaultdict(list)
    for mutant in mutants:
        by_body[mutant.body].append(mutant)
    text, copied, lines = "", 0, []
    for (start, end), group in sorted(by_body.items()):
        if start < copied:
            for mutant in group:
                mutant.body = None
            continue
        either = "crate::mutant::Either::{}(" if group[0].returns_iterator else "("
        text += source[copied:start] + "{"
        first = text.count("\n") + 1
        for mutant in group:
            top = text.count("\n") + 2
            text += f"\nif crate::mutant::is({mutant.number}) {{ {either.format('Mutant')}"
            text += f"{mutant.applied(source, start, end)}) }} else {{\n{either.format('Other')}"
            lines.append((mutant, range(top, text.count("\n") + 1)))
        text += source[start:end] + ")}" * len(group) + "}"
        if group[0].returns_iterator:
            lines += [(mutant, range(first, text.count("\n") + 2)) for mutant in group]
        copied = end
    return text + source[copied:], lines


def errors(tree: Path, package: str) -> list[list[tuple[str, int]]]:
    """The places that each compiler error points at."""
    check = ["cargo", "check", "--package", package, "--message-format=json"]
    output = subprocess.run(check, cwd=tree, capture_output=True, text=True)
    messages = [json.loads(line).get("message") for line in output.stdout.splitlines()]
    found = []
    for message in filter(lambda it: it and it["level"] == "error" and it["spans"], messages):
        places = []
        for span in sorted(message["spans"], key=lambda span: not span["is_primary"]):
            while span["expansion"]:
                span = span["expansion"]["span"]
            places.append((span["file_name"], span["line_start"]))
        found.append(places)
    if output.returncode and not found:
        raise SystemExit(output.stderr)
    return found


def compile_tree(tree: Path, command: str) -> None:
    output = subprocess.run(shlex.split(command), cwd=tree, capture_output=True, text=True)
    if output.returncode:
        raise SystemExit(output.stderr)


def build(folder: Path, options: argparse.Namespace) -> None:
    tree = folder / "tree"
    for path in subprocess.check_output(["git", "ls-files", "-z"], cwd=CHECKOUT, text=True).split("\0")[:-1]:
        (tree / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(CHECKOUT / path, tree / path)
    mutants = list_mutants(tree, options.package, options.file)
    total = len(mutants)
    random.Random(options.seed).shuffle(mutants)
    # Some will not compile, and `run` goes down the list until it has the sample.
    del mutants[2 * (options.sample or total) :]
    sources = {mutant.file: (tree / mutant.file).read_text() for mutant in mutants}
    root = mutants[0].file.split("src/")[0] + "src/lib.rs"
    sources[root] = (tree / root).read_text() + SWITCH
    while True:
        owners = {}
        for file, source in sources.items():
            switched = [it for it in mutants if it.file == file and it.body and not it.verdict]
            text, owners[file] = with_switches(source, switched)
            (tree / file).write_text(text)
        if not (found := errors(tree, options.package)):
            break
        for places in found:
            blamed = (it for file, line in places for it, lines in owners.get(file, []) if line in lines)
            if (mutant := next(blamed, None)) is None:
                raise SystemExit(f"an error that is no mutant's: {places}")
            if mutant.returns_iterator:
                mutant.body = None
            else:
                mutant.verdict = "does not compile"
    compile_tree(tree, options.build)
    state = {"total": total, "sample": options.sample or total, "build": options.build, "package": options.package}
    state |= {"sources": sources, "mutants": [asdict(mutant) for mutant in mutants]}
    (folder / "state.json").write_text(json.dumps(state))


def fails(command: list[str], tree: Path, variables: dict[str, str], seconds: float | None) -> str:
    """The first line that says why the command failed, or nothing if it passed."""

    def cap_memory() -> None:
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))

    environment = {**os.environ, "RUST_BACKTRACE": "0", **variables}
    process = subprocess.Popen(
        command, cwd=tree, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
        errors="replace", preexec_fn=cap_memory, start_new_session=True,
    )
    try:
        output = process.communicate(timeout=seconds)[0]
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()
        return "never ends"
    if process.returncode == 2 and command[0] == RUNNER[0]:
        raise SystemExit(output)
    return next((line for line in output.splitlines() if "FAILED" in line), "fails") if process.returncode else ""


def cases_by_mutant(folder: Path) -> dict[int | None, list[str]]:
    """The cases that reach each mutant's function, the quickest first. `None` has all the cases."""
    log, report = folder / "reached", folder / "report.json"
    shutil.rmtree(log, ignore_errors=True)
    log.mkdir()
    if failure := fails([*RUNNER, "--json", str(report)], folder / "tree", {"MUTANT_LOG": str(log)}, None):
        raise SystemExit(f"with no mutant: {failure}")
    seconds = {case["name"]: case["seconds"] for case in json.loads(report.read_text())["cases"]}
    cases: dict[int | None, list[str]] = defaultdict(list, {None: list(seconds)})
    for name in os.listdir(log):
        number, case = name.split(" ")
        cases[int(number)].append(case.replace(".", "/"))
    for names in cases.values():
        names.sort(key=seconds.__getitem__)
    return cases


def run(folder: Path, options: argparse.Namespace) -> None:
    tree, state = folder / "tree", json.loads((folder / "state.json").read_text())
    shutil.copy(CHECKOUT / "conformance/suite.json", tree / "conformance")
    compile_tree(tree, state["build"])
    if options.test and (failure := fails(shlex.split(options.test), tree, {}, None)):
        raise SystemExit(f"with no mutant: {failure}")
    cases = {} if options.test else cases_by_mutant(folder)

    def test(mutant: Mutant) -> str:
        variables = {"MUTANT": str(mutant.number)}
        if options.test:
            return fails(shlex.split(options.test), tree, variables, options.timeout)
        names = cases[mutant.number if mutant.body else None]
        for part in filter(None, (names[: len(names) * 9 // 10], names[len(names) * 9 // 10 :])):
            chosen = ["--fail-fast", f"--timeout={options.timeout}", *(f"--run={name}" for name in part)]
            if failure := fails(RUNNER + chosen, tree, variables, None):
                return failure
        return ""

    def test_alone(mutant: Mutant) -> str | None:
        path = tree / mutant.file
        switched = path.read_text()
        path.write_text(mutant.applied(state["sources"][mutant.file]))
        try:
            if errors(tree, state["package"]):
                return None
            compile_tree(tree, state["build"])
            return test(mutant)
        finally:
            path.write_text(switched)

    mutants, sample, is_built = [Mutant(**fields) for fields in state["mutants"]], [], True
    for mutant in mutants:
        if len(sample) == state["sample"]:
            break
        if options.switched_only and not mutant.body:
            continue
        if mutant.verdict in ("", "survives"):
            if mutant.body and not is_built:
                compile_tree(tree, state["build"])
            failure = test(mutant) if mutant.body else test_alone(mutant)
            is_built = bool(mutant.body)
            mutant.verdict = "does not compile" if failure is None else "caught" if failure else "survives"
            mutant.caught_by = failure or ""
            print(f"{mutant.verdict}: {mutant.number} {mutant.name}", flush=True)
            (folder / "state.json").write_text(json.dumps(state | {"mutants": [asdict(it) for it in mutants]}))
        if mutant.verdict != "does not compile":
            sample.append(mutant)
    print(f"of {state['total']} mutants, a sample of {len(sample)}:", dict(Counter(it.verdict for it in sample)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    verbs = parser.add_subparsers(required=True)
    building = verbs.add_parser("build", help="copy the checkout, and compile it with the mutants")
    building.add_argument("--package", default="hledit-core")
    building.add_argument("--file", action="append", default=[], help="mutate only the files that this glob matches")
    building.add_argument("--sample", type=int, help="how many mutants that compile; by default all")
    building.add_argument("--seed", type=int, default=1)
    building.add_argument("--build", default=BUILD, help="the command that compiles what the test needs")
    running = verbs.add_parser("run", help="try each mutant not yet caught, with the checkout's present suite")
    running.add_argument("--test", help="a command to run in the copy, in place of the suite")
    running.add_argument("--timeout", type=int, default=30, help="seconds for that command, or for a call in a case")
    running.add_argument("--switched-only", action="store_true", help="leave out those that need a build each")
    for verb, action in ((building, build), (running, run)):
        verb.add_argument("folder", type=Path)
        verb.set_defaults(action=action)
    options = parser.parse_args()
    options.action(options.folder.resolve(), options)


if __name__ == "__main__":
    main()
