import lzma from "lzma-native";
import { buffer } from "node:stream/consumers";

/** What `src/browser/xz.ts` unpacks. Higher presets save next to nothing, and cost a browser more memory. */
export async function packXz(bytes: Uint8Array): Promise<string> {
  return (await buffer(lzma.createCompressor().end(bytes))).toString("base64");
}
