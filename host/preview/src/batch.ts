// What a gate says of many calls, without holding up the page.

import type { Decision, Gate, Mode, ToolRequest } from "toolgate";

/** How long to judge before letting the browser draw and take keys. */
const SLICE_MS = 25;

export type Brief = Pick<Decision, "verdict" | "code" | "message" | "suggestions">;

export function breathe(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

export function commandsIn(text: string): ToolRequest[] {
  const commands = text.split(/\r?\n/).filter((line) => line.trim());
  return commands.map((command) => ({ tool_name: "Bash", tool_input: { command } }));
}

export async function judgeAll(gate: Gate, requests: ToolRequest[], mode: Mode, signal: AbortSignal): Promise<Brief[]> {
  const briefs: Brief[] = [];
  let sliceEnd = performance.now() + SLICE_MS;
  for (const request of requests) {
    const { verdict, code, message, suggestions } = await gate.check({ ...request, permission_mode: mode });
    briefs.push({ verdict, code, message, suggestions });
    if (performance.now() < sliceEnd) continue;
    await breathe();
    signal.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }
  return briefs;
}
