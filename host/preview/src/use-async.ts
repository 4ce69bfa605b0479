import { useEffect, useState } from "preact/hooks";
import { messageOf } from "./text.js";

export interface Settled<T> {
  value?: T;
  error?: string;
}

/** The result of the latest `work` that finished. `work` runs again, and the last is aborted, when `inputs` change. */
export function useAsync<T>(work: (signal: AbortSignal) => Promise<T>, inputs: unknown[]): Settled<T> {
  const [settled, setSettled] = useState<Settled<T>>({});
  useEffect(() => {
    const controller = new AbortController();
    const settle = (result: Settled<T>) => {
      if (!controller.signal.aborted) setSettled(result);
    };
    work(controller.signal).then(
      (value) => settle({ value }),
      (error: unknown) => settle({ error: messageOf(error) }),
    );
    return () => controller.abort();
  }, inputs);
  return settled;
}
