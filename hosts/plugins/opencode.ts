import type { Plugin } from "@opencode-ai/plugin";
import { hook } from "./hook.ts";

const EDITORS: readonly string[] = ["edit", "write", "apply_patch"];

/** An edit that takes longer is waiting for the user, or has ended unseen. */
const LONGEST_TURN_MS = 10_000;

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

  // opencode runs the calls of one answer side by side, and one patch can then write over another.
  // So edits take turns, each from its first hook to its second.
  const turns = new Map<string, () => void>();
  let lastTurn: Promise<unknown> = Promise.resolve();
  const endTurn = (callID: string): void => {
    turns.get(callID)?.();
    turns.delete(callID);
  };
  const takeTurn = (callID: string): Promise<unknown> => {
    const before = lastTurn;
    lastTurn = before.then(
      () =>
        new Promise<void>((end) => {
          turns.set(callID, end);
          setTimeout(end, LONGEST_TURN_MS).unref();
        }),
    );
    return before;
  };

  return {
    "tool.execute.before": async (call, { args }) => {
      if (EDITORS.includes(call.tool)) await takeTurn(call.callID);
      const denial = await ask("PreToolUse", call, args);
      if (denial) throw new Error(denial);
    },
    "tool.execute.after": async (call, result) => {
      const warnings = await ask("PostToolUse", call, call.args);
      endTurn(call.callID);
      if (warnings) result.output += `\n\n${warnings}`;
    },
    // A call that fails or is denied has no second hook.
    event: async ({ event }) => {
      const part = event.type === "message.part.updated" ? event.properties.part : undefined;
      if (part?.type === "tool" && part.state.status === "error") endTurn(part.callID);
    },
    // Makes hledit in the shell the same caller as the editor.
    "shell.env": async ({ sessionID }, { env }) => {
      if (sessionID) env.HLEDIT_CALLER ??= process.env.HLEDIT_CALLER ?? sessionID;
    },
  };
};
