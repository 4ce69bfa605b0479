// Turns the committed component into JavaScript. `tsc` then compiles the host around it.

import { transpileBytes, writeFiles } from "@bytecodealliance/jco-transpile";
import lzma from "lzma-native";
import { cp, readFile, rm, writeFile } from "node:fs/promises";
import { basename } from "node:path";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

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

const isCore = ([path]: [string, Uint8Array]) => path.endsWith(".wasm");
await writeFiles(Object.fromEntries(Object.entries(files).filter((file) => !isCore(file))));

// The core modules travel as text in a JavaScript module, which every bundler can follow unaided.
// Node unpacks gzip fastest, and xz is the smaller download for a browser.
const packers = {
  gzip: (bytes: Buffer) => promisify(gzip)(bytes),
  xz: (bytes: Buffer) => buffer(lzma.createCompressor().end(bytes)),
};
for (const [format, pack] of Object.entries(packers)) {
  const packed: Record<string, string> = {};
  for (const [path, bytes] of Object.entries(files).filter(isCore)) {
    packed[basename(path)] = (await pack(Buffer.from(bytes))).toString("base64");
  }
  await writeFile(`${GENERATED}/cores-${format}.js`, `export default ${JSON.stringify(packed)};\n`);
  await writeFile(
    `${GENERATED}/cores-${format}.d.ts`,
    "declare const cores: Record<string, string>;\nexport default cores;\n",
  );
}
await cp(GENERATED, "dist/generated", { recursive: true });
