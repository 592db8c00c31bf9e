import { Command } from "commander";
import { oneLine } from "../base/terminal-safe.js";
import type { Imported } from "../store/import/import.js";
import { interruptible } from "./interruptible.js";
import { leaveReport } from "./results.js";

export const importCommand = new Command("import")
  .description("make a run folder of the paper's released replies, or of trials in docot's JSONL")
  .argument("<source...>", "folders or files, plain or gzipped")
  .requiredOption("--out <dir>", "the new run folder")
  .action(async (sources: string[], { out }: { out: string }) => {
    const { importRun } = await import("../store/import/import.js");
    let imported: Imported | undefined;
    await interruptible(async (options) => {
      imported = await importRun(sources, out, options);
    }, `An import makes ${out} whole or not at all.`);
    if (!imported) return;

    const { cells, labels, skipped } = imported;
    let trials = 0;
    for (const { model, task, shots, arms } of cells) {
      const counts = Object.values(arms);
      trials += counts.reduce((sum, count) => sum + count);
      console.log(
        oneLine(`${model} on ${task}, ${shots}-shot: ${Math.max(...counts)} items in ${Object.keys(arms).join(", ")}`),
      );
    }
    for (const { what, why } of skipped) console.log(oneLine(`Skipped ${what}: ${why}.`));
    const labelled = labels > 0 ? `, with ${labels} labels for their reasoning` : "";
    console.log(`Imported ${trials} trials in ${cells.length} cells${labelled}. Read them with: docot report ${out}`);
    await leaveReport(out);
  });
