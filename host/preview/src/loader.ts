// The page's only plain script. The app and the engine lie beside it, packed with xz.

import { unpackXz } from "../../js/src/browser/xz.js";
import { root, showFailure } from "./root.js";

try {
  const app = document.createElement("script");
  window.toolgateCores = new Map();
  for (const { id, text } of document.querySelectorAll<HTMLScriptElement>("script[type='application/x-xz']")) {
    const bytes = await unpackXz(text);
    if (id.endsWith(".wasm")) window.toolgateCores.set(id, bytes);
    else app.text = new TextDecoder().decode(bytes);
  }
  // The content security policy lets it run only if it has the hash of what was built.
  root.after(app);
} catch (error) {
  showFailure(error);
}
