// Turns the committed component into JavaScript. `tsc` then compiles the host around it.

import { transpileBytes, writeFiles } from "@bytecodealliance/jco-transpile";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";

const GENERATED = "src/generated";

for (const folder of [GENERATED, "dist"]) await rm(folder, { recursive: true, force: true });

const { files } = await transpileBytes(await readFile("../../guest/toolgate.wasm"), {
  name: "toolgate",
  outDir: GENERATED,
  // A gate makes a new instance after a trap, in the middle of a call.
  instantiation: "sync",
  base64Cutoff: 0,
  emitTypescriptDeclarations: true,
  noComponentErrorWrapping: true,
  nodejsCompat: false,
  perfSyncFastPath: true,
  variantsInlineCases: true,
  wasiShim: false,
});

// The core modules travel as text in a JavaScript module, which every bundler can follow unaided.
const cores: Record<string, string> = {};
const bindings: typeof files = {};
for (const [path, bytes] of Object.entries(files)) {
  if (path.endsWith(".wasm"))
    cores[path.slice(GENERATED.length + 1)] = gzipSync(bytes, { level: 9 }).toString("base64");
  else bindings[path] = bytes;
}
await writeFiles(bindings);
await writeFile(`${GENERATED}/cores.js`, `export default ${JSON.stringify(cores)};\n`);
await writeFile(`${GENERATED}/cores.d.ts`, "declare const cores: Record<string, string>;\nexport default cores;\n");
await cp(GENERATED, "dist/generated", { recursive: true });
