import { Command, Option } from "commander";

export const reportCommand = new Command("report")
  .description("print a run's results again, with no model")
  .argument("<dir>", "the run folder")
  .addOption(new Option("--format <format>", "how to print them").choices(["text", "json"]).default("text"))
  .action(async (folder: string, { format }: { format: "text" | "json" }) => {
    const { readReport } = await import("../analysis/report.js");
    const { reportText } = await import("../report/text.js");
    const report = readReport(folder);
    process.stdout.write(format === "json" ? `${JSON.stringify(report, null, 2)}\n` : reportText(report));
  });
