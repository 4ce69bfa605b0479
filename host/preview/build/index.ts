// Builds the page as one file, dist/index.html, which needs no server. With --open, shows it.

import { createHash } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import { gzipSync } from "node:zlib";
import open from "open";
import { packXz } from "../../js/xz.js";
import { bundle } from "./bundle.js";
import { engineFiles } from "./engine.js";
import { licences } from "./licences.js";

const loader = await bundle({ entryPoints: ["src/loader.ts"], format: "esm" });
const app = await bundle({ entryPoints: ["src/main.tsx"], format: "iife" });
const style = await bundle({ entryPoints: ["src/styles/index.css"] });

const files = (await engineFiles()).set("app.js", Buffer.from(app.text));
const blocks = [...files].map(
  async ([name, bytes]) => `<script type="application/x-xz" id="${name}">${await packXz(bytes)}</script>`,
);

const hashOf = (script: string) => `'sha256-${createHash("sha256").update(script).digest("base64")}'`;
const escaped = (text: string) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const slots: Record<string, string> = {
  "{{script-hashes}}": `${hashOf(loader.text)} ${hashOf(app.text)}`,
  "{{style}}": style.text,
  "{{licences}}": escaped(await licences([...loader.inputs, ...app.inputs])),
  "{{files}}": (await Promise.all(blocks)).join("\n"),
  "{{loader}}": loader.text,
};
const template = await readFile("src/index.html", "utf8");
const page = template.replace(/\{\{[a-z-]+\}\}/g, (slot) => slots[slot] ?? slot);

const file = resolve("dist/index.html");
await mkdir("dist", { recursive: true });
await writeFile(file, page);
console.log(`${file}: ${Math.round(gzipSync(page).length / 1000)} KB gzipped`);
if (process.argv.includes("--open")) await open(file);
