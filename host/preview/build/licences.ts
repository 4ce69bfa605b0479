// The notices that must go with each copy of the page.

import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";

/** A package's licence file. One that has none must at least name its licence and its author. */
async function noticeOf(folder: string): Promise<string> {
  const read = (name: string) => readFile(join(folder, name), "utf8");
  const file = (await readdir(folder)).find((name) => /^licen[cs]e/i.test(name));
  if (file) return (await read(file)).trim();
  const { license, author } = JSON.parse(await read("package.json")) as Record<string, unknown>;
  if (typeof license !== "string" || typeof author !== "string") throw new Error(`${folder} has no licence notice`);
  return `By ${author}, under the ${license} licence.`;
}

/** Those of toolgate, of the crates in its component, and of the packages that `inputs` come from. */
export async function licences(inputs: string[]): Promise<string> {
  const packagesByNotice = new Map<string, Set<string>>();
  for (const input of inputs.toSorted()) {
    const [folder, name] = /^.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input) ?? [];
    if (!folder || !name) continue;
    const notice = await noticeOf(folder);
    packagesByNotice.set(notice, (packagesByNotice.get(notice) ?? new Set<string>()).add(name));
  }
  return [
    `toolgate (MIT OR Apache-2.0)\n\n${await readFile("../../LICENSE-MIT", "utf8")}`,
    await readFile("../../NOTICE", "utf8"),
    ...[...packagesByNotice].map(([notice, names]) => `${[...names].join(", ")}\n\n${notice}\n`),
  ].join("\n----\n\n");
}
