/** The rows of docs/agents.md for SDKs, each as it is written there. */

import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { query } from "@anthropic-ai/claude-agent-sdk";
import { tools as anthropicTools, ChatAnthropic } from "@langchain/anthropic";
import { generateText, stepCountIs } from "ai";
import { createAgent } from "langchain";
import { Hledit } from "../../packages/npm/dist/index.js";
import type { Step } from "./model.ts";
import { BINARY, claudeVariables, makeWorld } from "./world.ts";

const PATCHES: Step[] = ["-x\n+y\n", " top\n-x\n+y\n"].map((rows) => [
  ["apply_patch", { type: "update_file", path: "a.txt", diff: `@@\n${rows}` }],
]);

const COMMANDS: Step[] = ["", "top\n"].map((above) => [
  [
    "str_replace_based_edit_tool",
    { command: "str_replace", path: "a.txt", old_str: `${above}x`, new_str: `${above}y` },
  ],
]);

/** The model sends an ambiguous edit, and then a good one. Gives all that it heard. */
async function play(
  context: TestContext,
  script: Step[],
  run: (files: Hledit, baseURL: string) => Promise<unknown>,
): Promise<string> {
  const { put, get, model, project, home } = await makeWorld(context);
  process.env.HLEDIT_STATE_DIR = home;
  put("a.txt", "top\r\nx\r\nmiddle\r\nx\r\n");
  model.script = [...script];
  await run(new Hledit(project, { binary: BINARY }), `${model.url}/v1`);
  assert.equal(get("a.txt"), "top\r\ny\r\nmiddle\r\nx\r\n");
  assert.match(model.heard, /3\| middle/);
  return model.heard;
}

const TURN = { prompt: "Begin.", stopWhen: stepCountIs(5) };
const MESSAGES = { messages: [{ role: "user", content: "Begin." }] };

test("Vercel's AI SDK: applyPatch", async (context) => {
  const heard = await play(context, PATCHES, (files, baseURL) => {
    const openai = createOpenAI({ baseURL, apiKey: "none" });
    const apply_patch = openai.tools.applyPatch({
      execute: ({ operation }) => files.applyOperation(operation),
    });
    return generateText({ ...TURN, model: openai("gpt-5.5"), tools: { apply_patch } });
  });
  assert.match(heard, /"apply_patch_call_output"[^}]*"status":"failed"/);
});

test("Vercel's AI SDK: textEditor", async (context) => {
  const heard = await play(context, COMMANDS, (files, baseURL) => {
    const anthropic = createAnthropic({ baseURL, apiKey: "none" });
    const str_replace_based_edit_tool = anthropic.tools.textEditor_20250728({
      execute: async (input) => {
        const { ok, text } = await files.textEditor(input);
        if (!ok) throw new Error(text);
        return text;
      },
    });
    const tools = { str_replace_based_edit_tool };
    return generateText({ ...TURN, model: anthropic("claude-sonnet-4-5"), tools });
  });
  assert.match(heard, /"is_error":true/);
});

test("LangChain: textEditor", async (context) => {
  await play(context, COMMANDS, (files, baseURL) => {
    const tool = anthropicTools.textEditor_20250728({
      execute: async (input) => (await files.textEditor(input)).text,
    });
    const anthropicApiUrl = new URL(baseURL).origin;
    const model = new ChatAnthropic({
      model: "claude-sonnet-4-5",
      apiKey: "none",
      anthropicApiUrl,
    });
    return createAgent({ model, tools: [tool] }).invoke(MESSAGES);
  });
});

test("the Claude Agent SDK", async (context) => {
  const world = await makeWorld(context);
  await world.run("hledit", "setup", "claude");
  const file_path = world.put("a.py", "a = 1\r\n");
  world.model.script = [[["Read", { file_path }]], [["Write", { file_path, content: "a = (\n" }]]];
  const env = { ...world.env, ...claudeVariables(world) };
  const turn = query({
    prompt: "Begin.",
    options: { cwd: world.project, env, permissionMode: "acceptEdits", settingSources: ["user"] },
  });
  for await (const message of turn) assert.ok(!("is_error" in message && message.is_error));
  assert.equal(world.get("a.py"), "a = (\r\n");
  assert.match(world.model.heard, /syntax error/i);
});
