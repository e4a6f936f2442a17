import type { Plugin } from "@opencode-ai/plugin";
import { hook } from "./hook.ts";

const EDITORS: readonly string[] = ["edit", "write", "apply_patch"];

export const Hledit: Plugin = async ({ directory }) => {
  const ask = async (
    name: "PreToolUse" | "PostToolUse",
    call: { tool: string; sessionID: string; callID: string },
    args: unknown,
  ): Promise<string | undefined> =>
    EDITORS.includes(call.tool)
      ? hook("opencode", {
          hook_event_name: name,
          session_id: call.sessionID,
          cwd: directory,
          tool_name: call.tool,
          tool_use_id: call.callID,
          tool_input: args,
        })
      : undefined;

  return {
    "tool.execute.before": async (call, { args }) => {
      const denial = await ask("PreToolUse", call, args);
      if (denial) throw new Error(denial);
    },
    "tool.execute.after": async (call, result) => {
      const warnings = await ask("PostToolUse", call, call.args);
      if (warnings) result.output += `\n\n${warnings}`;
    },
    // Makes hledit in the shell the same caller as the editor.
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.HLEDIT_CALLER ??= process.env.HLEDIT_CALLER ?? sessionID;
    },
  };
};
