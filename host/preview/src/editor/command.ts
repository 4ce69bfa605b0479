// The underlines in a command.

import { Decoration, type EditorView } from "@codemirror/view";
import type { Part } from "toolgate";
import { offsetsIn } from "../text.js";
import { showMarks } from "./marks.js";

/** A part, with its place in the typed text. */
export interface PlacedPart extends Part {
  from: number;
  to: number;
}

/** The parts in reading order. A tool that is not a shell has no spans, so its parts take the whole text. */
export function placeParts(parts: Part[], text: string, hasSpans: boolean): PlacedPart[] {
  const offset = offsetsIn(text);
  const placed = parts.map((part) =>
    hasSpans
      ? { ...part, from: offset(part.span[0]), to: offset(part.span[1]) }
      : { ...part, from: 0, to: text.length },
  );
  return placed.sort((a, b) => a.from - b.from || b.to - a.to);
}

const STRICTNESS = ["allow", "ask", "deny"];

/** Each character gets one underline: that of the innermost part around it, or the strictest of equals. */
export function underline(view: EditorView, parts: PlacedPart[], pointed: PlacedPart | undefined): void {
  const size = (part: PlacedPart) => part.to - part.from;
  const strictness = (part: PlacedPart) => STRICTNESS.indexOf(part.verdict);
  const owners = new Array<PlacedPart | undefined>(view.state.doc.length);
  for (const part of parts.toSorted((a, b) => size(b) - size(a) || strictness(a) - strictness(b))) {
    owners.fill(part, part.from, part.to);
  }

  const ranges = [];
  for (let from = 0, to = 1; to <= owners.length; to++) {
    const owner = owners[from];
    if (to < owners.length && owners[to] === owner) continue;
    if (owner) {
      const isPointed = pointed && from >= pointed.from && to <= pointed.to;
      const attributes = { title: `${owner.verdict}: ${owner.code}` };
      const mark = Decoration.mark({ class: `underline ${owner.verdict}${isPointed ? " pointed" : ""}`, attributes });
      ranges.push(mark.range(from, to));
    }
    from = to;
  }
  showMarks(view, ranges);
}
