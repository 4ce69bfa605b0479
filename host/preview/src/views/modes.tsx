import type { ComponentChildren } from "preact";
import type { Mode } from "toolgate";
import { MODE_NAMES, MODES } from "../state.js";
import { Choice } from "./controls.js";

interface Props {
  mode: Mode;
  onChoose: (mode: Mode) => void;
  /** What to show under a mode's name. */
  children?: (mode: Mode) => ComponentChildren;
}

export function Modes({ mode, onChoose, children }: Props) {
  return (
    <div class="block">
      <h2>
        Mode <span class="aside">{MODES[mode]}</span>
      </h2>
      <Choice name="mode" label="Mode" class="modes" values={MODE_NAMES} chosen={mode} onChoose={onChoose}>
        {(each) => (
          <>
            <span class="name">{each}</span>
            {children?.(each)}
          </>
        )}
      </Choice>
    </div>
  );
}
