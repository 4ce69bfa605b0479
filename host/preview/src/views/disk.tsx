import { Editor } from "../editor/editor.js";
import type { State, Update } from "../state.js";

/** What the page cannot know, and the pretend disk that stands in for it. */
export function Disk({ state, update }: { state: State; update: Update }) {
  const folder = (key: "project" | "home", label: string) => (
    <label>
      {label}
      <input
        value={state[key]}
        spellcheck={false}
        autocapitalize="off"
        onInput={({ currentTarget }) => update({ [key]: currentTarget.value })}
      />
    </label>
  );
  return (
    <section id="disk" class="panel" aria-label="What this page cannot know">
      <h2>What this page cannot know</h2>
      <p class="aside">
        It cannot see your disk: where a link leads, what a glob or a recursive search would find, whether a{" "}
        <code>cd</code> succeeds, which files git tracks. It runs no hook and no classifier. For the verdict on your
        real files, run <code>toolgate explain</code>.
      </p>
      <details>
        <summary>Edit the pretend disk</summary>
        <div class="fields">
          {folder("project", "Project")}
          {folder("home", "Home folder")}
        </div>
        <label class="check">
          <input
            type="checkbox"
            checked={state.trusted}
            onChange={({ currentTarget }) => update({ trusted: currentTarget.checked })}
          />
          The project is trusted, so its own settings may allow
        </label>
        <div class="call-box">
          <div class="call-bar aside">
            <span>
              One a line: <code>file</code>, <code>folder/</code> or <code>link -&gt; target</code>
            </span>
          </div>
          <Editor
            class="commands"
            label="Files on the pretend disk"
            hint="src/index.ts"
            value={state.files}
            onChange={(files) => update({ files })}
          />
        </div>
      </details>
    </section>
  );
}
