// Lays what the person typed out on a virtual disk, where the engine finds it as it would on a real one.

import type { GateOptions, Source, SourceSettings } from "toolgate";
import { SOURCE_NAMES, SOURCES, type World } from "./state.js";

function absolute(path: string, { home, project }: World): string {
  if (path.startsWith("/")) return path;
  const [folder, rest] = path.startsWith("~/") ? [home, path.slice(2)] : [project, path.replace(/^\.\//, "")];
  return `${folder.replace(/\/+$/, "")}/${rest}`;
}

/** The name by which decisions and findings cite a source. */
export function fileOf(source: Source, world: World): string {
  const { path } = SOURCES[source];
  return path ? absolute(path, world) : source;
}

/** All that `toOptions` reads, for a hook's list of inputs. */
export function inputsOf({ settings, trusted, home, project, files }: World): unknown[] {
  return [settings, trusted, home, project, files];
}

export function toOptions(world: World): GateOptions {
  const files: Record<string, string> = { [absolute(".git/HEAD", world)]: "ref: refs/heads/main\n" };
  const links: Record<string, string> = {};
  for (const line of [".git/objects/", ".git/refs/", "/tmp/", ...world.files.split("\n")]) {
    const [path, target] = line.split(" -> ").map((part) => part.trim());
    if (path && target) links[absolute(path, world)] = target.startsWith("~/") ? absolute(target, world) : target;
    else if (path) files[absolute(path, world)] ??= "";
  }

  const sources: SourceSettings[] = [];
  for (const source of SOURCE_NAMES) {
    const text = world.settings[source];
    if (!text?.trim()) continue;
    if (SOURCES[source].path) files[fileOf(source, world)] = text;
    else sources.push({ source, file: fileOf(source, world), text });
  }
  const { home, project, trusted } = world;
  return { home, project, trusted, sources, disk: { files, links } };
}
