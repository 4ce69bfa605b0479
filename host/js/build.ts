// Turns the committed component into JavaScript. `tsc` then compiles the host around it.

import { transpileBytes, writeFiles } from "@bytecodealliance/jco-transpile";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { gzipSync } from "node:zlib";
import { packXz } from "./xz.js";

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
await writeFiles(files);

const isCore = (path: string) => path.endsWith(".wasm");
const cores = Object.entries(files).filter(([path]) => isCore(path));

// The core modules travel as text in a JavaScript module, which every bundler can follow unaided.
// Node unpacks gzip fastest, and xz is the smaller download for a browser.
const packers = { gzip: (bytes: Uint8Array) => gzipSync(bytes).toString("base64"), xz: packXz };
for (const [format, pack] of Object.entries(packers)) {
  const packed: Record<string, string> = {};
  for (const [path, bytes] of cores) packed[basename(path)] = await pack(bytes);
  await writeFile(`${GENERATED}/cores-${format}.js`, `export default ${JSON.stringify(packed)};\n`);
  await writeFile(
    `${GENERATED}/cores-${format}.d.ts`,
    "declare const cores: Record<string, string>;\nexport default cores;\n",
  );
}
await cp(GENERATED, "dist/generated", { recursive: true, filter: (path) => !isCore(path) });

for (const name of ["LICENSE-APACHE", "LICENSE-MIT", "NOTICE"]) await cp(`../../${name}`, name);
