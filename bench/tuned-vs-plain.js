// Runs one experiment in the tuned and the plain mode, and compares time, tokens and replies.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { mean } from "simple-statistics";
import { parseModelReference } from "../dist/engines/models/reference.js";
import { resolveWeights } from "../dist/engines/models/resolve.js";
import { readTrials, run } from "../dist/index.js";
import { readManifest } from "../dist/store/manifest.js";
import { leastWork } from "./least-work.js";
import { openVocabulary } from "./vocabulary.js";

const LEAST_SPEEDUP = 4;
const MOST_TOKEN_RATIO = 1.15;

const { values: flags } = parseArgs({
  options: { model: { type: "string", default: "smollm2-135m-instruct" }, items: { type: "string", default: "16" } },
});
const spec = { models: [flags.model], tasks: ["multiplication:3"], shots: [4], items: Number(flags.items) };
const weights = await resolveWeights(parseModelReference(flags.model));

/** The time includes loading the model, and every run starts with a cold prefix cache. */
async function measure(plain) {
  const out = mkdtempSync(join(tmpdir(), "docot-bench-"));
  try {
    const start = performance.now();
    const { report } = await run({ ...spec, plain, out });
    const seconds = (performance.now() - start) / 1000;
    const [{ work, settings, hardware }] = readManifest(out).history;
    const { workers, threads, sequences, backend } = settings;
    console.log(
      `${plain ? "plain" : "tuned"}: ${seconds.toFixed(1)} s, ${work.evaluatedTokens} prompt tokens evaluated, ${work.generatedTokens} generated`,
      `(${backend}, workers ${workers}, threads ${threads}, sequences ${sequences})`,
    );
    return { seconds, work, hardware, trials: [...readTrials(out)], repeat: report.cells[0].contrasts.repeat };
  } finally {
    rmSync(out, { recursive: true });
  }
}

console.log(`${flags.model}, 4-shot multiplication:3, ${flags.items} items, all arms`);
// The tuned mode runs before and after the plain one, so that drift in the machine's speed cancels.
const before = await measure(false);
const plain = await measure(true);
const tuned = [before, await measure(false)];

const speedup = plain.seconds / mean(tuned.map(({ seconds }) => seconds));
const least = leastWork(plain.trials, await openVocabulary(weights.path)).promptTokens;
const tokenRatio = Math.max(...tuned.map(({ work }) => work.evaluatedTokens)) / least;
const differing = plain.trials.filter(
  ({ reply }, index) => reply === null || tuned.some(({ trials }) => trials[index].reply !== reply),
).length;
const repeatChanged = Math.max(...[plain, ...tuned].map(({ repeat }) => repeat.changed));

const checks = [
  [speedup >= LEAST_SPEEDUP, `tuned is ${speedup.toFixed(2)} times as fast as plain (at least ${LEAST_SPEEDUP})`],
  [
    tokenRatio <= MOST_TOKEN_RATIO,
    `tuned evaluates ${tokenRatio.toFixed(3)} times the ${least} tokens of the prefix tree (at most ${MOST_TOKEN_RATIO})`,
  ],
  [differing === 0, `${differing} of ${plain.trials.length} replies differ between the modes or are missing`],
  [repeatChanged === 0, `repeat changes ${repeatChanged} of ${plain.repeat.pairs} answers`],
];
console.log(`${plain.hardware.cores} cores of ${plain.hardware.cpu}, Node ${process.versions.node}`);
for (const [met, line] of checks) console.log(`${met ? "met   " : "MISSED"} ${line}`);
process.exitCode = checks.every(([met]) => met) ? 0 : 1;
