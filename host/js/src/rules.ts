import { RefusalError } from "./errors.js";
import type { Rules, Verdict } from "./types.js";

/** The rules that live only in a gate's memory. */
export type HeldRules = Record<"session" | "command", Rules>;

const KINDS = ["allow", "ask", "deny"];

/** The rules of all the sets, each once. */
export function pooled(...sets: Rules[]): Rules {
  const pool: Rules = {};
  for (const [kind, rules] of sets.flatMap(Object.entries) as [Verdict, string[] | undefined][]) {
    // The engine passes over an unknown key, as it must in a settings file, so a misspelt `deny` would be lost.
    if (!KINDS.includes(kind)) throw new RefusalError(`rules go under \`allow\`, \`ask\` or \`deny\`, not \`${kind}\``);
    pool[kind] = [...new Set((pool[kind] ?? []).concat(rules ?? []))];
  }
  return pool;
}
