import { accessSync, constants, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Command } from "commander";
import { DocotError } from "../base/errors.js";
import type { Profile } from "../tools/profile/result.js";
import { EXIT_WORK_FAILED, interruptible } from "./interruptible.js";
import { commaList, formatOption, printJson, repeated, samplingOptions } from "./options.js";
import { specInput } from "./spec-flags.js";

type Flags = { format: "text" | "json" | "csv"; chart?: string; save?: boolean } & Record<string, unknown>;

/** Before the measuring, which would otherwise be for nothing. */
function checkChartPath(path: string): void {
  if (!/\.svg$/i.test(path)) throw new DocotError(`--chart ${path} is not an SVG file.`, "End its name in .svg.");
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    accessSync(existing ? path : dirname(path), constants.W_OK);
    if (!existing?.isDirectory()) return;
  } catch {}
  throw new DocotError(`--chart ${path} cannot be written.`, "Give a file in a folder that exists.");
}

async function print(profile: Profile, { format, save }: Flags): Promise<void> {
  const { adviceOf, profileText, verdictOf } = await import("../report/profile/text.js");
  if (format === "text") process.stdout.write(profileText(profile));
  else {
    if (format === "json") printJson(profile);
    else process.stdout.write((await import("../report/profile/csv.js")).profileCsv(profile));
    for (const line of [verdictOf(profile), ...profile.notes, save && adviceOf(profile)]) if (line) console.error(line);
  }
  if (save && !profile.rows.some(({ best }) => best)) console.error("No setting was saved, since none is called best.");
}

async function bench(file: string | undefined, flags: Flags): Promise<void> {
  const { format: _, chart, save, items, ...rest } = flags;
  const { values, placeOf } = await specInput(file, rest);
  // An experiment's own number of items is the size of the whole run, not of a round.
  const request = (await import("../tools/profile/request.js")).parseRequest(
    { ...values, items, experimentItems: values.items },
    (key) => (key === "items" ? "--items" : placeOf(key)),
  );
  if (chart) checkChartPath(chart);
  const { profile } = await import("../tools/profile/profile.js");
  await interruptible(async (options) => {
    const result = await profile({ ...request, save }, options);
    await print(result, flags);
    if (chart) writeFileSync(chart, (await import("../report/profile/chart.js")).profileChart(result));
    if (!result.rows.some(({ status }) => status === "ok")) process.exitCode = EXIT_WORK_FAILED;
    if (result.budget.interrupted) options.signal?.throwIfAborted();
  }, "No setting was saved.");
}

export const benchCommand = new Command("bench")
  .description("find the fastest settings for a model on this machine")
  .argument("[experiment.yaml]", "takes the model and workload from it; flags override it")
  .option("--model <model>", "one model, written as for `docot run`", repeated)
  .option("--budget <time>", "the most that measuring may take, such as 90s, 20m or 1h", "20m")
  .option("--repeats <n>", "runs of each setting, as far as the budget allows", "3")
  .option("--save", "make the best setting this model's default on this hardware")
  .addOption(formatOption("text", "json", "csv"))
  .option("--chart <file.svg>", "also draw each setting's speed")
  .option("--offline", "open no connection, except to a server given as the model")
  .optionsGroup("Workload:")
  .option("--task <task>", "one of `docot tasks`, or a file (default: multiplication:3, with 4 shots)", repeated)
  .option("--shots <k>", "demonstrations (default: 0 with a --task)", commaList)
  .option(
    "--items <n>",
    "items in each timed round; replies are then never shortened (default: enough to fill the batch)",
  )
  .option("--arms <a,...>", "as for `docot run`", commaList)
  .option("--max-tokens <n>", "the longest reply (default: 1024, or 8192 for one that thinks)")
  .option("--seed <s>", "decides items and demonstrations (default: 0)")
  .option("--placement <turn>", "assistant, or user for a chat API (default: assistant)")
  .option("--chat <use>", "auto or off (default: auto)")
  .option("--thinking <use>", "auto, on or off (default: auto)");
samplingOptions(benchCommand);
benchCommand
  .optionsGroup("Axes (several values are tried; one alone is pinned):")
  .option("--workers <n,...>", "copies of the model", commaList)
  .option("--threads <n,...>", "threads per worker", commaList)
  .option("--sequences <n,...>", "the most replies that a worker decodes together", commaList)
  .option("--cache-tokens <n,...>", "tokens in a worker's KV cache; llama.cpp", commaList)
  .option("--batch-size <n,...>", "tokens in a prefill pass; llama.cpp", commaList)
  .option("--gpu-layers <n,...>", "layers on the GPU; llama.cpp", commaList)
  .option("--flash-attention <on,off>", "llama.cpp", commaList)
  .option("--cache-type <type,...>", "F16, F32 or Q8_0; llama.cpp", commaList)
  .option("--tiled-prefill <on,off>", "prefill with flash attention's tiled kernel; llama.cpp on a CPU", commaList)
  .option("--concurrency <n,...>", "requests under way at each endpoint; servers", commaList)
  .optionsGroup("The default that the sweep starts from:")
  .option("--context <n>", "tokens per sequence")
  .option("--gpu <use>", "auto, off, or on, cuda, vulkan or metal to insist on one (default: auto)")
  .option("--native-config <config>", "cpu, cuda, metal, vulkan or a file (default: what `docot run` would use)")
  .action(bench);
