// The built page, as a person handles it.

import assert from "node:assert/strict";
import { join } from "node:path";
import type { TestContext } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { isDeepStrictEqual } from "node:util";
import type { Browser, BrowserContextOptions, Page } from "playwright-core";
import { ROOT } from "./world.js";

export const PREVIEW = pathToFileURL(join(ROOT, "host/preview/dist/index.html")).href;
export const CALL = "The call to judge";

/** Opens the page. The test fails if it logs an error, opens a dialog or requests anything. */
export async function open(
  browser: Browser,
  t: TestContext,
  { url = PREVIEW, ...options }: BrowserContextOptions & { url?: string } = {},
): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1360, height: 900 }, ...options });
  const page = await context.newPage();
  const surprises: string[] = [];
  page.on("pageerror", (error) => surprises.push(error.message));
  page.on("dialog", (dialog) => surprises.push(dialog.message()));
  page.on("console", (message) => message.type() === "error" && surprises.push(message.text()));
  page.on("request", (request) => request.url().startsWith(PREVIEW) || surprises.push(request.url()));
  t.after(async () => {
    await context.close();
    assert.deepEqual(surprises, []);
  });
  await page.goto(url);
  await page.locator(".verdict, #results").waitFor();
  return page;
}

/** Waits until the elements that match have these texts. */
export async function shows(page: Page, selector: string, ...texts: string[]): Promise<void> {
  const found = async () => (await page.locator(selector).allTextContents()).map((text) => text.trim());
  for (let tries = 0; tries < 400 && !isDeepStrictEqual(await found(), texts); tries++) await sleep(50);
  assert.deepEqual(await found(), texts);
}

export function verdictIs(page: Page, verdict: string, code: string): Promise<void> {
  return shows(page, ".headline > *", verdict, code);
}

/** Replaces an editor's text. */
export async function enter(page: Page, editor: string, text: string): Promise<void> {
  await page.getByRole("textbox", { name: editor }).press("ControlOrMeta+a");
  await page.keyboard.insertText(text);
}

export function choose(page: Page, name: string, value: string): Promise<void> {
  return page.locator(`input[name=${name}][value=${value}]`).check();
}

export async function drop(page: Page, selector: string, content: Buffer): Promise<void> {
  const dataTransfer = await page.evaluateHandle(
    (bytes) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], "dropped.json"));
      return transfer;
    },
    [...content],
  );
  await page.dispatchEvent(selector, "drop", { dataTransfer });
}
