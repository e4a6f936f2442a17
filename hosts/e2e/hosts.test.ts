/** The real hosts, after `hledit setup`. */

import assert from "node:assert/strict";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { codex, DRIVERS, type Driver, script, update } from "./drivers.ts";
import type { Step } from "./model.ts";
import { makeWorld, type World } from "./world.ts";

type Play = (steps: Step[], ...flags: string[]) => Promise<string>;

/** `play` runs one turn of the host, and gives all that the model heard. */
async function setUp(
  context: TestContext,
  host: Driver,
  ...flags: string[]
): Promise<World & { play: Play }> {
  const world = await makeWorld(context);
  // Whatever does not get this variable uses another store, and a test shows that.
  world.env.XDG_STATE_HOME = join(world.home, "state");
  const args = host.prepare(world);
  await world.run("hledit", "setup", host.program, ...flags);
  const play: Play = async (steps, ...more) => {
    world.model.script = [...steps];
    await world.run(host.program, ...args, ...more);
    assert.deepEqual(world.model.script, [], "the host stopped before the script did");
    return world.model.heard;
  };
  return { ...world, play };
}

async function calls({ run }: World): Promise<{ call_id: string; caller: string }[]> {
  return JSON.parse(await run("hledit", "history", "--json")).calls;
}

for (const [name, host] of Object.entries(DRIVERS)) {
  const reads = (...paths: string[]): Step[] =>
    paths.flatMap((path) => (host.read ? [[host.read(path)]] : []));

  test(`${name}: its editor is guarded`, async (context) => {
    const world = await setUp(context, host, "--trust");
    const { put, get, run, play } = world;
    await run("hledit", "setup", host.program, "--check");
    const twins = put("twins.txt", "left\nsame\nright\nsame\n");
    const legacy = put("legacy.txt", "d\xe9j\xe0\nold\n");
    const mixed = put("mixed.txt", "\xef\xbb\xbfone\r\ntwo\nthree\r\nfour");
    const whole = put("whole.txt", "one\r\ntwo\r\n");
    const code = put("code.py", "total = 1\n");
    const heard = await play([
      ...reads(twins, legacy, mixed, whole, code),
      [host.replace(twins, "same", "other")],
      [host.replace(legacy, "old", "new")],
      [host.replace(mixed, "three", "3")],
      [host.write(whole, "one\n2\n")],
      [host.replace(code, "total = 1", "total = [1")],
      [host.shell("echo made | hledit write shell.txt")],
    ]);
    assert.equal(get(twins), "left\nsame\nright\nsame\n");
    assert.equal(get(legacy), "d\xe9j\xe0\nold\n");
    assert.equal(get(mixed), "\xef\xbb\xbfone\r\ntwo\n3\r\nfour");
    assert.equal(get(whole), "one\r\n2\r\n");
    assert.match(heard, /code\.py: warning: [^"]*syntax error/i);
    assert.match(heard, /hledit\/SKILL\.md|Edit files from the shell/, "the skill is not offered");

    const made = await calls(world);
    assert.equal(made.length, 4);
    // Gemini tells its shell nothing of the conversation.
    assert.equal(new Set(made.map((call) => call.caller)).size, name === "gemini" ? 2 : 1);
    for (const call of made) await run("hledit", "undo", call.call_id);
    assert.deepEqual([get(whole), get(code)], ["one\r\ntwo\r\n", "total = 1\n"]);
  });

  test(`${name}: calls side by side, and with hledit gone`, async (context) => {
    const world = await setUp(context, host, "--trust");
    const { put, get, run, play } = world;
    const file = put("list.txt", "a\n1\n2\n3\nb\n");
    await play([...reads(file), [host.replace(file, "a", "A"), host.replace(file, "b", "B")]]);
    assert.equal(get(file), "A\n1\n2\n3\nB\n");
    // Each call on record must hold one of the two edits, and no more.
    const made = await calls(world);
    if (host.program === "opencode") assert.equal(made.length, 2);
    for (const call of made) await run("hledit", "undo", call.call_id);
    assert.equal(get(file).replaceAll(/[^ab]/g, "").length, made.length);

    await run("rm", join(world.project, "../bin/hledit"));
    await play([...reads(file), [host.replace(file, "2", "two")]]);
    assert.match(get(file), /two/);
  });
}

const APPROVED = ["-c", 'mcp_servers.hledit.default_tools_approval_mode="approve"'];

for (const [name, tool] of [
  ["claude", "mcp__plugin_hledit_hledit__write"],
  ["codex", "mcp__hledit__write"],
  ["gemini", "mcp_hledit_write"],
  ["opencode", "hledit_write"],
  ["pi", "mcp__hledit__write"],
] as const) {
  test(`${name}: the server has the shell's store`, async (context) => {
    const world = await setUp(context, DRIVERS[name], "--mcp");
    const input = { path: "new.txt", content: "made\n" };
    await (name === "codex"
      ? world.play([[script(tool, input)]], ...APPROVED)
      : world.play([[[tool, input]]]));
    assert.equal((await calls(world)).length, 1);
  });
}

test("codex: the server obeys the sandbox", async (context) => {
  const { play, put, get } = await setUp(context, codex, "--mcp");
  const file = put("kept.txt", "old\n");
  const edit = script("mcp__hledit__edit_text", { path: file, old_string: "o", new_string: "c" });
  assert.match(await play([[edit]], ...APPROVED, "--sandbox", "read-only"), /error\[denied\]/);
  assert.equal(get(file), "old\n");
});

test("codex: a patch inside a longer command", async (context) => {
  const { play, put, get } = await setUp(context, codex, "--trust");
  const [twins, bare] = [put("sub/twins.txt", "x\nbetween\nx\n"), put("sub/bare.txt", "x")];
  const steps = ["twins.txt", "bare.txt"].map((name) => [
    codex.shell(`true; cd sub && apply_patch <<'EOF'\n${update(name, "x", "y")}EOF\nls`),
  ]);
  assert.match(await play(steps), /2\| between/);
  assert.deepEqual([get(twins), get(bare)], ["x\nbetween\nx\n", "y"]);
});
