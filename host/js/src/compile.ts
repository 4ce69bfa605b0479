import type { Platform } from "./platform.js";

/** The component's core modules, by file name. */
export type Compiled = Map<string, WebAssembly.Module>;

let compiled: Promise<Compiled> | undefined;

/** Compiles the component, once for all gates. */
export function compile(platform: Platform): Promise<Compiled> {
  return (compiled ??= compileCores(platform));
}

async function compileCores(platform: Platform): Promise<Compiled> {
  const modules: Compiled = new Map();
  for (const [name, bytes] of await platform.cores()) modules.set(name, await WebAssembly.compile(bytes));
  return modules;
}
