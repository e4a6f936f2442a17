import { execFile } from "node:child_process";

const PROGRAM = "hledit";

/** A tool call, in the form that command hooks get it. */
interface ToolEvent {
  hook_event_name: "PreToolUse" | "PostToolUse";
  session_id: string;
  cwd: string;
  tool_name: string;
  tool_use_id: string;
  tool_input: unknown;
}

interface Answer {
  hookSpecificOutput?: { permissionDecisionReason?: string; additionalContext?: string };
}

/**
 * What `hledit hook` has for the model: before a call the reason to deny it, and after one its
 * warnings. If hledit is gone or fails, there is nothing, and the edit goes on.
 */
export async function hook(host: string, event: ToolEvent): Promise<string | undefined> {
  try {
    const printed = await new Promise<string>((resolve, reject) => {
      const child = execFile(PROGRAM, ["hook", host], { timeout: 60_000 }, (error, stdout) =>
        error ? reject(error) : resolve(stdout),
      );
      child.stdin?.on("error", reject).end(JSON.stringify(event));
    });
    const output = (JSON.parse(printed || "{}") as Answer).hookSpecificOutput;
    return output?.permissionDecisionReason ?? output?.additionalContext;
  } catch {
    return undefined;
  }
}
