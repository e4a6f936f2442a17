/** Each method is one run of the program. Nothing here knows how to edit. */

import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { findBinary } from "./binary.js";
import type {
  CallEntry,
  Diff,
  DiffOptions,
  EditRequest,
  EditResult,
  GrepOptions,
  GrepResult,
  Operation,
  OperationResult,
  PatchOptions,
  ReadOptions,
  ReadResult,
  RefusalReply,
  RollbackOptions,
  UndoOptions,
  Version,
  WriteOptions,
} from "./types.js";

const DONE = 0;
const REFUSED = 1;

/** Options by their keys. Each key is the name of a flag. */
type Flags = object;

export interface HleditOptions {
  /** The files' encoding, such as `windows-1252`. */
  encoding?: string;
  /** More paths to protect, in `.gitignore` syntax; `!GLOB` lifts a default. */
  deny?: readonly string[];
  /** The caller whose work this client continues. By default it is a caller of its own. */
  caller?: string;
  /** The program to run, in place of the one that was installed with this package. */
  binary?: string;
}

/** The answer to a command of Anthropic's text editor tool. `text` is for the model. */
export interface TextEditorResult {
  ok: boolean;
  text: string;
}

/** The program gave no reply: it was misused, or it crashed. */
export class HleditError extends Error {
  override name = "HleditError";
}

/** A call that hledit refused. The message has all that a retry needs. */
export class Refusal extends HleditError {
  override name = "Refusal";
  readonly code: string;
  readonly failed_path: string | undefined;
  /** What the call wrote before it was refused. */
  readonly applied: EditResult[];
  readonly skipped: string[];

  constructor(reply: RefusalReply) {
    super(`error[${reply.error}]: ${reply.message}`);
    this.code = reply.error;
    this.failed_path = reply.failed_path;
    this.applied = reply.applied;
    this.skipped = reply.skipped;
  }
}

/**
 * Reads and edits the files under `root`, where relative paths start.
 *
 * Calls run one at a time in the order that they were made, because SDKs start all of a turn's
 * tool calls at once. A refused call throws `Refusal`. The calls that serve a model's own tools,
 * `applyOperation` and `textEditor`, return the refusal instead, since it is meant for the model.
 */
export class Hledit {
  readonly root: string;
  readonly caller: string;
  readonly #flags: Flags;
  readonly #binary: string;
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(root: string, options: HleditOptions = {}) {
    this.root = resolve(root);
    this.caller = options.caller ?? `node-${randomBytes(8).toString("hex")}`;
    this.#flags = { encoding: options.encoding, deny: options.deny };
    this.#binary = options.binary ?? findBinary();
  }

  /** A page of a file, or one block, one definition or the outline. */
  async read(path: string, options: ReadOptions = {}): Promise<ReadResult> {
    const [first, ...others] = await this.readAll(path, options);
    if (first === undefined || others.length > 0) {
      throw new HleditError(`${path} gives several files; use readAll`);
    }
    return first;
  }

  /** A page of the files of a glob, or of a folder's definitions or outlines. */
  async readAll(path: string, options: ReadOptions = {}): Promise<ReadResult[]> {
    return (await this.#call<{ results: ReadResult[] }>("read", [path], options)).results;
  }

  /** Searches by an RE2 pattern. */
  grep(pattern: string, { paths = [], ...flags }: GrepOptions = {}): Promise<GrepResult> {
    return this.#call("grep", [pattern, paths].flat(), flags);
  }

  /** Searches by an ast-grep pattern, such as `log($A)`. */
  grepAst(pat: string, { paths = [], ...flags }: GrepOptions = {}): Promise<GrepResult> {
    return this.#call("grep", [paths].flat(), { ...flags, pat });
  }

  /** Applies a request, or the text of headers and ops that `hledit edit` reads. */
  edit(request: EditRequest | string, options: { lsp?: boolean } = {}): Promise<EditResult[]> {
    const text = typeof request === "string" ? request : JSON.stringify(request);
    return this.#change("edit", [], options, text);
  }

  /** Creates a file, or overwrites one whose current tag is given. */
  async write(path: string, content: string, options: WriteOptions = {}): Promise<EditResult> {
    return (await this.#change("write", [path], options, content))[0];
  }

  /** Applies all of an `apply_patch` text or a unified diff, or none of it. */
  applyPatch(patch: string, options: PatchOptions = {}): Promise<EditResult[]> {
    return this.#change("apply-patch", [], options, patch);
  }

  /** Takes back one call: by default, this caller's last under the root. */
  undo(callId?: string, options: UndoOptions = {}): Promise<EditResult[]> {
    return this.#change("undo", callId === undefined ? [] : [callId], options);
  }

  /** The net change of this caller's calls, without what others wrote. */
  diff({ paths = [], ...flags }: DiffOptions = {}): Promise<Diff> {
    return this.#call("diff", [paths].flat(), flags);
  }

  /** The recent calls under the root, of every caller, the latest first. */
  async calls(): Promise<CallEntry[]> {
    return (await this.#call<{ calls: CallEntry[] }>("history", [], {})).calls;
  }

  /** Removes the stored versions of a file, and gives their number. */
  async forget(path: string): Promise<number> {
    return (await this.#call<{ versions: number }>("forget", [path], {})).versions;
  }

  /** The versions of a file that can be restored, the latest first. */
  async history(path: string): Promise<Version[]> {
    return (await this.#call<{ versions: Version[] }>("history", [path], {})).versions;
  }

  /** Restores the version with the tag `to`, or the one before the last edit. */
  async rollback(path: string, { to, ...flags }: RollbackOptions = {}): Promise<EditResult> {
    return (await this.#change("rollback", to === undefined ? [path] : [path, to], flags))[0];
  }

  /** Answers one `apply_patch` operation of OpenAI's Responses API. */
  async applyOperation(operation: Operation): Promise<OperationResult> {
    return JSON.parse((await this.#run("apply-patch", [], {}, JSON.stringify(operation))).text);
  }

  /** Answers the input of Anthropic's text editor tool. */
  textEditor(command: unknown): Promise<TextEditorResult> {
    return this.#run("text-editor", [], {}, JSON.stringify(command));
  }

  async #change(verb: string, operands: string[], flags: Flags, stdin?: string) {
    type Reply = { results: [EditResult, ...EditResult[]] };
    return (await this.#call<Reply>(verb, operands, flags, stdin)).results;
  }

  async #call<Reply>(
    verb: string,
    operands: string[],
    flags: Flags,
    stdin?: string,
  ): Promise<Reply> {
    const { ok, text } = await this.#run(verb, operands, { ...flags, json: true }, stdin);
    if (!ok) throw new Refusal(JSON.parse(text));
    return JSON.parse(text);
  }

  #run(verb: string, operands: string[], flags: Flags, stdin = ""): Promise<TextEditorResult> {
    const given = Object.entries(flags).filter(([, value]) => value !== undefined);
    const all = { ...this.#flags, ...Object.fromEntries(given), root: this.root };
    const args = [verb, ...spell(all), "--", ...operands];
    const call = this.#lastCall.then(() => run(this.#binary, args, stdin, this.caller));
    this.#lastCall = call.catch(() => {});
    return call;
  }
}

/** Each value is joined to its flag, so that it cannot be taken for another flag. */
function spell(flags: Flags): string[] {
  return Object.entries(flags).flatMap(([name, value]) => {
    const flag = `--${name.replaceAll("_", "-")}`;
    if (value === undefined || value === false) return [];
    return value === true ? [flag] : [value].flat().map((one) => `${flag}=${one}`);
  });
}

async function run(
  binary: string,
  args: string[],
  stdin: string,
  caller: string,
): Promise<TextEditorResult> {
  // Node would turn the half into U+FFFD without a word.
  if (![stdin, ...args].every((text) => text.isWellFormed())) {
    throw new HleditError("the text has half of a surrogate pair, which no file can hold");
  }
  const env = { ...process.env, HLEDIT_CALLER: caller };
  const child = spawn(binary, args, { env, windowsHide: true });
  // The program may exit before it has read all; its status says why.
  child.stdin.on("error", () => {}).end(stdin);
  const [stdout, stderr, [status, signal]] = await Promise.all([
    buffer(child.stdout),
    buffer(child.stderr),
    once(child, "close"),
  ]);
  if ((status !== DONE && status !== REFUSED) || stdout.length === 0) {
    const why = stderr.toString().trim();
    throw new HleditError(`hledit ${args[0]} ended with status ${status ?? signal}: ${why}`);
  }
  return { ok: status === DONE, text: stdout.toString() };
}
