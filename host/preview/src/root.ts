import { messageOf } from "./text.js";

/** The element that the app fills. */
export const root = document.getElementById("app") ?? document.body;

export function showFailure(error: unknown): void {
  root.textContent = `toolgate could not start in this browser: ${messageOf(error)}`;
}
