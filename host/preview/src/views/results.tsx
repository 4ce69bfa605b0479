// The verdicts of many calls, and which of them flipped.

import { useState } from "preact/hooks";
import type { Verdict } from "toolgate";
import type { Brief } from "../batch.js";
import type { Update } from "../state.js";
import { counted, shortened, visible } from "../text.js";
import { mainInput, toForm } from "../tools.js";
import { isFlipped, type Row } from "../use-comparison.js";
import { AddRules, Badge, Choice } from "./controls.js";

const VERDICTS: Verdict[] = ["allow", "ask", "deny"];
const FILTERS = ["all", "flipped", ...VERDICTS] as const;
const PAGE = 100;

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
  rows: Row[];
  isBusy: boolean;
  update: Update;
  onBaseline: () => void;
  onAdd: (rules: string[]) => void;
}

export function Results({ rows, isBusy, update, onBaseline, onAdd }: Props) {
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>("all");
  const [shown, setShown] = useState(PAGE);
  const matching = (which: typeof filter) =>
    rows.filter((row) => which === "all" || (which === "flipped" ? isFlipped(row) : row.now.verdict === which));
  const listed = matching(filter);
  const flips = matching("flipped").length;

  return (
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
        <Bar label="Before" briefs={rows.map((row) => row.before)} />
        <Bar label="Now" briefs={rows.map((row) => row.now)} />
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
  );
}
