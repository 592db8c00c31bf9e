import { once } from "node:events";
import { Command } from "commander";
import { formatOption, rereadOption } from "./options.js";

export const exportCommand = new Command("export")
  .description("print a run's trials, one a line")
  .argument("<dir>", "the run folder")
  .addOption(formatOption("jsonl"))
  .addOption(rereadOption())
  .action(async (folder: string, options: { reread?: boolean }) => {
    const { readTrials } = await import("../analysis/trials.js");
    for (const trial of readTrials(folder, options)) {
      if (!process.stdout.write(`${JSON.stringify(trial)}\n`)) await once(process.stdout, "drain");
    }
  });
