import type { EditorView } from "@codemirror/view";
import { useRef } from "preact/hooks";
import type { Citation, Finding, Source } from "toolgate";
import { Editor } from "../editor/editor.js";
import { goToLine, settingsExtensions, showDecidingRules, showFindings } from "../editor/settings.js";
import { SOURCE_NAMES, SOURCES, type State } from "../state.js";
import { fileOf } from "../world.js";
import { Choice, OpenFile, Panel, Sentence } from "./controls.js";
import type { ShowLine } from "./parts.js";

const MOST_FINDINGS = 50;

/** The source in the editor, and the line to go to if one was asked for. */
export interface Place {
  source: Source;
  line?: number;
}

interface Props {
  state: State;
  onChange: (text: string) => void;
  place: Place;
  onPlace: (place: Place) => void;
  onFile: (file: File) => void;
  findings: Finding[];
  deciding: Citation[];
}

function Findings({ findings, state, onShow }: Pick<Props, "findings" | "state"> & { onShow: ShowLine }) {
  return (
    <ul class="findings" aria-label="Findings">
      {findings.slice(0, MOST_FINDINGS).map(({ severity, message, fix, file, line }) => {
        const source = SOURCE_NAMES.find((name) => fileOf(name, state) === file);
        return (
          <li class={severity}>
            <button disabled={!source} onClick={() => source && onShow(source, line)}>
              <b>{severity}</b> <span class="place">{source && `${source}:${line}`}</span>
            </button>{" "}
            <Sentence text={message} />{" "}
            <span class="aside">
              <Sentence text={fix} />
            </span>
          </li>
        );
      })}
      {findings.length > MOST_FINDINGS && <li>And {findings.length - MOST_FINDINGS} more, marked in the editor.</li>}
    </ul>
  );
}

export function Settings({ state, onChange, place, onPlace, onFile, findings, deciding }: Props) {
  const { source } = place;
  const { path, about } = SOURCES[source];
  const findingsIn = (name: Source) => findings.filter(({ file }) => file === fileOf(name, state));
  const severitiesIn = (name: Source) =>
    findingsIn(name)
      .map(({ severity }) => severity)
      .join(" ");
  const decidingHere = deciding.filter((rule) => rule.source === source);
  const last = useRef<{ view?: EditorView; findings?: Finding[]; deciding?: Citation[]; place?: Place }>({});

  // Only what has changed, since setting findings anew closes an open tooltip.
  const decorate = (view: EditorView) => {
    const before = last.current.view === view ? last.current : {};
    last.current = { view, findings, deciding, place };
    if (before.findings !== findings) showFindings(view, findingsIn(source));
    if (before.deciding !== deciding) showDecidingRules(view, decidingHere);
    if (before.place !== place && place.line) goToLine(view, place.line);
  };

  return (
    <Panel id="settings" label="Settings" dropHint={`Drop to replace the ${source} settings`} onFile={onFile}>
      <Choice
        name="source"
        label="Source"
        class="tabs sources"
        values={SOURCE_NAMES}
        chosen={source}
        onChoose={(name) => onPlace({ source: name })}
      >
        {(name) => (
          <>
            {name}
            {state.settings[name]?.trim() && <span class={`dot ${severitiesIn(name)}`} title="Has settings" />}
          </>
        )}
      </Choice>
      <div class="call-bar">
        <span class="aside">
          {path && <code>{path.replace(/^\.\//, "")}</code>} {about}
        </span>
        <OpenFile onFile={onFile}>Open a file</OpenFile>
      </div>
      <Editor
        key={source}
        class="json"
        label={`The ${source} settings`}
        hint={`Type or drop settings, such as\n{"permissions": {"allow": ["Bash(npm test:*)"]}}`}
        value={state.settings[source] ?? ""}
        onChange={onChange}
        extensions={settingsExtensions}
        decorate={decorate}
      />
      <Findings findings={findings} state={state} onShow={(name, line) => onPlace({ source: name, line })} />
    </Panel>
  );
}
