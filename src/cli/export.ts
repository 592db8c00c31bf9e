import { once } from "node:events";
import { Command } from "commander";
import { formatOption, rereadOption } from "./options.js";
import { notify } from "./results.js";

export const exportCommand = new Command("export")
  .description("print a run's trials, as JSON lines or CSV")
  .argument("<dir>", "the run folder")
  .addOption(formatOption("jsonl", "csv"))
  .addOption(rereadOption())
  .action(async (folder: string, { format, reread }: { format: "jsonl" | "csv"; reread?: boolean }) => {
    const { readTrials } = await import("../analysis/trials.js");
    const { exportedLines } = await import("../report/writers/exported.js");
    const own = format === "csv" ? (await import("../store/item-columns.js")).columnNames(folder) : [];
    for (const line of exportedLines(readTrials(folder, { reread }), format, own)) {
      if (!process.stdout.write(line)) await once(process.stdout, "drain");
    }
    const { readManifest } = await import("../store/manifest-file.js");
    if (readManifest(folder).cells.some(({ settling }) => settling))
      notify(
        "This run used --until-settled, so ordinary tests and intervals on its trials are not valid. `docot import` keeps the stop, and the same command without the flag completes the run.",
      );
  });
