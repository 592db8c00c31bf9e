import { Command } from "commander";
import { commaList, repeated, rereadOption } from "./options.js";

interface Flags {
  item: string;
  model?: string[];
  task?: string[];
  shots?: string[];
  arm?: string[];
  prompts?: boolean;
  step?: string;
  reread?: boolean;
}

export const showCommand = new Command("show")
  .description("print one item's prompts, replies and answers")
  .argument("<dir>", "the run folder")
  .requiredOption("--item <id>", "the item, as docot export or the report names it")
  .option("--model <name>", "only these models; may repeat", repeated)
  .option("--task <task>", "only these tasks; may repeat", repeated)
  .option("--shots <k,...>", "only these numbers of shots", commaList)
  .option("--arm <a,...>", "only these arms", commaList)
  .option("--prompts", "print each prompt whole, and not only how it differs from its baseline's")
  .option("--step <n>", "print the rollouts that docot steps sampled in place of this step, from 1")
  .addOption(rereadOption())
  .action(async (folder: string, { item, model, task, shots, arm, prompts, reread, step }: Flags) => {
    const filter = { models: model, tasks: task, shots };
    const { readRolloutsAt, searchesOfItem } = await import("../analysis/deciding/chain-steps.js");
    if (step !== undefined) {
      const { rolloutsText } = await import("../report/terminal/deciding-text.js");
      return void process.stdout.write(rolloutsText(readRolloutsAt(folder, item, Number(step), filter), Number(step)));
    }
    const { readItem } = await import("../analysis/item.js");
    const { itemText } = await import("../report/terminal/item-text.js");
    const views = readItem(folder, item, { ...filter, arms: arm, reread });
    process.stdout.write(itemText(views, prompts));
    if (searchesOfItem(folder, item, filter).length > 0)
      console.error("\nIts chain has rollouts from docot steps. --step N prints those in place of step N.");
  });
