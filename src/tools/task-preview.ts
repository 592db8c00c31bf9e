import type { RunOptions } from "../base/events.js";
import { ARMS, DEFAULT_ARMS } from "../design/arms.js";
import { imaginedTrials } from "../design/request.js";
import { chatFrame } from "../engines/chat-frame.js";
import { promptText } from "../engines/engine.js";
import type { Settings } from "../run/spec/spec.js";
import { plansOf, workloadsOf } from "../run/workloads.js";
import { BENCHMARKS } from "../tasks/datasets/benchmarks.js";
import { datasetFile } from "../tasks/datasets/cache.js";
import { DATASETS, type DatasetName } from "../tasks/datasets/datasets.js";
import { PAPER_TASKS } from "../tasks/datasets/paper-tasks.js";
import type { TaskEntry } from "../tasks/entries.js";
import type { AnswerFormat } from "../tasks/formats/format.js";
import type { Item } from "../tasks/item.js";
import { createTask, GENERATORS } from "../tasks/registry.js";

export interface TaskPreview {
  task: string;
  /** The name of its answer format. */
  kind: string;
  shots: number;
  items: Item[];
  /** For the first item, as a model with no chat template gets them. Null for an arm that would be skipped. */
  prompts: Record<string, string | null>;
  notApplicable: string[];
}

const STAND_IN = "The model's own steps stand here. They hold 2 or 3 facts. The last fact gives 1 result.";

/** A reply as it might be: with the gold reasoning, if there is any. */
export const imaginedReply = ({ reasoning = STAND_IN, answer }: Item, format: AnswerFormat) =>
  `${reasoning}\nAnswer: ${format.conclusion(answer)}`;

/** A task's items and prompts, at the first number of shots. It needs no model. */
export async function previewTask(entry: TaskEntry, settings: Settings, options: RunOptions): Promise<TaskPreview> {
  const workloads = await workloadsOf({ ...settings, tasks: [entry], shots: settings.shots.slice(0, 1) }, options);
  const [plan] = plansOf(workloads, settings, "", chatFrame({ template: null }, ""));
  const first = plan?.items[0];
  if (!plan || !first) throw new Error("A task has at least one item.");
  const { id, design, items, arms, notApplicable } = plan;
  const prompts = imaginedTrials(design, first, arms, imaginedReply(first, design.task.format)).map(
    ([arm, planned]) => {
      return [arm.name, "request" in planned ? promptText(planned.request.prompt) : null];
    },
  );
  return {
    task: id.task,
    kind: design.task.format.name,
    shots: id.shots,
    items,
    prompts: Object.fromEntries(prompts),
    notApplicable,
  };
}

export interface TaskListing {
  name: string;
  /** By default. */
  items: number;
  /** The default arms that apply to it. */
  arms: string[];
  /** Whether its items are on this machine. Generated tasks always are. */
  present: boolean;
  /** Upstream files that the cache lacks. */
  missing: string[];
  licence: string | null;
}

const WITHOUT_GOLD_REASONING = DEFAULT_ARMS.filter((name) =>
  ARMS.some((arm) => arm.name === name && arm.reasoning !== "gold"),
);

export function listTasks(): TaskListing[] {
  const generated = [...GENERATORS].map(([kind, { size }]) => ({
    name: `${kind}:<${size}>`,
    items: createTask(`${kind}:2`, 0).items().length,
    arms: DEFAULT_ARMS,
    present: true,
    missing: [],
    licence: null,
  }));
  const ofPaper = Object.entries(DATASETS).map(([name, dataset]) => {
    const { size, goldReasoning } = PAPER_TASKS[name as DatasetName];
    return [name, { ...dataset, size, hasGoldReasoning: goldReasoning !== undefined }] as const;
  });
  const published = [...ofPaper, ...Object.entries(BENCHMARKS)].map(
    ([name, { files, licence, size, hasGoldReasoning }]) => {
      const missing = files.filter(({ role }) => !datasetFile(name, role));
      const present = missing.every(({ role }) => role !== "items");
      const arms = hasGoldReasoning ? DEFAULT_ARMS : WITHOUT_GOLD_REASONING;
      return { name, items: size, arms, present, missing: missing.map(({ path }) => path), licence };
    },
  );
  return [...generated, ...published];
}
