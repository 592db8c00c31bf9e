// Holds the log-probabilities of --probabilities against PyTorch's. --python must have torch and transformers.
// The model's tokenizer must add no BOS or opening space of its own, as SmolLM2's and Qwen's do not.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageFile } from "../src/base/installation.js";
import { modelFiles } from "../src/engines/models/model-files.js";
import { parseModelReference } from "../src/engines/models/reference.js";
import { readTrials } from "../src/index.js";
import { check } from "./check.js";
import { measure } from "./measure.js";

const MOST_DIFFERENCE = 0.1;

const text = (fallback: string) => ({ type: "string" as const, default: fallback });
const { values } = parseArgs({
  options: {
    model: text("hf:HuggingFaceTB/SmolLM2-135M-Instruct:F16"),
    task: text("addition:2"),
    items: text("4"),
    shots: text("1"),
    arms: text("default"),
    "max-tokens": text("96"),
    threads: text("1"),
    python: text("python3"),
  },
});
const { python, ...flags } = values;
const out = mkdtempSync(join(tmpdir(), "docot-logprobs-"));

try {
  const experiment = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]);
  await measure([
    packageFile("dist/cli/bin.cjs"),
    "run",
    ...experiment,
    "--workers=1",
    "--probabilities",
    "--out",
    out,
  ]);
  const trials = [...readTrials(out)].filter(({ logprob }) => logprob !== undefined);
  const { folder } = await modelFiles(parseModelReference(flags.model), {});
  const input = trials.map((trial) => JSON.stringify(trial)).join("\n");
  const script = packageFile("bench/logprobs/reference.py");
  const reference = execFileSync(python, [script, folder, flags.threads], { input, encoding: "utf8" }).split("\n");
  const differences = trials.map(({ item, arm, scoredText, logprob = 0 }, index) => {
    const theirs = Number(reference[index]);
    console.log(`${item} ${arm} ${JSON.stringify(scoredText)}: ${logprob.toFixed(4)}, PyTorch ${theirs.toFixed(4)}`);
    return Math.abs(logprob - theirs);
  });
  const most = Math.max(...differences);
  const found = `${trials.length} log-probabilities differ from PyTorch's by up to ${most.toFixed(4)}`;
  check(trials.length > 0 && most <= MOST_DIFFERENCE, `${found} (at most ${MOST_DIFFERENCE})`);
} finally {
  rmSync(out, { recursive: true });
}
