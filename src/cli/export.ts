import { once } from "node:events";
import { Command } from "commander";
import { formatOption, rereadOption } from "./options.js";

export const exportCommand = new Command("export")
  .description("print a run's trials, as JSON lines or CSV")
  .argument("<dir>", "the run folder")
  .addOption(formatOption("jsonl", "csv"))
  .addOption(rereadOption())
  .action(async (folder: string, { format, reread }: { format: "jsonl" | "csv"; reread?: boolean }) => {
    const { readTrials } = await import("../analysis/trials.js");
    const { exportedLines } = await import("../report/tables/exported.js");
    for (const line of exportedLines(readTrials(folder, { reread }), format)) {
      if (!process.stdout.write(line)) await once(process.stdout, "drain");
    }
  });
