// The adapters under the real Claude Agent SDK, which starts the real client.

import { type Options, query } from "@anthropic-ai/claude-agent-sdk";
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { type Approval, canUseTool, preToolUse } from "toolgate/claude";
import { agentEnv, mockModel } from "../support/agent.js";
import { World } from "../support/world.js";

/** Has the agent try each command, and gives what it was told of each. */
async function run(world: World, commands: string[], options: Options): Promise<string[]> {
  using model = await mockModel(commands.map((command) => ({ name: "Bash", input: { command } })));
  const env = agentEnv(world, model);
  const messages = query({
    prompt: "Go on.",
    options: { cwd: world.project, env, permissionMode: "default", ...options },
  });
  for await (const message of messages) if (message.type === "result") assert.equal(message.subtype, "success");
  assert.equal(model.results.length, commands.length);
  return model.results;
}

const made = (world: World, ...names: string[]) => names.filter((name) => existsSync(`${world.project}/${name}`));

test("preToolUse allows what is covered, denies what the client lets by, and else says nothing", async () => {
  using world = new World();
  world.write(".env", "SECRET=1");
  const gate = await world.gate({
    settings: { permissions: { allow: ["Bash(touch:*)"], deny: ["Bash(git tag:*)", "Read(./.env)"] } },
  });
  const prompts: unknown[] = [];
  const results = await run(world, ["for f in a b; do touch $f; done", "git -C . tag v1", "cat .env", "mkdir c"], {
    allowedTools: ["Bash(git:*)"],
    hooks: { PreToolUse: [{ hooks: [preToolUse(gate)] }] },
    canUseTool(_, input) {
      prompts.push(input.command);
      return Promise.resolve({ behavior: "deny", message: "No." });
    },
  });
  assert.deepEqual(made(world, "a", "b", "c"), ["a", "b"]);
  assert.match(results[1] ?? "", /Bash\(git tag:\*\)/);
  assert.match(results[2] ?? "", /Read\(\.\/\.env\)/);
  assert.deepEqual(prompts, ["mkdir c"]);
});

test("canUseTool answers the client's prompts, and asks the person about the rest", async () => {
  using world = new World();
  const gate = await world.gate({ settings: { permissions: { allow: ["Bash(touch:*)"], deny: ["Edit(./locked)"] } } });
  const approvals: Approval[] = ["no", "once", "always"];
  const asked: unknown[] = [];
  const commands = [
    "touch covered",
    "touch locked",
    "mkdir no",
    "mkdir once",
    "git init -q always",
    "git init -q always",
  ];
  const results = await run(world, commands, {
    canUseTool: canUseTool(gate, {
      ask(_, { tool_input }) {
        asked.push(tool_input);
        return approvals.shift() ?? "no";
      },
    }),
  });
  assert.deepEqual(made(world, "covered", "locked", "no", "once", "always"), ["covered", "once", "always"]);
  assert.match(results[1] ?? "", /Edit\(\.\/locked\)/);
  assert.deepEqual(
    asked,
    commands.slice(2, 5).map((command) => ({ command })),
  );
});

test("together, they judge a call in the folder that the shell has moved to", async () => {
  using world = new World();
  const folder = world.write("src/");
  const gate = await world.gate();
  const folders: unknown[] = [];
  const results = await run(world, ["cd src", "touch a", "ls"], {
    hooks: { PreToolUse: [{ hooks: [preToolUse(gate)] }] },
    canUseTool: canUseTool(gate, {
      ask(_, { cwd }) {
        folders.push(cwd);
        throw new Error("the prompt broke");
      },
    }),
  });
  assert.deepEqual(folders, [folder]);
  assert.match(results[1] ?? "", /the prompt broke/);
  assert.deepEqual(made(world, "src/a"), []);
});
