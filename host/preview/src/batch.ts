// Many calls at once: where they come from, and what a gate says of each.

import type { Decision, Gate, Mode, ToolRequest } from "toolgate";
import { readText } from "./text.js";

const LARGEST_TRANSCRIPT_MIB = 256;
const CHUNK_BYTES = 4 << 20;
/** How long to judge before letting the browser draw and take keys. */
const SLICE_MS = 25;

export interface Transcript {
  name: string;
  requests: ToolRequest[];
  broken: number;
}

export type Brief = Pick<Decision, "verdict" | "code" | "message" | "suggestions">;

function breathe(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

export function commandsIn(text: string): ToolRequest[] {
  const commands = text.split(/\r?\n/).filter((line) => line.trim());
  return commands.map((command) => ({ tool_name: "Bash", tool_input: { command } }));
}

export async function readTranscript(file: File, gate: Gate): Promise<Transcript> {
  const text = await readText(file, LARGEST_TRANSCRIPT_MIB);
  const transcript: Transcript = { name: file.name, requests: [], broken: 0 };
  let context: string | undefined;
  let start = 0;
  while (start < text.length) {
    const end = text.indexOf("\n", start + CHUNK_BYTES) + 1 || text.length;
    const calls = gate.readCalls(text.slice(start, end), context);
    transcript.requests = transcript.requests.concat(calls.requests);
    transcript.broken += calls.broken;
    [context, start] = [calls.context, end];
    await breathe();
  }
  if (transcript.requests.length === 0) throw new Error("it holds no tool calls");
  return transcript;
}

/** Where a transcript's calls were made, so that their paths fall inside the project. */
export function placesOf({ requests }: Transcript): { project?: string; home?: string } {
  const project = requests.find((request) => request.cwd?.startsWith("/"))?.cwd;
  if (!project) return {};
  const home = /^\/(?:(?:home|Users)\/[^/]+|root)(?=\/|$)/.exec(project)?.[0];
  return home ? { project, home } : { project };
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
