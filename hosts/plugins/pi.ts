import type { ExtensionAPI, ExtensionContext } from "@earendil-works/pi-coding-agent";
import { hook } from "./hook.ts";

async function ask(
  name: "PreToolUse" | "PostToolUse",
  call: { toolName: string; toolCallId: string; input: unknown },
  context: ExtensionContext,
): Promise<string | undefined> {
  if (call.toolName !== "edit" && call.toolName !== "write") return undefined;
  return hook("pi", {
    hook_event_name: name,
    session_id: context.sessionManager.getSessionId(),
    cwd: context.cwd,
    tool_name: call.toolName,
    tool_use_id: call.toolCallId,
    tool_input: call.input,
  });
}

export default function hledit(pi: ExtensionAPI): void {
  pi.on("tool_call", async (call, context) => {
    const reason = await ask("PreToolUse", call, context);
    return reason ? { block: true, reason } : undefined;
  });
  pi.on("tool_result", async (call, context) => {
    const text = call.isError ? undefined : await ask("PostToolUse", call, context);
    return text ? { content: [...call.content, { type: "text", text }] } : undefined;
  });
}
