import { Command } from "commander";
import { commaList, repeated, rereadOption } from "./options.js";

interface Flags {
  item: string;
  model?: string[];
  task?: string[];
  shots?: string[];
  arm?: string[];
  prompts?: boolean;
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
  .addOption(rereadOption())
  .action(async (folder: string, { item, model, task, shots, arm, prompts, reread }: Flags) => {
    const { readItem } = await import("../analysis/item.js");
    const { itemText } = await import("../report/terminal/item-text.js");
    const views = readItem(folder, item, { models: model, tasks: task, shots, arms: arm, reread });
    process.stdout.write(itemText(views, prompts));
  });
