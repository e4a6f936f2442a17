/** A home folder, a project and a model for one test. */

import { execFile } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import type { TestContext } from "node:test";
import { promisify } from "node:util";
import { type Model, startModel } from "./model.ts";

export const BINARY = resolve(process.env.HLEDIT ?? "../../target/debug/hledit");

export interface World {
  model: Model;
  home: string;
  project: string;
  /** All that a program gets; nothing of the tester's is in it but PATH. */
  env: Record<string, string>;
  /** Writes a file, by its path from the project. One character of `bytes` is one byte. */
  put(path: string, bytes: string | object): string;
  get(path: string): string;
  run(program: string, ...args: string[]): Promise<string>;
}

export async function makeWorld(context: TestContext): Promise<World> {
  const top = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "hledit-hosts-")));
  context.after(() => fs.rmSync(top, { recursive: true, force: true, maxRetries: 5 }));
  const folder = (name: string): string => {
    fs.mkdirSync(join(top, name));
    return join(top, name);
  };
  const [home, project, bin] = [folder("home"), folder("project"), folder("bin")];
  fs.symlinkSync(BINARY, join(bin, "hledit"));
  const model = await startModel(context);
  const world: World = {
    model,
    home,
    project,
    env: {
      HOME: home,
      PWD: project,
      TMPDIR: folder("tmp"),
      PATH: [bin, join(import.meta.dirname, "node_modules/.bin"), process.env.PATH].join(delimiter),
      HTTP_PROXY: model.url,
      HTTPS_PROXY: model.url,
      NO_PROXY: "127.0.0.1",
    },
    put(name, bytes) {
      const path = resolve(project, name);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, typeof bytes === "string" ? bytes : JSON.stringify(bytes), "latin1");
      return path;
    },
    get: (name) => fs.readFileSync(resolve(project, name), "latin1"),
    async run(program, ...args) {
      const options = { cwd: project, env: world.env, timeout: 300_000 };
      const running = promisify(execFile)(program, args, options);
      running.child.stdin?.end();
      return (await running).stdout;
    },
  };
  await world.run("git", "init", "--quiet");
  return world;
}

export function claudeVariables({ model }: World): Record<string, string> {
  return {
    ANTHROPIC_BASE_URL: model.url,
    ANTHROPIC_API_KEY: "none",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
}
