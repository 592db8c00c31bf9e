import { Command } from "commander";
import type { FullSpec } from "../experiment/spec.js";
import { ARM_NAMES } from "../interventions/arms.js";
import { EXIT_WORK_FAILED, interruptible } from "./interruptible.js";
import { alphaOption, commaList, engineOptions, flagName, marginOption, repeated } from "./options.js";

async function specFrom(
  file: string | undefined,
  { model, task, ...rest }: Record<string, unknown>,
): Promise<FullSpec> {
  const { parseSpec } = await import("../experiment/spec.js");
  const fromFile = file === undefined ? undefined : (await import("../experiment/spec-file.js")).readSpecFile(file);
  const flags = Object.fromEntries(
    Object.entries({ models: model, tasks: task, ...rest }).filter(([, value]) => value !== undefined),
  );
  return parseSpec(
    { ...fromFile?.values, ...flags },
    (key) => (key in flags ? undefined : fromFile?.places.get(key)) ?? flagName(key),
  );
}

async function run(file: string | undefined, { dryRun, ...flags }: Record<string, unknown>): Promise<void> {
  const spec = await specFrom(file, flags);
  if (dryRun) {
    const { forecast } = await import("../forecast/forecast.js");
    const { forecastText } = await import("../report/forecast-text.js");
    await interruptible(
      async (options) => console.log(forecastText(await forecast(spec, options))),
      "Nothing was run.",
    );
    return;
  }
  const { runExperiment } = await import("../experiment/run.js");
  const resume = `Finished trials are in ${spec.out}; run the same command to resume.`;
  if (!(await interruptible((options) => runExperiment(spec, options), resume))) return;

  const report = (await import("../analysis/report.js")).readReport(spec.out);
  console.error(`Run folder: ${spec.out}\n`);
  process.stdout.write((await import("../report/text.js")).reportText(report));
  const failed = report.cells
    .flatMap((cell) => Object.values(cell.arms))
    .reduce((sum, arm) => sum + (arm?.failed ?? 0), 0);
  if (failed > 0) {
    console.error(`${failed} trials failed and are not scored. Run the same command to try them again.`);
    process.exitCode = EXIT_WORK_FAILED;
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
  .option("--chat <use>", "auto, or off to send every model the same plain text (default: auto)")
  .addOption(marginOption())
  .addOption(alphaOption())
  .option("--max-tokens <n>", "the longest reply (default: 1024)")
  .option("--out <dir>", "the run folder (default: runs/<first task>-seed<seed>)")
  .option("--dry-run", "run nothing: print the trials, tokens, rough time and the smallest effect that would show")
  .action(run);
engineOptions(runCommand);
