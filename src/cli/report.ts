import { once } from "node:events";
import { Command } from "commander";
import type { ReportOptions } from "../analysis/options.js";
import type { Report } from "../analysis/report.js";
import { DocotError } from "../base/errors.js";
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
import { enforceRules, notify, parseRules, trainingOptions } from "./results.js";

const WRITERS = {
  text: async () => (await import("../report/formats.js")).reportText,
  markdown: async () => (await import("../report/formats.js")).markdownReport,
  latex: async () => (await import("../report/formats.js")).latexReport,
  csv: async () => (await import("../report/writers/csv.js")).csvReport,
} satisfies Record<string, () => Promise<(report: Report) => string>>;

interface Options extends ReportOptions {
  format: keyof typeof WRITERS | "json" | "html";
  plots?: string;
  tensorboard?: string;
  require?: string[];
}

async function drawings(folder: string, { format, plots, ...options }: Options): Promise<Report> {
  const { withAnalysedRun } = await import("../report/page/analysed-run.js");
  return withAnalysedRun(folder, options, async (run) => {
    if (plots !== undefined) {
      const paths = (await import("../report/plots/files.js")).writePlots(run, plots);
      console.error(`${paths.length} plots are in ${plots}.`);
    }
    if (format !== "html") return run.report;
    for (const part of (await import("../report/page/page.js")).pageParts(run))
      if (!process.stdout.write(part)) await once(process.stdout, "drain");
    return run.report;
  });
}

async function writeTensorBoard(folder: string, report: Report, logFolder: string): Promise<void> {
  const { TensorBoard } = await import("../run/tensorboard.js");
  const { metricsOf } = await import("../analysis/metrics.js");
  const { readManifest } = await import("../store/manifest-file.js");
  const rows = metricsOf(readManifest(folder), report.cells, report);
  await new TensorBoard(logFolder, folder).write(rows);
}

async function printReport(folder: string, flags: Options & FilterFlags): Promise<void> {
  const options = { ...flags, ...filterOf(flags) };
  const { format, plots, tensorboard, by } = options;
  if (by !== undefined && format === "html")
    throw new DocotError("The page has no breakdown by a column.", "Use --by with text, markdown, csv, latex or json.");
  const rules = await parseRules(options.require);
  const report =
    format === "html" || plots !== undefined
      ? await drawings(folder, options)
      : (await import("../analysis/report.js")).readReport(folder, options);
  if (tensorboard !== undefined) await writeTensorBoard(folder, report, tensorboard);
  const ofRules = await enforceRules(rules, report);
  if (format === "json") printJson(report);
  else if (format !== "html") process.stdout.write((await WRITERS[format]())(report));
  ofRules.forEach(notify);
}

export const reportCommand = new Command("report")
  .description("print a run's results again, with no model")
  .argument("<dir>", "the run folder")
  .addOption(formatOption("text", "json", "html", "markdown", "latex", "csv"))
  .option("--plots <dir>", "also write every plot there, as SVG")
  .option("--by <column>", "also give the results for each value of a column of the items' file, such as subject")
  .addOption(rereadOption())
  .addOption(marginOption())
  .addOption(alphaOption())
  .action(printReport);
trainingOptions(reportCommand);
filterOptions(reportCommand);
