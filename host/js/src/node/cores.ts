import { gunzipSync } from "node:zlib";
import packed from "../generated/cores-gzip.js";
import type { Cores } from "../platform.js";

export function cores(): Cores {
  const unpack = (base64: string) => gunzipSync(Buffer.from(base64, "base64"), { chunkSize: 1 << 20 });
  return new Map(Object.entries(packed).map(([name, base64]) => [name, unpack(base64)]));
}
