// Holds docot's adapters to the logits that PEFT gives, on tiny random models. --python needs torch, transformers and peft.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { packageFile } from "../src/base/installation.js";
import { parseModelReference } from "../src/engines/models/reference.js";
import { resolveWeights } from "../src/engines/models/resolve.js";
import { writeFamily } from "../test/support/checkpoint-family.js";
import { lastLogits, relativeError } from "../test/support/checkpoint-logits.js";

const TOKENS = Array.from({ length: 40 }, (_, index) => (5 + index * 37) % 256);
const TOLERANCE = 0.02;
const PATTERNS = {
  rank_pattern: { q_proj: 16, "layers\\.1\\.mlp\\.down_proj": 2 },
  alpha_pattern: { "^model.layers.0.mlp.up_proj": 2, up_proj: 16, k_proj: 1 },
};
const CASES: [family: string, what: string, lora: object][] = [
  ["llama-3", "plain", {}],
  ["llama-3", "rsLoRA", { use_rslora: true }],
  ["zephyr", "rank and alpha patterns", PATTERNS],
  ["qwen2.5", "two modules of one layer", { target_modules: ["q_proj", "v_proj"], layers_to_transform: [1] }],
  ["qwen3", "rsLoRA and patterns", { use_rslora: true, ...PATTERNS }],
  ["olmo-2", "plain", {}],
  ["olmo-3", "plain", {}],
  ["gemma-3-4b", "plain", {}],
];

const { values: flags } = parseArgs({ options: { python: { type: "string", default: "python3" } } });
const work = mkdtempSync(join(tmpdir(), "docot-peft-"));
process.env.DOCOT_HOME = join(work, "cache");
try {
  const cases = CASES.map(([family, what, lora], index) => {
    const [base, adapter] = [join(work, `base-${index}`), join(work, `adapter-${index}`)];
    mkdirSync(base);
    writeFamily(base, family);
    return {
      name: `${family}, ${what}`,
      base,
      adapter,
      lora: { r: 4, lora_alpha: 8, target_modules: "all-linear", ...lora },
    };
  });
  const input = JSON.stringify({ cases, tokens: TOKENS });
  execFileSync(flags.python, [packageFile("bench/peft/logits.py")], { input, stdio: ["pipe", "ignore", "inherit"] });
  for (const { name, adapter } of cases) {
    const expected = JSON.parse(readFileSync(`${adapter}.json`, "utf8"));
    const weights = await resolveWeights(parseModelReference(`${adapter}:F16`));
    const error = relativeError(lastLogits(weights.path, TOKENS, weights.adapter?.path), expected);
    const without = relativeError(lastLogits(weights.path, TOKENS), expected);
    const isFault = !(error < TOLERANCE && without > 10 * TOLERANCE);
    console.log(
      `${name}: logits off by at most ${error.toFixed(4)} of their standard deviation (the base alone: ${without.toFixed(2)})${isFault ? "  <- FAULT" : ""}`,
    );
    if (isFault) process.exitCode = 1;
  }
} finally {
  rmSync(work, { recursive: true });
}
