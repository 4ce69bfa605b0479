// The OpenCode plugin. OpenCode takes every export for a plugin, so there is only one.

import { createGate, type Decision, type Gate, type GateOptions } from "./node/index.js";
import { RecentCalls } from "./recent.js";

/** The part of OpenCode's `PluginInput` that is used. */
interface OpenCode {
  directory: string;
  client: {
    postSessionIdPermissionsPermissionId(reply: {
      path: { id: string; permissionID: string };
      body: { response: "once" };
    }): Promise<unknown>;
  };
}

interface Prompt {
  id: string;
  sessionID: string;
  permission: string;
  tool?: { callID: string };
}

interface Hooks {
  "tool.execute.before": (
    call: { tool: string; sessionID: string; callID: string },
    input: { args: unknown },
  ) => Promise<void>;
  event: (input: { event: { type: string; properties?: unknown } }) => Promise<void>;
}

/** Stops the calls that toolgate denies, and answers OpenCode's prompts for those that it allows. */
function server({ directory, client }: OpenCode, options: GateOptions = {}): Promise<Hooks> {
  const allowed = new RecentCalls<boolean>();
  let gate: Gate | undefined;

  return Promise.resolve({
    async "tool.execute.before"({ tool, sessionID, callID }, { args }) {
      // Here and not at start: OpenCode carries on without a plugin that fails to load.
      gate ??= await createGate({ cwd: directory, ...options });
      const { stdout, session, outcome } = await gate.hook("opencode", { tool, sessionID, args, cwd: directory });
      gate.record(session, outcome);
      const { verdict, message } = JSON.parse(stdout) as Pick<Decision, "verdict" | "message">;
      allowed.set(`${sessionID} ${callID}`, verdict === "allow");
      if (verdict === "deny") throw new Error(message);
    },

    async event({ event }) {
      if (event.type !== "permission.asked") return;
      const { id, sessionID, permission, tool } = event.properties as Prompt;
      // That prompt is about an agent going round in circles, which no rule speaks to.
      if (permission === "doom_loop" || !tool || !allowed.get(`${sessionID} ${tool.callID}`)) return;
      await client.postSessionIdPermissionsPermissionId({
        path: { id: sessionID, permissionID: id },
        body: { response: "once" },
      });
    },
  });
}

export default { id: "toolgate", server };
