import { conditionKey } from "../../design/trial.js";
import { catalogueEntryOf, readCatalogue, type Stage } from "../../engines/models/catalogue.js";
import type { Manifest, StoredModel } from "../../store/manifest.js";
import type { CellReport } from "../cell-report.js";
import type { Condition, ObservedRun } from "../observations.js";

/** One condition of one run folder, with its model's place in training. */
export interface Placed {
  /** The model's label or name, with its folder if two folders hold the same condition. */
  name: string;
  stage: Stage | null;
  step: number | null;
  run: ObservedRun;
  condition: Condition;
}

export interface Entry extends Placed {
  report: CellReport;
}

export const modelEntryOf = ({ run, condition }: Pick<Entry, "run" | "condition">) =>
  run.manifest.models.find(({ name }) => name === condition.id.model);

export const CHECKPOINT = /(?:checkpoint|ckpt|step|epoch|iter)[-_ ]?(\d+)/i;

/** As recorded, or else from the name. */
function stepIn(name: string, model: StoredModel | undefined): number | null {
  const step = model?.step ?? name.match(CHECKPOINT)?.[1];
  return step === undefined ? null : Number(step);
}

export const stepOf = (found: Pick<Entry, "run" | "condition">) =>
  stepIn(found.condition.id.model, modelEntryOf(found));

const STAGE_WORDS: [Stage, string[]][] = [
  ["rl", ["rl", "rlhf", "rlvr", "ppo", "grpo"]],
  ["dpo", ["dpo"]],
  ["sft", ["sft"]],
  ["instruct", ["instruct", "chat", "it", "kto", "orpo"]],
  ["base", ["base", "pretrained", "pt"]],
];

const repositoryName = (source: string) => source.replace(/^.*\/|@.*/g, "").toLowerCase();

/** As recorded, from the catalogue, or else from the name: a word such as "sft", or being the start of a tuned model's name. */
export function stageOf(
  name: string,
  model: Pick<StoredModel, "source" | "stage"> | undefined,
  allNames: string[],
): Stage | null {
  if (model?.stage) return model.stage;
  const listed =
    catalogueEntryOf(model?.source ?? "") ??
    [...readCatalogue().values()].find((entry) => repositoryName(entry.source) === name.toLowerCase());
  const byWords = (text: string) => {
    const words = text.toLowerCase().split(/[^a-z]+/);
    return STAGE_WORDS.find(([, signs]) => signs.some((sign) => words.includes(sign)))?.[0];
  };
  const isStem = allNames.some((other) => other.startsWith(name) && byWords(other.slice(name.length)));
  return listed?.stage ?? byWords(name) ?? (isStem ? "base" : null);
}

/** The stage and step of one of a folder's models. */
export function placeInTraining({ models, cells }: Manifest, name: string): Pick<Entry, "stage" | "step"> {
  const model = models.find((one) => one.name === name);
  const allNames = cells.map((cell) => cell.model);
  return { stage: stageOf(model?.label ?? name, model, allNames), step: stepIn(name, model) };
}

/** The conditions that have trials. */
export function placedIn(runs: ObservedRun[]): Placed[] {
  const all = runs.flatMap((run) =>
    run.conditions.filter(({ items }) => items.size > 0).map((condition) => ({ run, condition })),
  );
  const shown = (one: (typeof all)[number]) => modelEntryOf(one)?.label ?? one.condition.id.model;
  const keys = all.map((one) => conditionKey({ ...one.condition.id, model: shown(one) }));
  const clashing = new Set(all.filter((_, index) => keys.indexOf(keys[index] as string) < index).map(shown));
  const models = all.map(({ condition }) => condition.id.model);
  return all.map(({ run, condition }) => {
    const { model } = condition.id;
    const label = shown({ run, condition });
    const name = clashing.has(label) ? `${label} (${label === model ? run.folder : `${model}, ${run.folder}`})` : label;
    const stage = stageOf(name, modelEntryOf({ run, condition }), models);
    return { name, stage, step: stepOf({ run, condition }), run, condition };
  });
}

/** Of items whose wording cannot be compared, this share must have the same gold answer for their ids to be trusted. */
const AGREEING_GOLD_ANSWERS = 0.9;

/** An id alone does not make two items the same: with another seed, item 1 is another sum. */
export function sharedItems(first: Entry, second: Entry): string[] {
  const sameId = [...first.condition.items].flatMap(([item, one]) => {
    const other = second.condition.items.get(item);
    if (!other) return [];
    const sameWording = one.guessed || other.guessed ? undefined : one.content === other.content;
    return [{ item, sameGoldAnswer: one.gold === other.gold, sameWording }];
  });
  const unworded = sameId.filter(({ sameWording }) => sameWording === undefined);
  const trustIds =
    unworded.filter(({ sameGoldAnswer }) => sameGoldAnswer).length >= AGREEING_GOLD_ANSWERS * unworded.length;
  return sameId
    .filter(({ sameGoldAnswer, sameWording }) => sameGoldAnswer && (sameWording ?? trustIds))
    .map(({ item }) => item);
}

export function sharedByAll([first, ...others]: Entry[]): string[] {
  if (!first) return [];
  const shared = others.map((other) => new Set(sharedItems(first, other)));
  return [...first.condition.items.keys()].filter((item) => shared.every((items) => items.has(item)));
}
