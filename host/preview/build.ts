// Builds the page as one file, dist/index.html, which needs no server. With --open, shows it.

import { build } from "esbuild";
import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import open from "open";

async function bundle(entry: string): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    minify: true,
    write: false,
    format: "esm",
    target: ["chrome111", "firefox121", "safari16.5"],
  });
  return outputFiles.map((file) => file.text).join("");
}

const script = await bundle("src/main.tsx");
const slots: Record<string, string> = {
  "{{script-hash}}": createHash("sha256").update(script).digest("base64"),
  "{{style}}": await bundle("src/styles/index.css"),
  "{{script}}": script,
};
const template = await readFile("src/index.html", "utf8");
const page = template.replace(/\{\{[a-z-]+\}\}/g, (slot) => slots[slot] ?? slot);

const file = resolve("dist/index.html");
await mkdir("dist", { recursive: true });
await writeFile(file, page);
console.log(`${file}: ${Math.round(gzipSync(page).length / 1000)} KB gzipped`);
if (process.argv.includes("--open")) await open(file);
