import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { test } from "node:test";
import { Hledit, HleditError, Refusal } from "hledit";
import { project } from "./project.mjs";

test("the command passes on the program's streams and status", (context) => {
  const { root, text } = project(context);
  const hledit = (line: string, input = "") =>
    spawnSync(`"${join(import.meta.dirname, "node_modules/.bin/hledit")}" ${line}`, {
      shell: true,
      cwd: root,
      input,
    });
  const { version } = createRequire(import.meta.url)("./node_modules/hledit/package.json");
  assert.ok(hledit("version").stdout.includes(version));
  const statuses = ["write f", "read absent", "no-such-verb"].map(
    (line) => hledit(line, "a\r\n").status,
  );
  assert.deepEqual(statuses, [0, 1, 2]);
  assert.equal(text("f"), "a\r\n");
});

test("CommonJS can load it", () => {
  assert.equal(createRequire(import.meta.url)("hledit").Hledit, Hledit);
});

test("each verb", async (context) => {
  const { root, text } = project(context);
  const hledit = new Hledit(root);
  await hledit.write("f.txt", "één\r\ntwee\r\n");
  const { content, file_hash } = await hledit.read("f.txt", { offset: 2, limit: 1 });
  assert.equal(content, "2| twee\n");

  await hledit.edit({ targets: [{ path: "f.txt", file_hash, ops: "replace 2:\n+二" }] });
  await hledit.edit(`${(await hledit.read("f.txt")).header}\ninsert tail:\n+drie\n`);
  const [patched] = await hledit.applyPatch(
    "--- a/f.txt\n+++ b/f.txt\n@@ -3 +3 @@\n-drie\n+three\n",
  );
  assert.equal(text("f.txt"), "één\r\n二\r\nthree\r\n");
  await hledit.undo(patched.call_id);
  assert.equal(text("f.txt"), "één\r\n二\r\ndrie\r\n");

  const { results } = await hledit.grep("DRIE", {
    glob: ["*.txt", "!*.md"],
    ignore_case: true,
    context: 0,
  });
  assert.equal(results[0].content, "3| drie\n");
  assert.equal((await hledit.history("f.txt"))[0].file_hash, results[0].file_hash);
  await hledit.rollback("f.txt", { to: file_hash, file_hash: results[0].file_hash });
  await hledit.write("f.txt", "", { file_hash });
  assert.equal(text("f.txt"), "");
});

test("options are passed on", async (context) => {
  const hledit = new Hledit(project(context).root);
  const { call_id } = await hledit.write("f", "1| a\n2| b\n", { verbatim: true });
  assert.ok((await hledit.undo(call_id, { dry_run: true }))[0].dry_run);
  await hledit.edit({ replace: { pairs: [{ old_string: "b", new_string: "c" }], paths: ["."] } });
  const { results } = await hledit.grep("c", { paths: "f", before: 1 });
  assert.equal(results[0].content, "1| 1| a\n2| 2| c\n");
});

test("code is found in a tree", async (context) => {
  const hledit = new Hledit(project(context).root);
  await hledit.write("a.py", "def go():\n    log(1)\n");
  await hledit.write("b.py", "def go(): pass\n");
  assert.equal((await hledit.readAll(".", { symbol: "go" })).length, 2);
  await assert.rejects(hledit.read(".", { symbol: "go" }), /readAll/);
  assert.equal((await hledit.grepAst("log($A)")).results[0].definitions?.[0].name, "go");
});

test("calls keep their order, also after a refusal", async (context) => {
  const hledit = new Hledit(project(context).root);
  const names = Array.from({ length: 10 }, (_, number) => `f${number}`);
  const calls = names.flatMap((name) => [
    hledit.read(name),
    hledit.write(name, "a\n"),
    hledit.read(name),
  ]);
  const outcomes = (await Promise.allSettled(calls)).map((outcome) => outcome.status);
  assert.deepEqual(
    outcomes,
    names.flatMap(() => ["rejected", "fulfilled", "fulfilled"]),
  );
});

test("text stays text", async (context) => {
  const { root, text } = project(context);
  const hledit = new Hledit(root);
  await hledit.write("--json", "--help\n");
  assert.equal((await hledit.grep("--help", { paths: ["--json"] })).results[0].path, "--json");

  // Many times what a pipe holds, so that letters are cut between chunks.
  const long = "€€€€€€€\n".repeat(50_000);
  const { diff } = await hledit.write("long", long);
  assert.ok(text("long") === long && diff?.includes("€") && !diff.includes("\ufffd"));
  await new Hledit(root, { encoding: "windows-1252" }).write("legacy", "€");
  assert.deepEqual([...readFileSync(join(root, "legacy"))], [0x80]);
});

test("what fails is thrown, and writes nothing", async (context) => {
  const { root } = project(context);
  const hledit = new Hledit(root);
  const refusal = await hledit.write("../outside", "a\n").catch((error) => error);
  assert.ok(refusal instanceof Refusal);
  assert.deepEqual(
    [refusal.code, refusal.failed_path, refusal.applied],
    ["denied", "../outside", []],
  );
  await assert.rejects(hledit.read("f", { block: 1, outline: true }), { name: "HleditError" });
  await assert.rejects(hledit.write("f", "\ud83d"), HleditError);
  await assert.rejects(new Hledit(root, { binary: join(root, "absent") }).read("f"), {
    code: "ENOENT",
  });
  assert.deepEqual(readdirSync(root), []);
});

test("each client is a caller of its own", async (context) => {
  const { root } = project(context);
  const [mine, theirs] = [new Hledit(root), new Hledit(root)];
  const first = (await mine.write("f", "a\n")).call_id ?? "";
  await theirs.write("g", "x\n");
  await mine.write("h", "b\n");
  const callers = (await mine.calls()).map((call) => call.caller);
  assert.deepEqual(callers, [mine.caller, theirs.caller, mine.caller]);
  const { diff } = await mine.diff();
  assert.ok(diff.includes("+a\n") && !diff.includes("+x\n"));
  assert.ok(!(await mine.diff({ paths: ["h"] })).diff.includes("+a\n"));

  await new Hledit(root, { caller: theirs.caller }).undo();
  assert.deepEqual(readdirSync(root).sort(), ["f", "h"]);
  await mine.undo(undefined, { since: first });
  assert.deepEqual(readdirSync(root), []);
  assert.equal(await mine.forget("f"), 1);
});
