import type { Platform } from "./platform.js";

/** The component's core modules, by file name. */
export type Compiled = Map<string, WebAssembly.Module>;

let compiled: Promise<Compiled> | undefined;

/** Compiles the component, once for all gates. */
export function compile(platform: Platform): Promise<Compiled> {
  return (compiled ??= compileCores(platform));
}

async function compileCores(platform: Platform): Promise<Compiled> {
  const cores = [...(await platform.cores())];
  const modules = cores.map(async ([name, bytes]) => [name, await WebAssembly.compile(bytes)] as const);
  return new Map(await Promise.all(modules));
}
