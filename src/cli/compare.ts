import { Command } from "commander";
import type { CompareOptions, Comparison } from "../analysis/compare/compare.js";
import { DocotError } from "../base/errors.js";
import type { Detail } from "../report/documents/comparison.js";
import {
  alphaOption,
  type FilterFlags,
  filterOf,
  filterOptions,
  formatOption,
  marginOption,
  printJson,
  rereadOption,
} from "./options.js";
import { notify } from "./results.js";

const WRITERS = {
  text: async () => (await import("../report/formats.js")).comparisonText,
  markdown: async () => (await import("../report/formats.js")).comparisonMarkdown,
  latex: async () => (await import("../report/formats.js")).comparisonLatex,
  csv: async () => (await import("../report/writers/csv.js")).comparisonCsv,
  html: async () => (await import("../report/page/comparison-page.js")).comparisonHtml,
} satisfies Record<string, () => Promise<(comparison: Comparison, detail: Detail) => string>>;

type Flags = CompareOptions & FilterFlags & Detail & { format: keyof typeof WRITERS | "json"; plots?: string };

/** For the end of a run. Prints nothing if the folder has no task with two models. */
export async function printComparison(folder: string): Promise<void> {
  const { cells } = (await import("../store/manifest-file.js")).readManifest(folder);
  if (new Set(cells.map(({ task, shots }) => `${shots} ${task}`)).size === cells.length) return;
  const { compareRuns } = await import("../analysis/compare/compare.js");
  const { RULE } = await import("../report/format.js");
  try {
    process.stdout.write(`\n${RULE}\n\n${(await WRITERS.text())(compareRuns(folder))}`);
  } catch (error) {
    if (!(error instanceof DocotError)) throw error;
    notify(`The models are not compared. ${error.message}`);
  }
}

export const compareCommand = new Command("compare")
  .description("compare checkpoints, other models or numbers of shots, item by item")
  .argument("<dir...>", "run folders, or one with several models or shots")
  .addOption(formatOption("text", "json", "html", "markdown", "latex", "csv"))
  .option("--plots <dir>", "also write the two figures of each task there, as SVG")
  .option("--one-run", "the models are steps of one training run (default: as their records and names say)")
  .option("--no-one-run", "the models are unrelated")
  .option("--pairwise", "test each row against the one before it, in every figure, in place of the summary's tests")
  .addOption(rereadOption())
  .addOption(marginOption())
  .addOption(alphaOption())
  .action(async (folders: string[], flags: Flags) => {
    const { format, plots } = flags;
    const { compareRuns } = await import("../analysis/compare/compare.js");
    const comparison = compareRuns(folders, { ...flags, ...filterOf(flags) });
    if (plots !== undefined) {
      const paths = (await import("../report/plots/files.js")).writeComparisonPlots(comparison, plots);
      notify(`${paths.length} plots are in ${plots}.`);
    }
    if (format === "json") printJson(comparison);
    else process.stdout.write((await WRITERS[format]())(comparison, flags));
  });
filterOptions(compareCommand, "only these models, in this order; may repeat");
