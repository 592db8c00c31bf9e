import { catalogueEntryOf, readCatalogue, STAGES, type Stage } from "../../engines/models/catalogue.js";
import type { ModelEntry } from "../../store/manifest.js";
import type { ObservedRun } from "../observations.js";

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
  model: Pick<ModelEntry, "source" | "stage"> | undefined,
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

const stepOf = (name: string) => name.match(/(?:checkpoint|ckpt|step|epoch|iter)[-_ ]?(\d+)/i)?.[1];

/** Sorts by stage, then by training step. A model with neither keeps the place it was given in. */
export function inTrainingOrder<T extends { name: string; stage: Stage | null }>(models: T[]): T[] {
  const isPlaced = ({ name, stage }: T) => stage !== null || stepOf(name) !== undefined;
  // A numbered checkpoint of no known stage comes after the base model.
  const rank = ({ stage }: T) => (stage ? STAGES.indexOf(stage) : 0.5);
  const step = ({ name }: T) => Number(stepOf(name) ?? Number.MAX_SAFE_INTEGER);
  const sorted = models.filter(isPlaced).sort((a, b) => rank(a) - rank(b) || step(a) - step(b));
  return models.map((model) => (isPlaced(model) ? (sorted.shift() as T) : model));
}

/** Folders and their models keep the order that the user gave. Only imported models, which were given none, are sorted. */
export function inUsersOrder<T extends { name: string; stage: Stage | null; run: ObservedRun }>(models: T[]): T[] {
  return [...new Set(models.map(({ run }) => run))].flatMap((run) => {
    const own = models.filter((model) => model.run === run);
    return run.manifest.imported ? inTrainingOrder(own) : own;
  });
}
