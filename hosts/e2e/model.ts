/** A scripted model on 127.0.0.1. It speaks the APIs of OpenAI, Anthropic and Google. */

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { TestContext } from "node:test";

/** A tool's name and its input. */
export type Call = [name: string, input: string | object];

/** What the model does in one answer. With no calls, it ends its turn. */
export type Step = Call[];

interface Reply {
  whole: object;
  events: { type?: string; [key: string]: unknown }[];
}

function openai(step: Step, id: string): Reply {
  const items = step.map(([name, input], index) => {
    const ids = { id: `item_${id}_${index}`, call_id: `call_${id}_${index}`, status: "completed" };
    return typeof input === "string"
      ? { ...ids, type: "custom_tool_call", name, input }
      : { ...ids, type: "apply_patch_call", operation: input };
  });
  const content = [{ type: "output_text", text: "Finished.", annotations: [] }];
  const output = items.length ? items : [{ id, type: "message", role: "assistant", content }];
  const usage = { input_tokens: 1, output_tokens: 1, total_tokens: 2 };
  const response = { id, object: "response", status: "completed", output, usage };
  const done = output.map((item) => ({ type: "response.output_item.done", item }));
  return { whole: response, events: [...done, { type: "response.completed", response }] };
}

function anthropic(step: Step, id: string): Reply {
  const uses = step.map(([name, input], index) => {
    return { type: "tool_use", id: `toolu_${id}_${index}`, name, input };
  });
  const usage = { input_tokens: 1, output_tokens: 1 };
  const stop_reason = uses.length ? "tool_use" : "end_turn";
  const message = { id, type: "message", role: "assistant", model: "scripted", usage };
  const blocks = uses.map((use) => {
    const delta = { type: "input_json_delta", partial_json: JSON.stringify(use.input) };
    return [{ ...use, input: {} }, delta] as object[];
  });
  const text = { type: "text", text: "Finished." };
  const last = [
    { ...text, text: "" },
    { ...text, type: "text_delta" },
  ];
  return {
    whole: { ...message, content: uses.length ? uses : [text], stop_reason },
    events: [
      { type: "message_start", message: { ...message, content: [] } },
      ...(uses.length ? blocks : [last]).flatMap(([content_block, delta], index) => [
        { type: "content_block_start", index, content_block },
        { type: "content_block_delta", index, delta },
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage },
      { type: "message_stop" },
    ],
  };
}

function google(step: Step): Reply {
  const calls = step.map(([name, args]) => ({ functionCall: { name, args } }));
  const content = { role: "model", parts: calls.length ? calls : [{ text: "Finished." }] };
  const whole = { candidates: [{ content, finishReason: "STOP" }] };
  return { whole, events: [whole] };
}

const APIS: [RegExp, (step: Step, id: string) => Reply][] = [
  [/\/responses$/, openai],
  [/\/messages(\?|$)/, anthropic],
  [/:streamGenerateContent/, google],
];

export interface Model {
  url: string;
  /** The steps still to come. */
  script: Step[];
  /** The JSON of the conversation's last request, which has all that the model was told. */
  heard: string;
}

/** It is also the hosts' proxy, and as that it lets nothing through. */
export async function startModel(context: TestContext): Promise<Model> {
  const model: Model = { url: "", script: [], heard: "" };
  let answers = 0;
  const server = createServer(async (request, response) => {
    const api = APIS.find(([path]) => path.test(request.url ?? ""))?.[1];
    if (!api || request.method !== "POST") return void response.writeHead(404).end();
    const body = (await json(request)) as { tools?: unknown[]; stream?: boolean };
    // A request with no tools is a host's errand, such as finding a title.
    const isConversation = api === openai || Boolean(body.tools?.length);
    if (isConversation) model.heard = JSON.stringify(body);
    const { whole, events } = api((isConversation && model.script.shift()) || [], `r${++answers}`);
    const streams = body.stream || api === google;
    response.setHeader("content-type", streams ? "text/event-stream" : "application/json");
    const lines = events.map((event) => {
      return `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`;
    });
    response.end(streams ? lines.join("") : JSON.stringify(whole));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  model.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return model;
}
