import { after } from "node:test";
import { type Browser, chromium } from "playwright-core";

/** The system's Chromium, for the rest of the test file. */
export async function launch(): Promise<Browser> {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium" });
  after(() => browser.close());
  return browser;
}
