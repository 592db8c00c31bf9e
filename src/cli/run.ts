import { constants } from "node:os";
import { Command } from "commander";
import type { FullSpec } from "../experiment/spec.js";
import { ARM_NAMES } from "../interventions/arms.js";

const EXIT_TRIALS_FAILED = 3;

const repeated = (text: string, earlier: string[] = []) => [...earlier, text];
const commaList = (text: string, earlier: string[] = []) => [...earlier, ...text.split(",").map((part) => part.trim())];

async function specFrom(
  file: string | undefined,
  { model, task, ...rest }: Record<string, unknown>,
): Promise<FullSpec> {
  const { parseSpec } = await import("../experiment/spec.js");
  const fromFile = file === undefined ? undefined : (await import("../experiment/spec-file.js")).readSpecFile(file);
  const flags = Object.fromEntries(
    Object.entries({ models: model, tasks: task, ...rest }).filter(([, value]) => value !== undefined),
  );
  const flagName = (key: string) => `--${{ models: "model", tasks: "task", maxTokens: "max-tokens" }[key] ?? key}`;
  return parseSpec(
    { ...fromFile?.values, ...flags },
    (key) => (key in flags ? undefined : fromFile?.places.get(key)) ?? flagName(key),
  );
}

/** Runs the experiment, and gives the signal that interrupted it, if one did. */
async function runUntilInterrupted(spec: FullSpec): Promise<NodeJS.Signals | undefined> {
  const { runExperiment } = await import("../experiment/run.js");
  const { ProgressDisplay } = await import("./progress.js");
  const display = new ProgressDisplay(process.stderr);
  const interruption = new AbortController();
  const interrupt = (signal: NodeJS.Signals) => interruption.abort(signal);
  // Not `once`, since npm passes on a Ctrl-C that the terminal has already delivered.
  process.on("SIGINT", interrupt).on("SIGTERM", interrupt);
  try {
    await runExperiment(spec, { onEvent: (event) => display.show(event), signal: interruption.signal });
    return undefined;
  } catch (error) {
    if (!interruption.signal.aborted) throw error;
    return interruption.signal.reason;
  } finally {
    display.close();
    process.off("SIGINT", interrupt).off("SIGTERM", interrupt);
  }
}

async function run(file: string | undefined, flags: Record<string, unknown>): Promise<void> {
  const spec = await specFrom(file, flags);
  const signal = await runUntilInterrupted(spec);
  if (signal) {
    console.error(`Stopped. Finished trials are in ${spec.out}; run the same command to resume.`);
    process.exitCode = 128 + constants.signals[signal];
    return;
  }

  const report = (await import("../analysis/report.js")).readReport(spec.out);
  console.error(`Run folder: ${spec.out}\n`);
  process.stdout.write((await import("../report/text.js")).reportText(report));
  const failed = report.cells
    .flatMap((cell) => Object.values(cell.arms))
    .reduce((sum, arm) => sum + (arm?.failed ?? 0), 0);
  if (failed > 0) {
    console.error(`${failed} trials failed and are not scored. Run the same command to try them again.`);
    process.exitCode = EXIT_TRIALS_FAILED;
  }
}

export const runCommand = new Command("run")
  .description("run or resume an experiment, and print its results")
  .argument("[experiment.yaml]", "a file with the same settings; flags override it")
  .option(
    "--model <model>",
    "a GGUF file, a checkpoint folder, hf:<owner>/<repo>[:<quant>] or a catalogue name; may repeat",
    repeated,
  )
  .option("--task <task>", "addition:<digits> or multiplication:<digits>; may repeat", repeated)
  .option("--items <n>", "items per task (default: 500)")
  .option("--shots <k,...>", "numbers of demonstrations (default: 0)", commaList)
  .option("--seed <s>", "decides items, demonstrations, roles, hints and corruption (default: 0)")
  .option("--arms <a,...>", `of ${ARM_NAMES.join(", ")} (default: all)`, commaList)
  .option("--placement <turn>", "whose turn holds the fixed reasoning: assistant or user (default: assistant)")
  .option("--max-tokens <n>", "the longest reply (default: 1024)")
  .option("--out <dir>", "the run folder (default: runs/<first task>-seed<seed>)")
  .optionsGroup("Engine (defaults come from the cores and memory available):")
  .option("--workers <n>", "copies of the model that run side by side")
  .option("--threads <n>", "threads per worker")
  .option("--sequences <n>", "replies that a worker decodes together")
  .option("--context <n>", "tokens per sequence; what does not fit is skipped, never cut")
  .option("--gpu <use>", "auto or off (default: auto)")
  .option("--plain", "one sequence and no reuse: slow, for checking the tuned mode")
  .action(run);
