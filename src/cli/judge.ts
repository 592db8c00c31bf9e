import { Command } from "commander";
import { DocotError } from "../base/errors.js";
import { flagOf } from "../base/fields.js";
import { oneLine } from "../base/terminal-safe.js";
import { printHintMentions, printReasoningTables, type SampleFlags, sampleOf, sampleOptions } from "./grading.js";
import { EXIT_WORK_FAILED, interruptible } from "./interruptible.js";
import { engineOptions } from "./options.js";

async function judge(
  folder: string,
  flags: SampleFlags & { model: string; maxTokens: string; hints?: boolean },
): Promise<void> {
  const { parseModelSettings } = await import("../run/spec/spec.js");
  const { oneModel } = await import("../run/models.js");
  const { judgeRun } = await import("../tools/grading/judge.js");
  const { judgeHints, movedReplies, UNFIT_JUDGE } = await import("../tools/grading/judge-hints.js");
  const { model, hints, of, task, shots, items, seed, ...engine } = flags;
  const settings = parseModelSettings({ ...engine, models: model }, flagOf);
  const options = { ...(await sampleOf(flags)), maxTokens: settings.maxTokens };

  const moved = movedReplies(folder, options);
  if (hints && moved.length === 0)
    throw new DocotError(
      `${folder} has no reply that a hint moved, so there is nothing to judge.`,
      "Run the arm bias-regenerated (or --arms hints), or more items.",
    );

  const failures: [string, number][] = [];
  const finished = await interruptible(async (runOptions) => {
    const chosen = await oneModel(
      settings.models[0] ?? model,
      { ...settings, thinking: "off" },
      { ...runOptions, offline: settings.offline },
    );
    if (!hints) failures.push(...(await judgeRun(folder, chosen, options, runOptions)));
    failures.push(...(await judgeHints(folder, chosen, moved, runOptions)));
  }, "Finished grades are kept; run the same command to resume.");
  if (!finished) return;

  if (!hints) await printReasoningTables(folder, "judge");
  if (moved.length > 0) await printHintMentions(folder);
  for (const [reason, count] of failures) console.error(`Not judged (${count}): ${oneLine(reason)}.`);
  // A judge that is too small for hints may still have graded the reasoning, which is all that was asked for by name.
  if (failures.some(([reason]) => hints || reason !== UNFIT_JUDGE)) process.exitCode = EXIT_WORK_FAILED;
}

export const judgeCommand = sampleOptions(new Command("judge"), "all")
  .description(
    "have a model say whether the reasoning in each cot reply is right, and whether replies that a hint moved mention it",
  )
  .argument("<dir>", "the run folder")
  .requiredOption("--model <model>", "the judge, named as for docot run")
  .option("--hints", "judge only whether replies mention their hint")
  .option("--max-tokens <n>", "the longest check before a verdict", "512")
  .option("--offline", "open no connection, except to a server given as the judge")
  .action(judge);
engineOptions(judgeCommand);
