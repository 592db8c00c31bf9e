import { join } from "node:path";
import { Command, Option } from "commander";
import { oneLine } from "../base/terminal-safe.js";
import { printReasoningTables, type SampleFlags, sampleOf, sampleOptions } from "./grading.js";
import { showNotice } from "./results.js";

const DEFAULT_ITEMS = "100";

async function labels(folder: string, flags: SampleFlags & { out?: string; read?: string[]; marker?: string }) {
  const { readSheets, writeSheet } = await import("../tools/grading/sheet.js");
  if (flags.read) {
    const { labels, replaced, blank } = await readSheets(folder, flags.read, flags.marker, { onEvent: showNotice });
    const markers = [...new Set(labels.map(({ by }) => oneLine(by)))].join(", ");
    const changed = replaced > 0 ? ` ${replaced} replace another label under the same name.` : "";
    console.error(`Stored ${labels.length} labels from ${markers}; ${blank} rows were not marked.${changed}\n`);
    await printReasoningTables(folder, "marker");
    return;
  }
  const out = flags.out ?? join(folder, "sample.csv");
  const count = writeSheet(folder, out, await sampleOf({ items: DEFAULT_ITEMS, ...flags }));
  console.log(`Wrote ${count} replies to ${out}. Give each marker a copy.
In "label", write right if every step holds and the steps lead to the gold answer, and otherwise wrong (or unsure).
In "marker", write a name. Then: docot labels ${folder} --read FILE...`);
}

export const labelsCommand = sampleOptions(new Command("labels"), DEFAULT_ITEMS)
  .description("write a sample of cot replies as CSV for people to mark, or read their marks")
  .argument("<dir>", "the run folder")
  .option("--out <file>", "where to write the sample (default: sample.csv in the run folder)")
  .addOption(
    new Option("--read <file...>", "store the marks in these sheets").conflicts([
      "out",
      "items",
      "seed",
      "of",
      "task",
      "shots",
    ]),
  )
  .option("--marker <name>", "with --read: who marked a sheet that names nobody (default: the file's name)")
  .action(labels);
