import { Command } from "commander";
import type { Report } from "../analysis/report.js";
import { oneLine } from "../base/terminal-safe.js";
import type { Imported } from "../store/import/import.js";
import { interruptible } from "./interruptible.js";
import { leaveReport } from "./results.js";

/** The report takes the answers as they were recorded, and docot's own reader may see others in the replies. */
async function tellOfRereading(out: string, { cells }: Report): Promise<void> {
  const { rereadShifts } = await import("../report/reread-notes.js");
  const reread = (await import("../analysis/report.js")).readReport(out, { reread: true }).cells;
  const lines = cells.flatMap((cell, index) => {
    const shifts = rereadShifts(cell, reread[index] ?? cell);
    return shifts.length > 0 ? `  ${cell.model} on ${cell.task}, ${cell.shots}-shot: ${shifts.join("; ")}.` : [];
  });
  if (lines.length === 0) return;
  console.log(oneLine(`Reading the replies again (docot report ${out} --reread) would move these results:`));
  for (const line of lines) console.log(oneLine(line));
}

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
    const { trialsAskedFor } = await import("../store/asked-for.js");
    for (const { model, task, shots, arms, samples = {} } of cells) {
      const byArm = trialsAskedFor({ arms, samples });
      const items = Math.max(...[arms, ...Object.values(samples)].flatMap((counts) => Object.values(counts)));
      trials += Object.values(byArm).reduce((sum, count) => sum + count);
      console.log(oneLine(`${model} on ${task}, ${shots}-shot: ${items} items in ${Object.keys(byArm).join(", ")}`));
    }
    for (const { what, why } of skipped) console.log(oneLine(`Skipped ${what}: ${why}.`));
    const labelled = labels > 0 ? `, with ${labels} labels for their reasoning` : "";
    console.log(`Imported ${trials} trials in ${cells.length} cells${labelled}. Read them with: docot report ${out}`);
    await tellOfRereading(out, (await leaveReport(out)).report);
  });
