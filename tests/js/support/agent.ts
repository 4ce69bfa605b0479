// What a real agent needs in a test: a model that makes scripted calls, and no other network.

import assert from "node:assert/strict";
import { networkInterfaces } from "node:os";
import { serve, type Server } from "./server.js";
import type { World } from "./world.js";

export interface MockModel extends Server {
  /** What the agent reported of each call, in order. */
  results: string[];
}

interface Conversation {
  tools?: unknown[];
  messages?: { content: string | { type: string; content?: unknown }[] }[];
}

/** Speaks the Messages API, and makes one of `calls` in each turn. */
export async function mockModel(calls: { name: string; input: object }[]): Promise<MockModel> {
  const reachable = Object.values(networkInterfaces()).flatMap((addresses) => addresses ?? []);
  assert.ok(
    reachable.every(({ internal }) => internal),
    "Run this through tests/js.sh, which takes the network away.",
  );

  const results: string[] = [];
  const server = await serve((_, body, response) => {
    const { tools = [], messages = [] } = JSON.parse(body || "{}") as Conversation;
    const blocks = messages.flatMap(({ content }) => (typeof content === "string" ? [] : content));
    const done = blocks.filter(({ type }) => type === "tool_result").map(({ content }) => JSON.stringify(content));
    Object.assign(results, done);

    // A request without tools is a side job, such as a title.
    const call = tools.length > 0 ? calls[done.length] : undefined;
    const usage = { input_tokens: 1, output_tokens: 1 };
    const events = {
      message_start: {
        message: { id: `msg_${done.length}`, type: "message", role: "assistant", model: "mock", content: [], usage },
      },
      content_block_start: {
        index: 0,
        content_block: call
          ? { type: "tool_use", id: `toolu_${done.length}`, name: call.name, input: {} }
          : { type: "text", text: "" },
      },
      content_block_delta: {
        index: 0,
        delta: call
          ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
          : { type: "text_delta", text: "Done." },
      },
      content_block_stop: { index: 0 },
      message_delta: { delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
      message_stop: {},
    };
    const stream = Object.entries(events).map(
      ([type, data]) => `event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`,
    );
    response.writeHead(200, { "content-type": "text/event-stream" }).end(stream.join(""));
  });
  return Object.assign(server, { results });
}

/** All the environment that an agent gets. */
export function agentEnv(world: World, model: Server): Record<string, string> {
  return {
    PATH: process.env.PATH ?? "",
    HOME: world.home,
    SHELL: "/bin/bash",
    ANTHROPIC_API_KEY: "mock",
    ANTHROPIC_BASE_URL: model.url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
}
