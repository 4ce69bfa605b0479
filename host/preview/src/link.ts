// The page's state as a link. It is all in the fragment, which a browser sends to nobody.

import { parse } from "valibot";
import { type State, StateSchema } from "./state.js";

const PREFIX = "#state=";
const LARGEST_STATE = 8 << 20;

export async function toFragment(state: State): Promise<string> {
  const json = new Blob([JSON.stringify(state)]);
  if (json.size > LARGEST_STATE) throw new Error("it would hold more than 8 MiB");
  const packed = await new Response(json.stream().pipeThrough(new CompressionStream("deflate"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  return PREFIX + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** The state in a fragment, if it is one of ours. Rejects when it is damaged. */
export async function fromFragment(fragment: string): Promise<State | undefined> {
  if (!fragment.startsWith(PREFIX)) return undefined;
  const base64 = fragment.slice(PREFIX.length).replaceAll("-", "+").replaceAll("_", "/");
  const packed = new Blob([Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0))]);
  // A short link can unpack to gigabytes.
  let size = 0;
  const limit = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > LARGEST_STATE) throw new Error("too large");
      output.enqueue(chunk);
    },
  });
  const json = packed.stream().pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  return parse(StateSchema, await new Response(json).json());
}
