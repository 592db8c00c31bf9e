import { ARMS, DEFAULT_ARMS } from "../design/arms.js";
import { BENCHMARKS } from "../tasks/datasets/benchmarks.js";
import { datasetFile } from "../tasks/datasets/cache.js";
import { DATASETS, type DatasetName } from "../tasks/datasets/datasets.js";
import { PAPER_TASKS } from "../tasks/datasets/paper-tasks.js";
import { createTask, GENERATORS } from "../tasks/registry.js";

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
