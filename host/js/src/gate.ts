import { compile, type Compiled } from "./compile.js";
import { Errands } from "./errands.js";
import { causeOf, RefusalError } from "./errors.js";
import type { Tally } from "./generated/interfaces/toolgate-engine-services.js";
import type { Root } from "./generated/toolgate.js";
import { Instance } from "./instance.js";
import type { Platform } from "./platform.js";
import { type HeldRules, type Setup, setUp } from "./setup.js";
import type * as T from "./types.js";

/** WebAssembly memory never shrinks, so an instance that served more bytes than this is replaced. */
const LARGE_REQUEST = 256 << 10;

/** Far more rounds of hooks and model calls than a decision has, unless the world changes under it. */
const MOST_ROUNDS = 100;

const NO_BYTES = new Uint8Array();
const encoder = new TextEncoder();

/** A value, or its JSON as text or bytes. */
type Json<Value> = Value | string | Uint8Array;

export interface CheckOptions {
  /** Stops waiting for hooks and the classifier. The call then fails closed. */
  signal?: AbortSignal;
}

function toBytes(input: Json<object>): Uint8Array {
  return input instanceof Uint8Array
    ? input
    : encoder.encode(typeof input === "string" ? input : JSON.stringify(input));
}

/** Judges the tool calls of one project. Make one with `createGate`. */
export class Gate {
  readonly #modules: Compiled;
  readonly #platform: Platform;
  readonly #tallies = new Map<string, Tally>();
  #options: T.GateOptions;
  #held: HeldRules = { session: {}, command: {} };
  #setup: Setup;
  /** Empty after a trap, until the next call. */
  #instance: Instance | undefined;

  private constructor(modules: Compiled, platform: Platform, options: T.GateOptions) {
    this.#modules = modules;
    this.#platform = platform;
    this.#options = { ...options };
    this.#setup = this.#load(options, this.#held);
  }

  /** @internal */
  static async create(platform: Platform, options: T.GateOptions): Promise<Gate> {
    return new Gate(await compile(platform), platform, options);
  }

  /**
   * Judges a call. It never rejects: a failure is an ask that names the cause, or a deny where
   * nobody can be asked. Deciding changes nothing; see {@link record}.
   */
  async check(request: Json<T.ToolRequest>, { signal }: CheckOptions = {}): Promise<T.Decision> {
    const { json, outcome } = await this.#answer(request, signal, {
      judge: ({ gate }, bytes) => gate.decide(bytes),
      failed: ({ gate }, bytes, cause) => gate.failed(bytes, cause),
    }).catch((error: unknown) => {
      const message = `toolgate failed: ${causeOf(error)}.`;
      const decision = { verdict: "ask", code: "failure", message, suggestions: [], rules: [], parts: [] };
      return { json: JSON.stringify(decision), outcome: undefined };
    });
    const decision = JSON.parse(json) as T.Decision;
    if (outcome) decision.outcome = outcome;
    return decision;
  }

  /** Answers a harness's hook event, as `toolgate hook` does. */
  async hook(harness: T.Harness, event: Json<object>, { signal }: CheckOptions = {}): Promise<T.HookAnswer> {
    const { stdout, session, outcome } = await this.#answer(event, signal, {
      judge: (exports, bytes) => exports.harness.hook(harness, bytes),
      failed: (exports, bytes, cause) => exports.harness.hookFailed(harness, bytes, cause),
    });
    return { stdout, session, outcome };
  }

  /**
   * Counts what became of a call, for auto mode's limits on denials. Pass a decision's `outcome`
   * when acting on it, and `"allowed"` when the person allows a call.
   */
  record(session: string | undefined, outcome: T.Outcome | undefined): void {
    if (!outcome) return;
    const id = session ?? "";
    const tally = this.#call(({ gate }) => gate.count(this.#denials(id), outcome));
    if (tally.total > 0) this.#tallies.set(id, tally);
  }

  /** The mode of requests that give none. */
  get mode(): T.Mode {
    return this.status().mode;
  }

  setMode(mode: T.Mode): void {
    this.configure({ mode });
  }

  /** The mode after `mode` in the user's cycle, skipping those that are not available. */
  nextMode(mode: T.Mode = this.mode): T.Mode {
    return this.#call(({ gate }) => gate.nextMode(mode)) as T.Mode;
  }

  /** Adds rules for as long as the gate lives, such as `{ allow: decision.suggestions }`. */
  addSessionRules(rules: T.Rules): void {
    const merged = { ...this.#held.session };
    for (const [kind, added] of Object.entries(rules) as [T.Verdict, string[] | undefined][]) {
      merged[kind] = [...new Set((merged[kind] ?? []).concat(added ?? []))];
    }
    this.setRules("session", merged);
  }

  /** Replaces the session's rules, or those of the running command or skill. They are never saved. */
  setRules(source: keyof HeldRules, rules: T.Rules): void {
    const held = { ...this.#held, [source]: structuredClone(rules) };
    this.#setup = this.#load(this.#options, held);
    this.#held = held;
  }

  /** Changes some options, and keeps session rules and denial counts. If it throws, nothing changed. */
  configure(changes: T.GateOptions): void {
    const options = { ...this.#options, ...changes };
    this.#setup = this.#load(options, this.#held);
    this.#options = options;
  }

  /** Reads the settings files again. Only a gate with `watch: false` needs it. */
  reload(): void {
    this.configure({});
  }

  /** What was loaded, and from where. */
  status(): T.Status {
    return JSON.parse(this.#call(({ gate }) => gate.status())) as T.Status;
  }

  /** Broken, dead, shadowed and dangerous rules. */
  lint(): T.Finding[] {
    return JSON.parse(this.#call(({ tools }) => tools.lint())) as T.Finding[];
  }

  sandboxProfile(): T.SandboxProfile {
    return JSON.parse(this.#call(({ gate }) => gate.sandboxProfile())) as T.SandboxProfile;
  }

  /** Finds the calls in whole lines of a Claude Code transcript, a decision log or a list of requests. */
  readCalls(lines: string | Uint8Array, context = "{}"): T.Calls {
    const found = this.#call(({ tools }) => tools.readCalls(toBytes(lines), context));
    const requests = found.requests.split("\n").filter(Boolean);
    return {
      requests: requests.map((line) => JSON.parse(line) as T.ToolRequest),
      broken: found.broken,
      context: found.context,
    };
  }

  #denials(session: string): Tally {
    return this.#tallies.get(session) ?? { inARow: 0, total: 0 };
  }

  #instantiate(): Instance {
    return new Instance(this.#modules, this.#platform, (session) => this.#denials(session));
  }

  /** Has the engine accept and load a new setup. */
  #load(options: T.GateOptions, held: HeldRules): Setup {
    const load = (given: T.GateOptions) => {
      const setup = setUp(given, held, this.#platform);
      const { project } = JSON.parse(this.#call(({ gate }) => gate.status(), undefined, setup)) as T.Status;
      return { setup, project };
    };
    const { setup, project } = load(options);
    // Left open, the project would follow each hook event, and so the agent's `cd`.
    return options.project ? setup : load({ ...this.#platform.withDefaults(options), project }).setup;
  }

  /** Calls the component, on current settings. */
  #call<Result>(call: (exports: Root) => Result, errands?: Errands, setup = this.#setup): Result {
    const instance = (this.#instance ??= this.#instantiate());
    try {
      instance.refresh(setup);
      instance.errands = errands;
      return call(instance.exports);
    } catch (error) {
      // The bindings throw the engine's own errors as strings. Anything else stopped it midway.
      if (typeof error === "string") throw new RefusalError(error);
      this.#instance = undefined;
      throw error;
    } finally {
      instance.errands = undefined;
    }
  }

  /** Calls `judge` until nothing is pending. If that fails, `failed` words the answer on a new instance. */
  async #answer<Result>(
    input: Json<object>,
    signal: AbortSignal | undefined,
    calls: {
      judge(exports: Root, bytes: Uint8Array): Result;
      failed(exports: Root, bytes: Uint8Array, cause: string): Result;
    },
  ): Promise<Result> {
    let bytes: Uint8Array = NO_BYTES;
    try {
      bytes = toBytes(input);
      const errands = new Errands(this.#setup, signal);
      for (let round = 0; round < MOST_ROUNDS; round++) {
        if (signal?.aborted) throw new Error("the check was cancelled");
        const result = this.#call((exports) => calls.judge(exports, bytes), errands);
        if (!errands.pending) return result;
        await errands.run();
      }
      throw new Error("the call kept changing while it was judged");
    } catch (error) {
      if (error instanceof RefusalError) throw error;
      const word = (about: Uint8Array) => {
        const instance = this.#instantiate();
        instance.configure(this.#setup);
        return calls.failed(instance.exports, about, causeOf(error));
      };
      try {
        return word(bytes);
      } catch {
        // The input may itself be more than an instance can take.
        return word(NO_BYTES);
      }
    } finally {
      if (bytes.length > LARGE_REQUEST) this.#instance = undefined;
    }
  }
}
