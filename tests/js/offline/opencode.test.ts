// The plugin under the real OpenCode, driven through its server so that a prompt can wait.

import type { PluginModule } from "@opencode-ai/plugin";
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import plugin from "toolgate/opencode";
import { agentEnv, type MockModel, mockModel } from "../support/agent.js";
import { ROOT, World } from "../support/world.js";

const OPENCODE = join(ROOT, `tests/js/node_modules/opencode-${process.platform}-${process.arch}/bin/opencode`);
const { server } = plugin satisfies PluginModule;

async function startOpenCode(world: World, model: MockModel) {
  world.link("node_modules/toolgate", join(ROOT, "host/js"));
  world.write(".opencode/plugins/toolgate.js", `export { default } from "toolgate/opencode";`);
  world.write("opencode.json", {
    model: "anthropic/mock",
    provider: { anthropic: { models: { mock: {} }, options: { baseURL: `${model.url}/v1` } } },
    permission: { bash: "ask", edit: "ask" },
  });
  // It would otherwise wait for a list of models and for packages.
  const env = { ...agentEnv(world, model), OPENCODE_DISABLE_MODELS_FETCH: "1", npm_config_offline: "true" };
  const child = spawn(OPENCODE, ["serve", "--hostname=127.0.0.1"], {
    cwd: world.project,
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let url: string | undefined;
  for await (const line of createInterface(child.stdout)) if ((url = /http:\S+/.exec(line)?.[0])) break;
  return {
    async call(path: string, body?: object): Promise<unknown> {
      const post = body && {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify(body),
      };
      const response = await fetch(new URL(path, url), post);
      assert.ok(response.ok, `${path}: ${response.status}`);
      return response.status === 204 ? undefined : response.json();
    },
    async [Symbol.asyncDispose]() {
      if (child.kill("SIGKILL")) await once(child, "exit");
    },
  };
}

test(
  "it stops denied calls, answers the prompts for covered ones, and leaves the rest",
  { timeout: 180_000 },
  async (t) => {
    using world = new World();
    world.write("secret.txt");
    const permissions = {
      allow: ["Bash(touch:*)", "Edit(./notes.md)"],
      ask: ["Bash(ln:*)"],
      deny: ["Bash(mkdir:*)", "Read(./secret.txt)"],
    };
    world.write(".claude/settings.json", { permissions });
    const shell = (command: string) => ({ name: "bash", input: { command, description: "A test" } });
    using model = await mockModel([
      shell("touch covered"),
      { name: "write", input: { filePath: `${world.project}/notes.md`, content: "x" } },
      shell("bash -c 'mkdir denied'"),
      { name: "read", input: { filePath: `${world.project}/secret.txt` } },
      shell("ln -s covered asked"),
      shell("cp covered unmatched"),
    ]);
    await using opencode = await startOpenCode(world, model);

    const { id } = (await opencode.call("/session", {})) as { id: string };
    await opencode.call(`/session/${id}/prompt_async`, { parts: [{ type: "text", text: "Go on." }] });
    const isWaiting = async () => JSON.stringify(await opencode.call("/permission")).includes("cp covered");
    while (!(await isWaiting())) await sleep(200, undefined, t);
    await sleep(500);
    assert.ok(await isWaiting(), "the last prompt is the person's");

    const made = ["covered", "notes.md", "denied", "asked", "unmatched"].filter((name) =>
      existsSync(`${world.project}/${name}`),
    );
    assert.deepEqual(made, ["covered", "notes.md"]);
    assert.match(model.results.slice(2).join("\n"), /Bash\(mkdir:\*\).*\n.*Read\(\.\/secret\.txt\).*\n.*Bash\(ln:\*\)/);
  },
);

test("a gate that cannot be made stops every call", async () => {
  const client = { postSessionIdPermissionsPermissionId: () => assert.fail("no prompt is answered") };
  const hooks = await server({ directory: "/srv/app", client }, { mode: "yolo" as never });
  await assert.rejects(
    hooks["tool.execute.before"]({ tool: "bash", sessionID: "s", callID: "c" }, { args: { command: "ls" } }),
    /yolo/,
  );
});
