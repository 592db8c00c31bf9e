// How a sentence says which of many models, tasks and numbers of shots it is about.

import { CHECKPOINT } from "../../analysis/compare/entries.js";
import type { ConditionId } from "../../design/trial.js";

const MOST_NAMES = 6;
const MOST_PLACES = 3;
const SHORTEST_RANGE = 4;

export const listed = (parts: string[]) => new Intl.ListFormat("en-GB").format(parts);
export const distinct = <T>(values: T[]) => [...new Set(values)];
export const modelsOf = (cells: ConditionId[]) => distinct(cells.map(({ model }) => model));

const areSteps = (one: string, other: string) =>
  CHECKPOINT.test(one) && one.replace(CHECKPOINT, "") === other.replace(CHECKPOINT, "");

/** `some` of `all`, each with what comes `after` it. Checkpoints that follow each other are "step-10 to step-90". */
export function listedAmong(some: string[], all: string[], after = (_name: string) => ""): string {
  const runs: string[][] = [];
  for (const name of some) {
    const [run, before = ""] = [runs.at(-1), all[all.indexOf(name) - 1]];
    if (run?.at(-1) === before && areSteps(before, name) && after(before) === after(name)) run.push(name);
    else runs.push([name]);
  }
  const groups = runs.flatMap((run) => (run.length >= SHORTEST_RANGE ? [run] : run.map((name) => [name])));
  const shown = groups.length > MOST_NAMES ? groups.slice(0, MOST_NAMES - 1) : groups;
  const more = some.length - shown.flat().length;
  const written = shown.flatMap((group) => distinct([group[0], group.at(-1)]));
  // "sft/step-10 and sft/step-30" is "sft/step-10 and step-30".
  const short = (name: string) => {
    const folder = name.slice(0, name.lastIndexOf("/") + 1);
    return areSteps(written[written.indexOf(name) - 1] ?? "", name) ? name.slice(folder.length) : name;
  };
  const names = shown.map(([first = "", ...rest]) => [first, ...rest.slice(-1)].map(short).join(" to ") + after(first));
  return listed(more > 0 ? [...names, `${more} more`] : names);
}

/** Which of one model's conditions these are, as in "on gsm8k and folio". */
function where(some: ConditionId[], all: ConditionId[]): string {
  const isWhole = (key: "task" | "shots") =>
    all.filter((one) => some.some((it) => it[key] === one[key])).length === some.length;
  const values = (key: "task" | "shots") => distinct(some.map((one) => String(one[key])));
  if (isWhole("task") && values("task").length <= MOST_PLACES) return `on ${listed(values("task"))}`;
  if (isWhole("shots")) return `with ${listed(values("shots"))} shots`;
  if (some.length > MOST_PLACES) return `in ${some.length} of its ${all.length} experiments`;
  return listed(some.map(({ task, shots }) => `on ${task} with ${shots} shots`));
}

/** The models of `some`. One that has other conditions in `all` says which are meant: "base and DPO (on gsm8k)". */
export function modelsAmong(some: ConditionId[], all: ConditionId[]): string {
  const models = modelsOf(all);
  if (some.length === all.length && models.length > MOST_PLACES) return `all ${models.length} models`;
  return listedAmong(modelsOf(some), models, (model) => {
    const among = (cells: ConditionId[]) => cells.filter((cell) => cell.model === model);
    return among(some).length < among(all).length ? ` (${where(among(some), among(all))})` : "";
  });
}
