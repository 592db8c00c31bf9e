import { Command } from "commander";
import type { ReportOptions } from "../analysis/options.js";
import { alphaOption, commaList, formatOption, marginOption, printJson, repeated, rereadOption } from "./options.js";

type Flags = ReportOptions & { format: "text" | "json"; model?: string[]; task?: string[]; shots?: string[] };

export const compareCommand = new Command("compare")
  .description("compare checkpoints, or numbers of shots, item by item")
  .argument("<dir...>", "run folders, or one with several models or shots")
  .option("--model <name>", "only these models, in this order; may repeat (default: all, in training order)", repeated)
  .option("--task <task>", "only these tasks; may repeat", repeated)
  .option("--shots <k,...>", "only these numbers of shots", commaList)
  .addOption(formatOption("text", "json"))
  .addOption(rereadOption())
  .addOption(marginOption())
  .addOption(alphaOption())
  .action(async (folders: string[], { format, model, task, ...options }: Flags) => {
    const { compareRuns } = await import("../analysis/compare/compare.js");
    const comparison = compareRuns(folders, { ...options, models: model, tasks: task });
    if (format === "json") printJson(comparison);
    else process.stdout.write((await import("../report/terminal/comparison-text.js")).comparisonText(comparison));
  });
