import { render } from "preact";
import { createGate } from "toolgate";
import { App } from "./app.js";
import { OPENING } from "./example.js";
import { root, showFailure } from "./root.js";

// A file dropped beside a panel would replace the page, and with it all that was typed.
for (const type of ["dragover", "drop"] as const) {
  addEventListener(type, (event) => {
    if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
  });
}

createGate()
  .then((gate) => render(<App gate={gate} opening={OPENING} />, root))
  .catch(showFailure);
