// Judges many calls twice: as things were, and as they are now.

import { useMemo, useRef } from "preact/hooks";
import { createGate, type Mode, type ToolRequest } from "toolgate";
import { type Brief, judgeAll } from "./batch.js";
import type { State, World } from "./state.js";
import { useAsync } from "./use-async.js";
import { inputsOf, toOptions } from "./world.js";

/** What flips are counted from. */
export type Baseline = Pick<State, "settings" | "trusted" | "mode">;

export const baselineOf = ({ settings, trusted, mode }: State): Baseline => ({ settings, trusted, mode });

export interface Row {
  request: ToolRequest;
  before: Brief;
  now: Brief;
}

export const isFlipped = ({ before, now }: Row) => before.verdict !== now.verdict;

/** The latest verdicts that are complete, and whether they are for these very arguments. */
function useBriefs(requests: ToolRequest[], world: World, mode: Mode) {
  const inputs = [requests, mode, ...inputsOf(world)];
  const { value } = useAsync(async (signal) => {
    const gate = await createGate(toOptions(world));
    return { inputs, requests, briefs: await judgeAll(gate, requests, mode, signal) };
  }, inputs);
  return [value, value?.inputs.every((input, index) => input === inputs[index])] as const;
}

/** A row for each call, with the flipped ones first. */
export function useComparison(requests: ToolRequest[], state: State, baseline: Baseline) {
  const [now, isNowCurrent] = useBriefs(requests, state, state.mode);
  const [before, isBeforeCurrent] = useBriefs(requests, { ...state, ...baseline }, baseline.mode);

  const last = useRef<Row[]>([]);
  last.current = useMemo(() => {
    // Until both sides have judged the same calls, the last rows stay.
    if (!now || now.requests !== before?.requests) return last.current;
    return now.requests
      .map((request, index) => ({ request, now: now.briefs[index], before: before.briefs[index] }) as Row)
      .sort((a, b) => Number(isFlipped(b)) - Number(isFlipped(a)));
  }, [now, before]);
  return { rows: last.current, isBusy: !isNowCurrent || !isBeforeCurrent };
}
