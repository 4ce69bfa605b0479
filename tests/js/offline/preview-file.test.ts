// The built page as a file: its size, its notices, its policy and the engine inside it.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import * as library from "toolgate";
import { bundle } from "../../../host/preview/build/bundle.js";
import { launch } from "../support/browser.js";
import { CASE_FILES, virtualCase } from "../support/cases.js";
import { open, PREVIEW } from "../support/preview.js";
import { ROOT } from "../support/world.js";

declare const onPageEngine: typeof library;

const browser = await launch();

test("it is under 700 KB gzipped", () => {
  const { length } = gzipSync(readFileSync(new URL(PREVIEW)));
  assert.ok(length < 700_000, `it has ${length} bytes`);
});

test("it shows the licences of the code in it", async (t) => {
  const page = await open(browser, t);
  await page.getByText("Licences", { exact: true }).click();
  const notices = await page.locator("footer pre").innerText();
  for (const name of ["toolgate", "serde_json", "@codemirror/view", "preact", "valibot", "xz-decompress"]) {
    assert.ok(notices.includes(name), name);
  }
  assert.match(notices, /Marijn Haverbeke <[^>]+>[^]*Permission is hereby granted/);
});

test("no script runs but the two that were built", async () => {
  const page = await browser.newPage();
  await page.goto(PREVIEW);
  await page.locator(".verdict").waitFor();
  const title = await page.evaluate(() => {
    document.body.append(Object.assign(document.createElement("script"), { text: `document.title = "ran"` }));
    return document.title;
  });
  assert.equal(title, "toolgate rule preview");
});

test("its trimmed engine gives the whole component's decisions and findings, in every field", async (t) => {
  const page = await open(browser, t, { bypassCSP: true });
  const stdin = { contents: `export * from "toolgate";`, resolveDir: ROOT };
  const { text, inputs } = await bundle({ stdin, format: "iife", globalName: "onPageEngine" });
  assert.ok(!inputs.some((input) => input.includes("cores-xz")), "the library brought its own engine");
  await page.addScriptTag({ content: text });

  for (const { lines } of CASE_FILES) {
    for (const each of lines.map(virtualCase)) {
      const whole = await library.createGate(each.options);
      const trimmed = await page.evaluate(async ({ options, request }) => {
        const gate = await onPageEngine.createGate(options);
        return [await gate.check(request), gate.lint()];
      }, each);
      assert.deepEqual(trimmed, [await whole.check(each.request), whole.lint()], each.id);
    }
  }
});
