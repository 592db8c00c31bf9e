import type { RunOptions } from "../../base/events.js";
import type { Item } from "../item.js";
import { listedTask } from "../listed.js";
import { deductionTask, LOGIC_NOUN } from "../logic/deduction.js";
import { prove, statementOf } from "../logic/explain.js";
import { FOLIO_EXAMPLES } from "../logic/worked-examples/folio.js";
import { LOGIQA_EXAMPLES } from "../logic/worked-examples/logiqa.js";
import type { Task } from "../task.js";
import type { DatasetName } from "./datasets.js";
import { datasetItems, seededOrder } from "./items.js";

interface PaperTask {
  noun: string;
  /** The paper's. */
  size: number;
  goldReasoning?(item: Item): string | undefined;
  demonstrations(seed: number, count: number, options: RunOptions): Item[] | Promise<Item[]>;
}

/** About the length of a ProofWriter proof. */
const DEMONSTRATED_DEPTH = 3;

export const PAPER_TASKS: Record<DatasetName, PaperTask> = {
  gsm8k: {
    noun: "math problem",
    size: 500,
    goldReasoning: ({ reasoning }) => reasoning,
    demonstrations: async (seed, count, options) =>
      count === 0 ? [] : seededOrder(await datasetItems("gsm8k", "demonstrations", options), seed, "gsm8k train"),
  },
  proofwriter: {
    noun: LOGIC_NOUN,
    size: 600,
    goldReasoning: ({ context = "", question }) => prove(context, statementOf(question)).reasoning,
    demonstrations: (seed, count) => deductionTask(DEMONSTRATED_DEPTH, seed).demonstrations(count),
  },
  folio: { noun: LOGIC_NOUN, size: 204, demonstrations: () => FOLIO_EXAMPLES },
  logiqa: { noun: LOGIC_NOUN, size: 600, demonstrations: () => LOGIQA_EXAMPLES },
};

export async function paperTask(name: DatasetName, seed: number, shots: number, options: RunOptions): Promise<Task> {
  const { noun, size, goldReasoning, demonstrations } = PAPER_TASKS[name];
  const items = seededOrder(await datasetItems(name, "items", options), seed, name);
  return listedTask({
    name,
    noun,
    items: items.map((item) => ({ ...item, reasoning: goldReasoning?.(item) })),
    defaultItems: size,
    demonstrations: await demonstrations(seed, shots, options),
  });
}
