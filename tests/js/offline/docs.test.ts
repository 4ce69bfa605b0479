// Runs each example in the manual. A comment that starts with an arrow is what its line prints.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { agentEnv, mockModel } from "../support/agent.js";
import { ROOT, World } from "../support/world.js";

const sections = readFileSync(join(ROOT, "docs/embedding-js.md"), "utf8").split("\n## ");
const examples = sections.flatMap((section) =>
  Array.from(section.matchAll(/^```js\n(.*?)^```/gms), ([, code = ""]) => ({
    title: section.split("\n", 1).join(),
    code,
  })),
);
assert.ok(examples.length > 0);

for (const { title, code } of examples) {
  test(`the example under "${title}"`, async () => {
    using world = new World();
    using model = await mockModel([{ name: "Bash", input: { command: "git -C . push" } }]);
    world.link("node_modules/toolgate", join(ROOT, "host/js"));
    world.link("node_modules/@anthropic-ai", join(ROOT, "tests/js/node_modules/@anthropic-ai"));
    const options = { cwd: world.project, env: agentEnv(world, model) };
    const { stdout } = await promisify(execFile)(process.execPath, [world.write("example.mjs", code)], options);
    assert.equal(stdout, Array.from(code.matchAll(/\/\/ → (.*\n)/g), ([, printed]) => printed).join(""));
  });
}
