/**
 * The file editor that a coding agent can trust.
 *
 * `Hledit` runs the `hledit` program that was installed with this package. `hledit/openai-agents`
 * and `hledit/anthropic` plug it into those SDKs.
 */

export { findBinary } from "./binary.js";
export type { HleditOptions, TextEditorResult } from "./client.js";
export { Hledit, HleditError, Refusal } from "./client.js";
export type * from "./types.js";
