// Holds the log-probabilities of --probabilities against PyTorch's. --python must have torch and transformers.
// The model's tokenizer must add no BOS or opening space of its own, as SmolLM2's and Qwen's do not.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { max, mean } from "simple-statistics";
import { packageFile } from "../src/base/installation.js";
import { modelFiles } from "../src/engines/models/model-files.js";
import { parseModelReference } from "../src/engines/models/reference.js";
import { readTrials } from "../src/index.js";
import { check } from "./check.js";
import { measure } from "./measure.js";
import { LLAMA_KERNELS } from "./peers/sides.js";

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

/** How far each log-probability is from PyTorch's in F32. */
async function distances(more: string[]): Promise<number[]> {
  const out = mkdtempSync(join(tmpdir(), "docot-logprobs-"));
  try {
    const experiment = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]);
    await measure([packageFile("dist/cli/bin.cjs"), "run", ...experiment, ...more, "--probabilities", "--out", out]);
    const trials = [...readTrials(out)].filter(({ logprob }) => logprob !== undefined);
    const { folder } = await modelFiles(parseModelReference(flags.model), {});
    const input = trials.map((trial) => JSON.stringify(trial)).join("\n");
    const script = packageFile("bench/logprobs/reference.py");
    const reference = execFileSync(python, [script, folder, flags.threads], { input, encoding: "utf8" }).split("\n");
    return trials.map(({ logprob = 0 }, index) => Math.abs(logprob - Number(reference[index])));
  } finally {
    rmSync(out, { recursive: true });
  }
}

const described = (found: number[]) =>
  `${found.length} log-probabilities differ from PyTorch's by ${mean(found).toFixed(4)} on average, and up to ${max(found).toFixed(4)}`;

const [ours, theirs] = [await distances([]), await distances(LLAMA_KERNELS)];
console.log(`       on llama.cpp's kernels, ${described(theirs)}`);
check(mean(ours) <= mean(theirs), `${described(ours)} (no more than on llama.cpp's kernels)`);
// Quantised weights are further off by themselves.
if (flags.model.endsWith(":F16")) check(max(ours) <= MOST_DIFFERENCE, `none differs by more than ${MOST_DIFFERENCE}`);
