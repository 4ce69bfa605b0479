import { useMemo, useState } from "preact/hooks";
import type { Decision, Gate, Mode } from "toolgate";
import { type PlacedPart, placeParts, underline } from "../editor/command.js";
import { Editor } from "../editor/editor.js";
import { marks } from "../editor/marks.js";
import { EXAMPLES } from "../example.js";
import { MODE_NAMES, type State, type Update } from "../state.js";
import { visible } from "../text.js";
import { isShell, RAW, RAW_HINT, TOOLS, toRequest } from "../tools.js";
import { AddRules, Badge, Sentence } from "./controls.js";
import { Modes } from "./modes.js";
import { Parts, Rule, type ShowLine } from "./parts.js";

/** A call's decision in each mode. */
export interface Judged {
  tool: string;
  input: string;
  decisions: Record<Mode, Decision>;
}

export async function judge(gate: Gate, { tool, input, cwd }: State): Promise<Judged> {
  const inMode = async (mode: Mode) =>
    [mode, await gate.check(toRequest(tool, input, { permission_mode: mode, ...(cwd && { cwd }) }))] as const;
  const decisions = Object.fromEntries(await Promise.all(MODE_NAMES.map(inMode))) as Judged["decisions"];
  return { tool, input, decisions };
}

interface Props {
  state: State;
  update: Update;
  judged: Judged | undefined;
  /** The source that suggested rules are added to. */
  destination: string;
  onAdd: (rules: string[]) => void;
  onShow: ShowLine;
}

export function OneCall({ state, update, judged, destination, onAdd, onShow }: Props) {
  const { tool, input, mode, project, home } = state;
  const [pointed, setPointed] = useState<PlacedPart>();
  const decision = judged?.decisions[mode];
  const parts = useMemo(
    () => (judged && decision ? placeParts(decision.parts, judged.input, isShell(judged.tool)) : []),
    [decision],
  );
  const hintFor = (name: string) => TOOLS.get(name)?.hint ?? RAW_HINT;
  const brief = (path: string) => {
    if (path === project || path.startsWith(`${project}/`)) return `.${path.slice(project.length)}`;
    return path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
  };

  return (
    <>
      <div class="block">
        <div class="call-box">
          <div class="call-bar">
            <select
              aria-label="Tool"
              value={TOOLS.has(tool) ? tool : RAW}
              onChange={({ currentTarget: { value } }) => update({ tool: value, input: hintFor(value), cwd: "" })}
            >
              {[...TOOLS.keys(), RAW].map((name) => (
                <option>{name}</option>
              ))}
            </select>
            <span class="aside">
              {TOOLS.get(tool)?.field ?? "request"} in <code>{visible(state.cwd || project)}</code>
            </span>
          </div>
          <Editor
            key={tool}
            class="command"
            label="The call to judge"
            hint={hintFor(tool)}
            value={input}
            onChange={(typed) => update({ input: typed })}
            extensions={marks}
            decorate={(view) => {
              if (judged?.input === input && TOOLS.has(tool)) underline(view, parts, pointed);
            }}
          />
        </div>
        <div class="examples" role="group" aria-label="Examples">
          <span class="aside">Try</span>
          {EXAMPLES.map(({ title, ...call }) => (
            <button aria-pressed={call.input === input} onClick={() => update({ ...call, cwd: "" })}>
              {title}
            </button>
          ))}
        </div>
      </div>

      <div id="verdict" role="status" class="block">
        {decision && (
          <div class={`verdict ${decision.verdict}`}>
            <div class="headline">
              <Badge verdict={decision.verdict} />
              <code class="code">{decision.code}</code>
            </div>
            <div class="reason">
              <p>
                <Sentence text={decision.message} />
              </p>
              {mode === "auto" && decision.code === "unmatched" && (
                <p class="aside">With a classifier, it would answer first.</p>
              )}
              {parts.length === 0 && decision.rules.map((citation) => <Rule citation={citation} onShow={onShow} />)}
              {decision.suggestions.length > 0 && (
                <div class="suggestions">
                  <span class="aside">Allow it in the {destination} settings:</span>
                  <AddRules rules={decision.suggestions} onAdd={onAdd} />
                </div>
              )}
            </div>
          </div>
        )}
      </div>

      <Modes mode={mode} onChoose={(chosen) => update({ mode: chosen })}>
        {(each) => judged && <Badge verdict={judged.decisions[each].verdict} />}
      </Modes>

      {judged && parts.length > 0 && (
        <Parts parts={parts} input={judged.input} brief={brief} onPoint={setPointed} onShow={onShow} />
      )}
    </>
  );
}
