import { Command } from "commander";
import type { Merged } from "../store/merge/merge.js";
import { EXIT_WORK_FAILED, interruptible } from "./interruptible.js";
import { notify, printResults } from "./results.js";

async function merge(folders: string[], { out }: { out: string }): Promise<void> {
  const { mergeRuns } = await import("../store/merge/merge.js");
  let merged: Merged | undefined;
  await interruptible(async (options) => {
    merged = await mergeRuns(folders, out, options);
  }, "The shards are untouched; run the same command to finish the merge.");
  if (!merged) return;

  notify(`Added ${merged.added} trials.`);
  const { failed, pending } = await printResults(out);
  const problems = [
    ...(pending > 0 ? [...merged.gaps, `${pending} trials have not been run.`] : []),
    ...(merged.lacksModels ? ["No shard has reached the run's last model."] : []),
    ...(failed > 0 ? [`${failed} trials failed and are not scored.`] : []),
  ];
  if (problems.length === 0) return;
  for (const problem of problems) notify(problem);
  notify(`Run those shards again and repeat the merge, or finish the run with --out ${out} and no --shard.`);
  process.exitCode = EXIT_WORK_FAILED;
}

export const mergeCommand = new Command("merge")
  .description("join the shards of a run into one run folder, and print its results")
  .argument("<dir...>", "the shards' folders")
  .requiredOption("--out <dir>", "the run folder: a new one, or that of an earlier merge")
  .action(merge);
