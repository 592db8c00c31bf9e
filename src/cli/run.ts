import { Command, InvalidArgumentError, Option } from "commander";
import type { Watched } from "../run/watch.js";
import { EXIT_WORK_FAILED, interruptible } from "./interruptible.js";
import { alphaOption, engineOptions, formatOption, marginOption, repeated, samplingOptions } from "./options.js";
import { notify, parseRules, printResults, trainingOptions } from "./results.js";
import { specInput, taskOptions } from "./spec-flags.js";

type Flags = { format: "text" | "json"; require?: string[]; pid?: number } & Record<string, unknown>;

function processId(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text))
    throw new InvalidArgumentError("Give the training's process id, such as the shell's $!.");
  return Number(text);
}

async function run(file: string | undefined, { dryRun, format, require, watch, pid, ...flags }: Flags): Promise<void> {
  const rules = await parseRules(require);
  const { values, placeOf } = await specInput(file, flags);
  const spec = (await import("../run/spec/spec.js")).parseSpec(values, placeOf);
  if (dryRun) {
    const { forecast } = await import("../tools/forecast/forecast.js");
    const { forecastText } = await import("../report/terminal/forecast-text.js");
    await interruptible(
      async (options) => console.log(forecastText(await forecast(spec, options))),
      "Nothing was run.",
    );
    if (spec.shard) notify(`Trials, tokens and time are those of shard ${spec.shard} alone.`);
    return;
  }
  const { runExperiment } = await import("../run/run.js");
  const { settleLock } = await import("../base/lock.js");
  let watched: Watched | undefined;
  const finished = await interruptible(async (options) => {
    await settleLock(spec.out, options);
    if (watch) watched = await (await import("./watch.js")).watchWithPage(spec, options, pid);
    else await runExperiment(spec, options);
  }, `Finished trials are in ${spec.out}; run the same command to resume.`);
  if (!finished && !watched?.caughtUp) return;
  // A signal is how a watch ends.
  process.exitCode = undefined;

  const { failed } = await printResults(spec.out, { format, rules });
  if (spec.shard) notify(`This is shard ${spec.shard} alone. Join all the shards with: docot merge DIR... --out DIR`);
  if (failed > 0) notify(`${failed} trials failed and are not scored. Run the same command to try them again.`);
  if (failed > 0 || watched?.refused) process.exitCode ??= EXIT_WORK_FAILED;
}

export const runCommand = new Command("run")
  .description("run or resume an experiment, and print its results")
  .argument("[experiment.yaml]", "a file with the same settings; flags override it")
  .option(
    "--model <model>",
    "a name or family from `docot models`, a GGUF file, a checkpoint or PEFT adapter folder, a Trainer's output folder, hf:<owner>/<repo>[:<quant>], onnx:<repo or folder>, or http://HOST:PORT/v1[#name]; LABEL=<model> names it in reports; may repeat, and the order is kept",
    repeated,
  )
  .option("--base <model>", "the model that adapters are put on (default: the one that each names)")
  .option("--every <k>", "of the checkpoints in a Trainer's output folder, run every kth and the last (default: 1)")
  .addOption(new Option("--watch", "test each checkpoint as the trainer saves it, until Ctrl-C").conflicts("dryRun"))
  .addOption(
    new Option("--pid <id>", "as --watch, but end once that process has ended and its checkpoints are tested")
      .argParser(processId)
      .implies({ watch: true })
      .conflicts("dryRun"),
  )
  .option(
    "--task <task>",
    "one of `docot tasks`, a JSONL, JSON, CSV, TSV, Excel or Parquet file, a folder of them, or hf:OWNER/DATASET; may repeat",
    repeated,
  )
  .option("--placement <turn>", "whose turn holds the fixed reasoning: assistant or user (default: assistant)")
  .option("--chat <use>", "auto, or off to send every model the same plain text (default: auto)")
  .option("--thinking <use>", "auto, on, or off to test a thinking model's visible reasoning (default: auto)")
  .option(
    "--rewriter <model>",
    "a model that restates the reasoning for paraphrase, and negates assertions for corrupt on logic tasks (default: rules negate)",
  )
  .addOption(marginOption())
  .addOption(alphaOption())
  .option(
    "--until-settled",
    "measure the sizes on 64 items, and go on only until each verdict is settled; --items is the cap",
  )
  .option("--no-until-settled", "run every item, though the experiment file says to stop")
  .option("--precision <w>", "as --until-settled, with enough items to know each size to ±w, such as 0.1");
samplingOptions(runCommand);
runCommand
  .option("--max-tokens <n>", "the longest reply (default: 1024, or 8192 for one that thinks)")
  .option("--out <dir>", "the run folder (default: runs/<first task>-seed<seed>)")
  .option("--shard <i/n>", "run every nth item, from the ith; i goes from 1 to n, and `docot merge` joins the folders")
  .option("--dry-run", "run nothing: print the trials, tokens, rough time and the smallest effect that would show")
  .addOption(formatOption("text", "json").conflicts("dryRun"))
  .action(run);
trainingOptions(runCommand);
taskOptions(runCommand);
engineOptions(runCommand);
