/** How to point each host at the scripted model, and how its model calls its tools. */

import { join } from "node:path";
import type { Call } from "./model.ts";
import { claudeVariables, type World } from "./world.ts";

export interface Driver {
  program: string;
  /** Writes the host's settings, and gives the arguments that run one turn. */
  prepare(world: World): string[];
  read?(path: string): Call;
  replace(path: string, old: string, fresh: string): Call;
  write(path: string, content: string): Call;
  shell(command: string): Call;
}

const envelope = (section: string): string => `*** Begin Patch\n${section}*** End Patch\n`;

export const update = (path: string, old: string, fresh: string): string =>
  envelope(`*** Update File: ${path}\n@@\n-${old}\n+${fresh}\n`);

const add = (path: string, content: string): string =>
  envelope(`*** Add File: ${path}\n${content.replaceAll(/.*\n/g, "+$&")}`);

/** Codex's model calls its tools from a script. */
export const script = (tool: string, input: unknown): Call => [
  "exec",
  `text(await tools.${tool}(${JSON.stringify(input)}))`,
];

export const codex: Driver = {
  program: "codex",
  prepare({ put, home, model }) {
    const settings = [
      'model = "gpt-6.3-astra"',
      'model_provider = "local"',
      'sandbox_mode = "workspace-write"',
      "sandbox_workspace_write.exclude_slash_tmp = true",
      "features = { plugins = false, apps = false }",
      "analytics = { enabled = false }",
      `model_providers.local = { name = "local", base_url = "${model.url}/v1" }`,
    ];
    put(join(home, ".codex/config.toml"), `${settings.join("\n")}\n`);
    return ["exec", "Begin."];
  },
  replace: (path, old, fresh) => script("apply_patch", update(path, old, fresh)),
  write: (path, content) => script("apply_patch", add(path, content)),
  // A login shell would set a PATH of its own.
  shell: (cmd) => script("exec_command", { cmd, login: false }),
};

const claude: Driver = {
  program: "claude",
  prepare(world) {
    Object.assign(world.env, claudeVariables(world));
    const allowed = "Bash,mcp__plugin_hledit_hledit";
    return ["-p", "Begin.", "--permission-mode", "acceptEdits", "--allowedTools", allowed];
  },
  read: (file_path) => ["Read", { file_path }],
  replace: (file_path, old_string, new_string) => ["Edit", { file_path, old_string, new_string }],
  write: (file_path, content) => ["Write", { file_path, content }],
  shell: (command) => ["Bash", { command }],
};

const gemini: Driver = {
  program: "gemini",
  prepare({ put, home, model, env }) {
    env.GOOGLE_GEMINI_BASE_URL = model.url;
    env.GEMINI_API_KEY = "none";
    env.GEMINI_CLI_TRUST_WORKSPACE = "true";
    put(join(home, ".gemini/settings.json"), {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
    });
    return ["-p", "Begin.", "-m", "gemini-2.5-pro", "--approval-mode", "yolo"];
  },
  replace: (file_path, old_string, new_string) => [
    "replace",
    { file_path, old_string, new_string, instruction: "As given." },
  ],
  write: (file_path, content) => ["write_file", { file_path, content }],
  shell: (command) => ["run_shell_command", { command }],
};

const opencodeWith = (name: string): Pick<Driver, "program" | "prepare" | "shell"> => ({
  program: "opencode",
  prepare({ put, home, model, env }) {
    for (const part of ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"]) {
      env[`OPENCODE_DISABLE_${part}`] = "1";
    }
    // With any plugin, opencode starts by waiting for npm.
    env.npm_config_offline = "true";
    const options = { baseURL: `${model.url}/v1`, apiKey: "none" };
    put(join(home, ".config/opencode/opencode.json"), {
      $schema: "https://opencode.ai/config.json",
      provider: { local: { npm: "@ai-sdk/anthropic", options, models: { [name]: {} } } },
    });
    return ["run", "Begin.", "-m", `local/${name}`, "--title", "test"];
  },
  shell: (command) => ["bash", { command, description: "As given." }],
});

const opencode: Driver = {
  ...opencodeWith("scripted"),
  read: (filePath) => ["read", { filePath }],
  replace: (filePath, oldString, newString) => ["edit", { filePath, oldString, newString }],
  write: (filePath, content) => ["write", { filePath, content }],
};

const opencodeWithGpt: Driver = {
  ...opencodeWith("gpt-5.5"),
  replace: (path, old, fresh) => ["apply_patch", { patchText: update(path, old, fresh) }],
  write: (path, content) => ["apply_patch", { patchText: add(path, content) }],
};

const pi: Driver = {
  program: "pi",
  prepare({ put, home, model, env }) {
    env.PI_OFFLINE = "1";
    const local = { baseUrl: model.url, api: "anthropic-messages", apiKey: "none" };
    put(join(home, ".pi/agent/models.json"), {
      providers: { local: { ...local, models: [{ id: "scripted" }] } },
    });
    return ["-p", "Begin.", "--model", "local/scripted"];
  },
  replace: (path, oldText, newText) => ["edit", { path, edits: [{ oldText, newText }] }],
  write: (path, content) => ["write", { path, content }],
  shell: (command) => ["bash", { command }],
};

export const DRIVERS = { claude, codex, gemini, opencode, opencodeWithGpt, pi };
