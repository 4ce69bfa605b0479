import { useMemo, useRef, useState } from "preact/hooks";
import { createGate, type Mode, type ToolRequest, type Verdict } from "toolgate";
import { type Brief, commandsIn, judgeAll, type Transcript } from "../batch.js";
import { Editor } from "../editor/editor.js";
import type { State, Update, World } from "../state.js";
import { counted, shortened, visible } from "../text.js";
import { mainInput, toForm } from "../tools.js";
import { useAsync } from "../use-async.js";
import { toOptions } from "../world.js";
import { AddRules, Badge, Choice, OpenFile } from "./controls.js";
import { Modes } from "./modes.js";

const VERDICTS: Verdict[] = ["allow", "ask", "deny"];
const FILTERS = ["all", "flipped", ...VERDICTS] as const;
const PAGE = 100;

/** What flips are counted from. */
export type Baseline = Pick<State, "settings" | "trusted" | "mode">;

interface Row {
  request: ToolRequest;
  before: Brief;
  now: Brief;
}

const isFlipped = ({ before, now }: Row) => before.verdict !== now.verdict;

function useBriefs(requests: ToolRequest[], world: World, mode: Mode) {
  const { settings, trusted, home, project, files } = world;
  const work = async (signal: AbortSignal) => {
    const gate = await createGate(toOptions(world));
    return { requests, briefs: await judgeAll(gate, requests, mode, signal), settings, mode };
  };
  const { value } = useAsync(work, [requests, settings, trusted, home, project, files, mode]);
  return { ...value, isCurrent: value?.requests === requests && value.settings === settings && value.mode === mode };
}

function Bar({ label, briefs }: { label: string; briefs: Brief[] }) {
  const counts = VERDICTS.map(
    (verdict) => [verdict, briefs.filter((brief) => brief.verdict === verdict).length] as const,
  );
  return (
    <>
      <span class="aside">{label}</span>
      <div
        class="bar"
        role="img"
        aria-label={`${label}: ${counts.map(([verdict, count]) => `${count} ${verdict}`).join(", ")}`}
      >
        {counts.map(
          ([verdict, count]) =>
            count > 0 && (
              <span key={verdict} class={verdict} style={{ flexGrow: count }}>
                {count.toLocaleString("en")} {verdict}
              </span>
            ),
        )}
      </div>
    </>
  );
}

function CallRow({ row, update, onAdd }: { row: Row } & Pick<Props, "update" | "onAdd">) {
  const { request, before, now } = row;
  const text = mainInput(request) ?? JSON.stringify(request.tool_input);
  return (
    <li class={isFlipped(row) ? `flipped ${now.verdict}` : undefined}>
      <div>
        <Badge verdict={now.verdict} />
        {isFlipped(row) && <span class="was">was {before.verdict}</span>}
      </div>
      <button
        class="call"
        title={now.message}
        onClick={() => update({ view: "one", cwd: request.cwd ?? "", ...toForm(request) })}
      >
        {request.tool_name !== "Bash" && <b>{visible(shortened(request.tool_name, 80))} </b>}
        {visible(shortened(text.replaceAll("\n", " ⏎ "), 160))}
      </button>
      <div class="why">
        <AddRules rules={now.suggestions} onAdd={onAdd} />
        {now.suggestions.length === 0 && now.verdict !== "allow" && <span class="aside">{now.code}</span>}
      </div>
    </li>
  );
}

interface Props {
  state: State;
  update: Update;
  baseline: Baseline;
  onBaseline: () => void;
  transcript: Transcript | undefined;
  onTranscript: (file: File | undefined) => void;
  onAdd: (rules: string[]) => void;
}

export function ManyCalls({ state, update, baseline, onBaseline, transcript, onTranscript, onAdd }: Props) {
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>("all");
  const [shown, setShown] = useState(PAGE);
  const requests = useMemo(() => transcript?.requests ?? commandsIn(state.commands), [transcript, state.commands]);
  const now = useBriefs(requests, state, state.mode);
  const before = useBriefs(requests, { ...state, ...baseline }, baseline.mode);

  // Until both sides have judged the same calls, the last rows stay.
  const rows = useRef<Row[]>([]);
  useMemo(() => {
    if (now.requests !== before.requests) return;
    const paired = (now.requests ?? []).map((request, index) => ({
      request,
      now: now.briefs?.[index],
      before: before.briefs?.[index],
    }));
    rows.current = (paired as Row[]).sort((a, b) => Number(isFlipped(b)) - Number(isFlipped(a)));
  }, [now.briefs, before.briefs]);
  const matching = (which: typeof filter) =>
    rows.current.filter((row) => which === "all" || (which === "flipped" ? isFlipped(row) : row.now.verdict === which));
  const listed = matching(filter);
  const flips = matching("flipped").length;
  const isBusy = !now.isCurrent || !before.isCurrent;

  return (
    <>
      <div class="block">
        <div class="call-box">
          <div class="call-bar">
            <span class="aside">{transcript ? "A transcript" : "Commands, one a line"}</span>
            {transcript && (
              <button class="quiet" onClick={() => onTranscript(undefined)}>
                Close it
              </button>
            )}
            <OpenFile onFile={onTranscript}>Open a transcript</OpenFile>
          </div>
          {transcript ? (
            <p class="transcript">
              <code>{visible(transcript.name)}</code> has {counted(requests.length, "call")}
              {transcript.broken > 0 && `, and ${counted(transcript.broken, "line")} that could not be read`}. They are
              judged as made in <code>{visible(state.project)}</code>.
            </p>
          ) : (
            <Editor
              class="commands"
              label="Commands, one a line"
              hint="Paste commands, or drop a transcript from ~/.claude/projects"
              value={state.commands}
              onChange={(commands) => update({ commands })}
            />
          )}
        </div>
      </div>

      <Modes mode={state.mode} onChoose={(mode) => update({ mode })} />

      <div class="block" id="results" aria-busy={isBusy}>
        <div class="spread">
          <h2 aria-live="polite">
            {counted(flips, "verdict")} flipped{" "}
            {flips === 0 && <span class="aside">Change a rule or the mode, and see what follows.</span>}
          </h2>
          <button class="quiet" disabled={flips === 0} onClick={onBaseline}>
            Compare from here
          </button>
        </div>
        <div class="bars">
          <Bar label="Before" briefs={rows.current.map((row) => row.before)} />
          <Bar label="Now" briefs={rows.current.map((row) => row.now)} />
        </div>
        <Choice name="filter" label="Show" class="tabs filters" values={FILTERS} chosen={filter} onChoose={setFilter}>
          {(which) => (
            <>
              {which} <span class="count">{matching(which).length.toLocaleString("en")}</span>
            </>
          )}
        </Choice>
        <ol class="rows calls">
          {listed.slice(0, shown).map((row) => (
            <CallRow row={row} update={update} onAdd={onAdd} />
          ))}
        </ol>
        {listed.length > shown && (
          <button class="quiet" onClick={() => setShown(shown + PAGE)}>
            Show more of the other {counted(listed.length - shown, "call")}
          </button>
        )}
      </div>
    </>
  );
}
