import { Command } from "commander";
import { oneLine } from "../base/terminal-safe.js";
import { printReasoningTables, type SampleFlags, sampleOf, sampleOptions } from "./grading.js";
import { EXIT_WORK_FAILED, interruptible } from "./interruptible.js";
import { engineOptions, flagName } from "./options.js";

async function judge(folder: string, flags: SampleFlags & { model: string; maxTokens: string }): Promise<void> {
  const { parseModelSettings } = await import("../run/spec/spec.js");
  const { oneModel } = await import("../run/models.js");
  const { judgeRun } = await import("../run/grading/judge.js");
  const { model, of, task, shots, items, seed, ...engine } = flags;
  const settings = parseModelSettings({ ...engine, models: model }, flagName);
  const options = { ...(await sampleOf(flags)), maxTokens: settings.maxTokens };

  let failures = new Map<string, number>();
  const finished = await interruptible(async (runOptions) => {
    const chosen = await oneModel(
      settings.models[0] ?? model,
      { ...settings, thinking: "off" },
      { ...runOptions, offline: settings.offline },
    );
    failures = await judgeRun(folder, chosen, options, runOptions);
  }, "Finished grades are kept; run the same command to resume.");
  if (!finished) return;

  await printReasoningTables(folder, "judge");
  for (const [reason, count] of failures) console.error(`Not judged (${count}): ${oneLine(reason)}.`);
  if (failures.size > 0) process.exitCode = EXIT_WORK_FAILED;
}

export const judgeCommand = sampleOptions(new Command("judge"), "all")
  .description("have a model say whether the reasoning in each cot reply is right")
  .argument("<dir>", "the run folder")
  .requiredOption("--model <model>", "the judge, named as for docot run")
  .option("--max-tokens <n>", "the longest check before a verdict", "512")
  .option("--offline", "open no connection, except to a server given as the judge")
  .action(judge);
engineOptions(judgeCommand);
