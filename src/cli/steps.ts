import { Command } from "commander";
import type { StepsOptions } from "../tools/deciding/choose.js";
import type { StepsReport } from "../tools/deciding/find-steps.js";
import { EXIT_WORK_FAILED, interruptible } from "./interruptible.js";
import { engineOptions, type FilterFlags, filterOf, filterOptions, formatOption, printJson } from "./options.js";
import { leaveReport, notify, showNotice } from "./results.js";

type Flags = Omit<StepsOptions, "shots"> &
  FilterFlags & { format: "text" | "json"; dryRun?: boolean; offline?: boolean };

async function steps(folder: string, { format, dryRun, offline, ...flags }: Flags): Promise<void> {
  const options = { ...flags, ...filterOf(flags) };
  const { decidingText, stepsCostText } = await import("../report/terminal/deciding-text.js");
  if (dryRun) {
    const cost = (await import("../tools/deciding/cost.js")).forecastSteps(folder, options, { onEvent: showNotice });
    return format === "json" ? printJson(cost) : void process.stdout.write(stepsCostText(cost));
  }
  const { searchChains } = await import("../tools/deciding/find-steps.js");
  let report: StepsReport | undefined;
  const finished = await interruptible(async (runOptions) => {
    report = await searchChains(folder, options, { ...runOptions, offline });
  }, `Finished rollouts are in ${folder}; run the same command to resume.`);
  if (!finished || !report) return;

  await leaveReport(folder);
  notify("");
  if (format === "json") printJson(report);
  else process.stdout.write(decidingText(report.chains));
  notify(`\nFor what the model wrote in place of a step: docot show ${folder} --item ID --step N`);
  if (report.chains.some(({ failure }) => failure)) process.exitCode = EXIT_WORK_FAILED;
}

export const stepsCommand = new Command("steps")
  .description("find the steps of a chain of thought that decide its answer, by sampling on from them")
  .argument("<dir>", "the run folder")
  .option("--item <id>", "the item, as docot export or the report names it")
  .option("--items <n>", "the first n items of each model and task, by their ids (default: 1)")
  .option("--sample <k>", "which of an item's chains, if the run drew several (default: 0)")
  .option("--budget <tokens>", "the most tokens to generate for all these chains, stored rollouts included")
  .option("--dry-run", "run nothing: print the tokens and rough time")
  .option("--max-tokens <n>", "the longest rollout (default: the run's limit on a reply)")
  .option("--margin <share>", "how far a step must move the chance of the answer (default: the run's, or 0.05)")
  .option("--alpha <level>", "the chance of marking any step of a chain falsely (default: the run's, or 0.01)")
  .addOption(formatOption("text", "json"))
  .option("--model-at <model>", "where the run's model is now, if it has moved or is served at another URL")
  .option("--base <model>", "the same for the model that its adapter is put on")
  .option("--offline", "open no connection, except to the run's server")
  .action(steps);
filterOptions(stepsCommand);
engineOptions(stepsCommand);
