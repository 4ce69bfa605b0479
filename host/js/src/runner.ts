import type { Compiled } from "./compile.js";
import { Errands } from "./errands.js";
import { causeOf, RefusalError } from "./errors.js";
import type { Root } from "./generated/toolgate.js";
import { type Denials, Instance } from "./instance.js";
import type { Platform } from "./platform.js";
import type { Setup } from "./setup.js";

/** WebAssembly memory never shrinks, so an instance that served more bytes than this is replaced. */
const LARGE_REQUEST = 256 << 10;

/** Far more rounds of hooks and model calls than a decision has, unless the world changes under it. */
const MOST_ROUNDS = 100;

const NO_BYTES = new Uint8Array();
const encoder = new TextEncoder();

/** A value, or its JSON as text or bytes. */
export type Json<Value> = Value | string | Uint8Array;

export function toBytes(input: Json<object>): Uint8Array {
  if (input instanceof Uint8Array) return input;
  return encoder.encode(typeof input === "string" ? input : JSON.stringify(input));
}

/** An export that judges some input, and the one that words the answer when that fails. */
interface Judging<Result> {
  judge(exports: Root, bytes: Uint8Array): Result;
  failed(exports: Root, bytes: Uint8Array, cause: string): Result;
}

/** Keeps an instance of the component going for a gate, and replaces it when it fails. */
export class Runner {
  readonly #instantiate: () => Instance;
  /** Empty after a trap, until the next call. */
  #instance: Instance | undefined;

  constructor(modules: Compiled, platform: Platform, denials: Denials) {
    this.#instantiate = () => new Instance(modules, platform, denials);
  }

  /** Calls the component, on current settings. */
  call<Result>(setup: Setup, call: (exports: Root) => Result, errands?: Errands): Result {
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

  /** Judges until nothing is pending. Each round takes the latest `setup`, so a rule that came meanwhile holds. */
  async answer<Result>(
    setup: () => Setup,
    input: Json<object>,
    signal: AbortSignal | undefined,
    judging: Judging<Result>,
  ): Promise<Result> {
    let bytes: Uint8Array = NO_BYTES;
    try {
      bytes = toBytes(input);
      const errands = new Errands(setup(), signal);
      for (let round = 0; round < MOST_ROUNDS; round++) {
        if (signal?.aborted) throw new Error("the check was cancelled");
        const result = this.call(setup(), (exports) => judging.judge(exports, bytes), errands);
        if (!errands.pending) return result;
        await errands.run();
      }
      throw new Error("the call kept changing while it was judged");
    } catch (error) {
      if (error instanceof RefusalError) throw error;
      try {
        return judging.failed(this.#unused(setup()), bytes, causeOf(error));
      } catch {
        // The input may itself be more than an instance can take.
        return judging.failed(this.#unused(setup()), NO_BYTES, causeOf(error));
      }
    } finally {
      if (bytes.length > LARGE_REQUEST) this.#instance = undefined;
    }
  }

  /** A new instance that has read no settings, since reading them may be what failed. */
  #unused(setup: Setup): Root {
    const instance = this.#instantiate();
    instance.configure(setup);
    return instance.exports;
  }
}
