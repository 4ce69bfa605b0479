// The library as a bundler gives it to a browser.

import { build } from "esbuild";
import assert from "node:assert/strict";
import { test } from "node:test";
import type * as library from "toolgate";
import { launch } from "../support/browser.js";
import { CASE_FILES, faults, virtualCase } from "../support/cases.js";
import { bash, brief, ROOT } from "../support/world.js";

declare const toolgate: typeof library;

const page = await (await launch()).newPage();
const stdin = { contents: `export * from "toolgate";`, resolveDir: ROOT };
const { outputFiles } = await build({ stdin, bundle: true, write: false, globalName: "toolgate" });
await page.addScriptTag({ content: outputFiles[0]?.text });

for (const { name, lines } of CASE_FILES) {
  test(`${name} in Chromium`, async () => {
    const wrong: string[] = [];
    for (const each of lines.map(virtualCase)) {
      const decision = await page.evaluate(
        async ({ options, request }) => (await toolgate.createGate(options)).check(request),
        each,
      );
      wrong.push(...faults(each, decision));
    }
    assert.deepEqual(wrong, []);
  });
}

test("a gate needs no options", async () => {
  assert.equal(
    brief(await page.evaluate(async (call) => (await toolgate.createGate()).check(call), bash("ls"))),
    "allow covered",
  );
});

test("the deepest nesting that the engine takes fits a browser's stack", async () => {
  const nested = (depth: number) => bash(`${"echo $(".repeat(depth)}ls${")".repeat(depth)}`);
  const codes = await page.evaluate(
    async (calls) => {
      const gate = await toolgate.createGate();
      return Promise.all(calls.map(async (call) => (await gate.check(call)).code));
    },
    [...Array.from({ length: 21 }, (_, step) => nested(step * 10)), nested(5000)],
  );
  assert.deepEqual([...new Set(codes)], ["covered", "limit"]);
});
