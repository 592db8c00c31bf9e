// What --probabilities and --samples add to a run. Each way runs in a folder of its own, with the model's loading left out.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageFile } from "../src/base/installation.js";
import { readManifest } from "../src/store/manifest-file.js";
import { check } from "./check.js";
import { measure } from "./measure.js";

const text = (fallback: string) => ({ type: "string" as const, default: fallback });
const { values: flags, positionals: engineFlags } = parseArgs({
  allowPositionals: true,
  options: {
    model: text("hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"),
    task: text("addition:2"),
    items: text("16"),
    shots: text("4"),
    "max-tokens": text("256"),
  },
});
const scratch = mkdtempSync(join(tmpdir(), "docot-sampling-"));

async function run(...more: string[]) {
  const out = mkdtempSync(join(scratch, "run-"));
  const experiment = Object.entries(flags).flatMap(([name, value]) => [`--${name}`, value]);
  await measure([packageFile("dist/cli/bin.cjs"), "run", ...experiment, ...engineFlags, ...more, "--out", out]);
  const { seconds = 0, evaluatedTokens = 0, generatedTokens = 0 } = readManifest(out).history[0]?.work ?? {};
  const tokens = evaluatedTokens + generatedTokens;
  console.log(`${(more.join(" ") || "greedy").padEnd(32)} ${seconds.toFixed(1)} s, ${tokens} tokens through the model`);
  return { seconds, tokens };
}

async function target(name: string, base: string[], added: string[], most: number) {
  const [without, withIt] = [await run(...base), await run(...base, ...added)];
  const times = (kind: "seconds" | "tokens") => withIt[kind] / without[kind];
  const found = `${times("seconds").toFixed(2)} times the seconds and ${times("tokens").toFixed(2)} times the tokens`;
  check(times("seconds") <= most, `${name} take ${found} (at most ${most})`);
}

try {
  await target("Probabilities", [], ["--probabilities"], 1.15);
  await target("Four samples", ["--temperature", "0.7"], ["--samples", "4"], 3.3);
} finally {
  rmSync(scratch, { recursive: true });
}
