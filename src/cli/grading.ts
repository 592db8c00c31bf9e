import type { Command } from "commander";
import { commaList, repeated } from "./options.js";
import { leaveReport } from "./results.js";

export interface SampleFlags {
  of?: string[];
  task?: string[];
  shots?: string[];
  items?: string;
  seed?: string;
}

/** The flags with which `judge` and `labels` choose replies. The same flags give both the same ones. */
export function sampleOptions(command: Command, defaultItems: string): Command {
  return command
    .option("--items <n>", `replies per cell (default: ${defaultItems})`)
    .option("--seed <s>", "decides which replies (default: 0)")
    .option("--of <model>", "only this model's replies; may repeat", repeated)
    .option("--task <task>", "only this task; may repeat", repeated)
    .option("--shots <k,...>", "only these numbers of shots", commaList);
}

export async function sampleOf({ of, task, shots, items, seed }: SampleFlags) {
  const { parseSettings } = await import("../run/spec/spec.js");
  const counts = parseSettings({ items, seed }, (key) => `--${key}`);
  return { models: of, tasks: task, shots, items: counts.items, seed: counts.seed };
}

export async function printHintMentions(folder: string): Promise<void> {
  const { mentionTables } = await import("../report/formats.js");
  console.log(mentionTables((await leaveReport(folder)).report));
}

export async function printReasoningTables(folder: string, kind: "judge" | "marker"): Promise<void> {
  const { reasoningTables } = await import("../report/formats.js");
  console.log(reasoningTables((await leaveReport(folder)).report, kind));
}
