// Takes the place of the library's `browser/cores.ts`, and gives it what the loader has unpacked.

declare global {
  interface Window {
    toolgateCores: Map<string, ArrayBuffer>;
  }
}

export const cores = () => window.toolgateCores;
