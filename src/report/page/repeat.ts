// The files and commands that make a run again. People send the page round, so its paths name no private folder.

import { dirname, isAbsolute, relative, sep } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { Document, isScalar, visit } from "yaml";
import { isRecord } from "../../base/fields.js";
import { shellWord } from "../../base/terminal-safe.js";
import { builtInArm } from "../../design/arms.js";
import { commandsOf } from "../../store/commands.js";
import type { Command, Manifest } from "../../store/manifest.js";
import { isHubDataset } from "../../tasks/entries.js";
import { isBuiltIn } from "../../tasks/registry.js";

type Settings = Command["settings"];

export interface Repeat {
  files: { name: string; text: string }[];
  commands: string[];
  /** The files and folders that its paths start with. It is to be run beside them. */
  beside: string[];
  /** The paths that are cut to their last name. */
  cutPaths: string[];
  /** The arms and tasks that are left out, since a program defined them. */
  programsOwn: string[];
  /** Shortens any other path as its own are. */
  shorten(path: string): string;
}

const OUT = "--out runs/repeat";
const HIDDEN_FOLDERS = "…/";
/** An absolute path, and what may stand before it, as in onnx:/home/me/model or sft=C:\runs\sft. */
const PATH = /^([^/\\]*?[:=])??((?:[a-z]:[/\\]|\/(?!\/)|\\\\).*)$/is;
/** These hold the user's words, which are shown as they are. */
const PROSE = new Set(["prompts", "columns", "label", "noun"]);

const listIn = (settings: Settings, key: string): unknown[] => [settings[key] ?? []].flat();

/** A copy of plain data with each absolute path changed. `isHere` is false for what a server calls its model. */
function withPaths<T>(value: T, change: (path: string, isHere: boolean) => string, isHere = true): T {
  if (typeof value === "string")
    return value.replace(PATH, (_, lead = "", path) => lead + change(path, isHere && lead !== "server:")) as T;
  if (Array.isArray(value)) return value.map((inner) => withPaths(inner, change)) as T;
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).map(([key, inner]) => [
    key,
    PROSE.has(key) ? inner : withPaths(inner, change, !(key === "model" && "url" in value)),
  ]);
  return Object.fromEntries(entries);
}

const holds = (folder: string, path: string) => `${path}${sep}`.startsWith(folder + sep);

/**
 * The folder that paths start from: where the run was made, or else the nearest that holds them all. That must be
 * below such folders as /home and /scratch, where the next name is a person's.
 */
function startOf(data: unknown, directory: string | undefined): string | undefined {
  const paths: string[] = [];
  withPaths(data, (path, isHere) => {
    if (isHere) paths.push(path);
    return path;
  });
  const holdsAll = (folder: string) => paths.every((path) => holds(folder, path));
  if (directory && holdsAll(directory)) return directory;
  for (let folder = dirname(paths[0] ?? ""); dirname(dirname(folder)) !== dirname(folder); folder = dirname(folder))
    if (holdsAll(folder)) return folder;
  return directory;
}

function shortened<T>(data: T, start: string | undefined) {
  const [near, cut] = [new Set<string>(), new Set<string>()];
  function change(path: string, isHere: boolean): string {
    const isNear = isHere && start !== undefined && holds(start, path);
    const short = isNear
      ? `./${relative(start, path).replaceAll(sep, "/")}`
      : path.replace(/^.*?(?=[^/\\]+[/\\]?$)/s, HIDDEN_FOLDERS);
    if (!isNear) cut.add(short);
    else if (path !== start) near.add(short.split(/[/:]/)[1] ?? "");
    return short;
  }
  const shown = withPaths(data, change);
  return { shown, beside: [...near], cutPaths: [...cut], shorten: (path: string) => withPaths(path, change) };
}

/** Whether `later` asks for all that `earlier` does. Every arm in the folder has at least `fewest` items. */
function covers(later: Settings, earlier: Settings, fewest: number): boolean {
  return Object.keys({ ...later, ...earlier }).every((key) => {
    const [now, before] = [later[key], earlier[key]];
    if (isDeepStrictEqual(now, before) || key === "margin" || key === "alpha") return true;
    if (key === "items") return now === undefined ? Number(before) < fewest : Number(before) <= Number(now);
    if (!Array.isArray(now) || !Array.isArray(before)) return false;
    return before.every((one) => now.some((other) => isDeepStrictEqual(one, other)));
  });
}

function yamlOf(settings: Settings): string {
  const file = new Document(settings);
  visit(file, {
    Seq(_, list) {
      list.flow = list.items.every((item) => isScalar(item) && !String(item.value).includes("\n"));
    },
  });
  return file.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function withoutProgramsOwn({ settings, directory }: Command) {
  const isOwnTask = (task: unknown) =>
    typeof task === "string" && directory !== undefined && !isBuiltIn(task) && !isHubDataset(task) && !isAbsolute(task);
  const [allArms, allTasks] = [listIn(settings, "arms"), listIn(settings, "tasks")];
  const [arms, tasks] = [allArms.filter((arm) => builtInArm(String(arm))), allTasks.filter((task) => !isOwnTask(task))];
  return {
    left: arms.length > 0 && tasks.length > 0 ? [{ ...settings, tasks, arms }] : [],
    own: [...allTasks.filter(isOwnTask), ...allArms.filter((arm) => !arms.includes(arm))].map(String),
  };
}

export function repeatOf(manifest: Manifest): Repeat {
  const { imported, cells, title, note } = manifest;
  if (imported) {
    const { shown, ...paths } = shortened(
      imported.from,
      imported.from.every(isAbsolute) ? startOf(imported.from, undefined) : undefined,
    );
    return {
      ...paths,
      files: [],
      commands: [`docot import ${shown.map(shellWord).join(" ")} ${OUT}`],
      programsOwn: [],
    };
  }
  const all = commandsOf(manifest);
  const fewest = Math.min(...cells.flatMap(({ arms }) => Object.values(arms)));
  const needed = all
    .filter((one, index) => !all.slice(index + 1).some((later) => covers(later.settings, one.settings, fewest)))
    .map(withoutProgramsOwn);
  const settings = needed.flatMap(({ left }) => left);
  const { shown, ...paths } = shortened(settings, startOf(settings, all.at(-1)?.directory));
  const files = shown.map((one, index) => ({
    name: shown.length > 1 ? `repeat-${index + 1}.yaml` : "repeat.yaml",
    text: yamlOf({ title, note, ...one }),
  }));
  const commands = files.map(({ name }) => `docot run ${name} ${OUT}`);
  return { ...paths, files, commands, programsOwn: [...new Set(needed.flatMap(({ own }) => own))] };
}
