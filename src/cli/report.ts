import { Command } from "commander";
import type { ReportOptions } from "../analysis/options.js";
import { alphaOption, formatOption, marginOption, printJson, rereadOption } from "./options.js";

export const reportCommand = new Command("report")
  .description("print a run's results again, with no model")
  .argument("<dir>", "the run folder")
  .addOption(formatOption("text", "json"))
  .addOption(rereadOption())
  .addOption(marginOption())
  .addOption(alphaOption())
  .action(async (folder: string, { format, ...options }: ReportOptions & { format: "text" | "json" }) => {
    const report = (await import("../analysis/report.js")).readReport(folder, options);
    if (format === "json") printJson(report);
    else process.stdout.write((await import("../report/text.js")).reportText(report));
  });
