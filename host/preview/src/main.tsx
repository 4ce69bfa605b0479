import { render } from "preact";
import { createGate } from "toolgate";
import { App } from "./app.js";
import { OPENING } from "./example.js";
import { messageOf } from "./text.js";

const root = document.getElementById("app") ?? document.body;

// A file dropped beside a panel would replace the page, and with it all that was typed.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}

try {
  render(<App gate={await createGate()} opening={OPENING} />, root);
} catch (error) {
  root.textContent = `toolgate could not start in this browser: ${messageOf(error)}`;
}
