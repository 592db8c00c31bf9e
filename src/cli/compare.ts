import { Command } from "commander";
import type { CompareOptions, Comparison } from "../analysis/compare/compare.js";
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
filterOptions(compareCommand, "only these models, in this order but for checkpoints, which go by step; may repeat");
