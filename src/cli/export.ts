import { once } from "node:events";
import { Command, Option } from "commander";

export const exportCommand = new Command("export")
  .description("print a run's trials, one a line")
  .argument("<dir>", "the run folder")
  .addOption(new Option("--format <format>", "how to print them").choices(["jsonl"]).default("jsonl"))
  .action(async (folder: string) => {
    const { readTrials } = await import("../analysis/trials.js");
    for (const trial of readTrials(folder)) {
      if (!process.stdout.write(`${JSON.stringify(trial)}\n`)) await once(process.stdout, "drain");
    }
  });
