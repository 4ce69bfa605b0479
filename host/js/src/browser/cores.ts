// The preview's build replaces this module, since that page brings its own copy of the cores.

import packed from "../generated/cores-xz.js";
import type { Cores } from "../platform.js";
import { unpackXz } from "./xz.js";

export async function cores(): Promise<Cores> {
  const unpacked: Cores = new Map();
  for (const [name, base64] of Object.entries(packed)) unpacked.set(name, await unpackXz(base64));
  return unpacked;
}
