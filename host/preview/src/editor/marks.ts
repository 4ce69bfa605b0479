// Decorations that the page computes from a decision and hands to an editor.

import { type Range, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";

const replace = StateEffect.define<DecorationSet>();

export const marks = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (current, change) =>
    change.effects.find((effect) => effect.is(replace))?.value ?? current.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

export function showMarks(view: EditorView, ranges: Range<Decoration>[]): void {
  view.dispatch({ effects: replace.of(Decoration.set(ranges, true)) });
}
