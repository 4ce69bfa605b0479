// All that the person has typed. It is what a link holds, so it is a schema and not only a type.

import type { Mode, Source } from "toolgate";
import * as v from "valibot";

export const MODES = {
  default: "Reads run; the rest needs a rule.",
  acceptEdits: "Edits in the project run too.",
  plan: "Nothing may change.",
  auto: "A classifier answers what no rule covers.",
  dontAsk: "Every ask becomes a deny.",
  bypassPermissions: "Only denies, ask rules and safety checks stop a call.",
} satisfies Record<Mode, string>;

/** Each source's file on the virtual disk, where it has one. `~` is the home folder and `.` the project. */
export const SOURCES: Record<Source, { about: string; path?: string }> = {
  project: { path: "./.claude/settings.json", about: "Shared with the repository." },
  user: { path: "~/.claude/settings.json", about: "Yours, for every project." },
  local: { path: "./.claude/settings.local.json", about: "Yours, for this project." },
  policy: { path: "/etc/claude-code/managed-settings.json", about: "An administrator's." },
  flag: { about: "What --settings gives." },
  cli: { about: "What --allow, --ask and --deny give." },
  command: { about: "The running skill's allowed-tools." },
  session: { about: "What was approved in this session." },
};

export const MODE_NAMES = Object.keys(MODES) as Mode[];
export const SOURCE_NAMES = Object.keys(SOURCES) as Source[];

export const StateSchema = v.object({
  settings: v.record(v.picklist(SOURCE_NAMES), v.string()),
  trusted: v.boolean(),
  home: v.string(),
  project: v.string(),
  /** The virtual disk: a path a line, or `link -> target`. */
  files: v.string(),
  mode: v.picklist(MODE_NAMES),
  view: v.picklist(["one", "many"]),
  /** The call: a key of `TOOLS`, its main input, and its folder if that is not the project. */
  tool: v.string(),
  input: v.string(),
  cwd: v.string(),
  /** Commands, one a line. */
  commands: v.string(),
});

export type State = v.InferOutput<typeof StateSchema>;
export type Update = (changes: Partial<State>) => void;

/** What a verdict depends on, beside the call and the mode. */
export type World = Pick<State, "settings" | "trusted" | "home" | "project" | "files">;
