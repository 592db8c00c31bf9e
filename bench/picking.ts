// What the host adds to a pass, on a one-layer random model whose forward pass is nearly free. See docs/speed.md.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mean, median } from "simple-statistics";
import { packageFile } from "../src/base/installation.js";
import { describeHardware } from "../src/base/machine.js";
import { Batcher } from "../src/engines/llama/batcher.js";
import { openLibrary } from "../src/engines/llama/binding/library.js";
import { type ContextConfig, loadModel } from "../src/engines/llama/binding/load.js";
import { openHardware } from "../src/engines/llama/hardware.js";
import { compiledKernels, variantsFor } from "../src/engines/llama/kernels/compile.js";
import { ModelRunner } from "../src/engines/llama/runner.js";
import { ANY_ROWS } from "../src/engines/llama/scheduler/shapes.js";
import { Vocabulary } from "../src/engines/llama/vocabulary.js";
import type { Job } from "../src/engines/local/messages.js";
import { convertCheckpoint } from "../src/engines/models/convert/convert.js";
import { answerLinePatterns } from "../src/tasks/formats/stop-rules.js";
import { check } from "./check.js";

const [TOKENS, WIDTH, LONG_REPLY] = [152_000, 128, 8000];
const SAMPLED = { temperature: 0.6, topP: 0.95 };
const STOP = answerLinePatterns(String.raw`\d+`, { onlyAnswers: false, opensChatTurn: false });

// Tests are untyped, so this is kept from the compiler.
const { writeCheckpoint } = await import(packageFile("test/support/checkpoint.ts"));
const folder = mkdtempSync(join(tmpdir(), "docot-picking-"));
writeCheckpoint(folder, { tokens: TOKENS, width: WIDTH, layers: 1 });
await convertCheckpoint(folder, "Q8_0", join(folder, "model.gguf"));
const [variant] = variantsFor(openHardware("cpu").cpuFeatures);
const kernels = variant && { file: await compiledKernels(variant), product: true, attention: true };
const library = openLibrary("cpu");
const model = loadModel(library, join(folder, "model.gguf"), { n_gpu_layers: 0, use_extra_bufts: !kernels });
const vocabulary = new Vocabulary(library, model);
const { cpu, cores } = describeHardware();

/** Replies that never end, in tokens of four characters. While `state.skipping` is set, they grow with no model. */
function batcherOf(sequences: number, config: Partial<ContextConfig>, job: (id: number) => Partial<Job>) {
  const layout = { shared: true, keepsOrder: false, cells: 2 ** 14, ids: sequences };
  const context = { ...layout, sequenceIds: sequences, batchSize: 512, threads: cores, gpuLayers: 0, ...config };
  const runner = new ModelRunner(library, model, { flashAttention: true, cacheType: "F16", ...context }, layout);
  const state = { skipped: 0, skipping: false };
  const skipping: Pick<ModelRunner, "run" | "deviceSeconds"> = {
    get deviceSeconds() {
      return runner.deviceSeconds;
    },
    run(pass, wantOf) {
      if (!state.skipping) {
        const runs = pass.runs.map((run) => ({ ...run, start: run.start - state.skipped }));
        return runner.run({ ...pass, runs }, wantOf);
      }
      state.skipped++;
      return pass.runs.map(({ sequence }) => ({ token: state.skipped === 1 ? TOKENS + sequence : state.skipped }));
    },
  };
  const words = ["the ", "sum ", "is 4", "2 so", ".\nWe"].map((word) => Buffer.from(word));
  // Each begins with another number of spaces, so that their stop rules are not all due in one pass.
  const piece = (token: number) =>
    token < TOKENS ? (words[token % words.length] as Buffer) : Buffer.alloc(token - TOKENS, " ");
  const batcher = new Batcher(
    skipping,
    { piece, isEnd: (token) => vocabulary.isEnd(token) && false },
    {
      layout: { ...layout, cells: Infinity },
      shapes: { prefill: { ...ANY_ROWS, max: 512 }, decode: ANY_ROWS, sameKernels: true },
      sequences,
      batchSize: 512,
      reuse: false,
      minCopyTokens: 0,
      room: Infinity,
    },
  );
  const common = { reusable: 0, commonLength: 0, maxTokens: 2 * LONG_REPLY, stop: STOP };
  const jobs = Array.from({ length: sequences }, (_, id) => ({
    id,
    group: `${id}`,
    tokens: [id],
    ...common,
    ...job(id),
  }));
  batcher.add(jobs, 0);
  batcher.step();
  return { runner, state, step: () => batcher.step().passes ?? {} };
}

console.log(`${cores} cores of ${cpu}, Node ${process.versions.node}, ${TOKENS} tokens in the vocabulary`);
const KINDS: Record<string, (id: number) => Partial<Job>> = {
  greedy: () => ({}),
  sampled: (seed) => ({ sampling: { ...SAMPLED, seed } }),
  "sampled with top-k 20": (seed) => ({ sampling: { ...SAMPLED, topK: 20, seed } }),
  scored: () => ({ scored: Array(LONG_REPLY).fill(7), forced: true }),
};

for (const own of kernels ? [kernels, undefined] : [undefined]) {
  const sequences = 32;
  const sides = Object.entries(KINDS).map(([kind, job]) => ({ kind, ...batcherOf(sequences, { kernels: own }, job) }));
  // They take turns, so that drift in the machine's speed cancels.
  const rounds = Array.from({ length: 41 }, () => sides.map(({ step }) => step().decodeSeconds ?? 0));
  for (const [at, { kind }] of sides.entries()) {
    const ratio = median(rounds.map((round) => Number(round[at]) / Number(round[0])));
    const each = (1000 * median(rounds.map((round) => Number(round[at])))) / sequences;
    const line = `${own ? "docot's" : "llama.cpp's"} kernels, ${kind}: ${each.toFixed(2)} ms a token, ${ratio.toFixed(2)} times greedy`;
    if (own && at > 0) check(ratio <= 1.3, `${line} (at most 1.3)`);
    else console.log(`       ${line}`);
  }
}

// The GPU's path, with ggml's CPU backend as the device. The model is left out of the replies' first 8,000 tokens.
for (const kind of ["sampled", "sampled with top-k 20"]) {
  const [sequences, passes] = [256, 15];
  const { runner, state, step } = batcherOf(
    sequences,
    { gpuLayers: 1, kernels },
    KINDS[kind] as (typeof KINDS)[string],
  );
  state.skipping = true;
  for (let token = 0; token < LONG_REPLY; token++) step();
  state.skipping = false;
  // The compiler has yet to see this path.
  for (let pass = 0; pass < 5; pass++) step();
  const fetchedBefore = runner.device?.rows.fetchedBytes ?? 0;
  const host = 1000 * mean(Array.from({ length: passes }, () => step().hostSeconds ?? Number.NaN));
  const bytes = ((runner.device?.rows.fetchedBytes ?? Number.NaN) - fetchedBefore) / passes / sequences;
  check(host <= 5, `${kind}: ${host.toFixed(1)} ms of JavaScript in a pass of ${sequences} long replies (at most 5)`);
  check(bytes <= 8000, `${kind}: ${bytes.toFixed(0)} bytes fetched for a token (at most 8,000)`);
}
rmSync(folder, { recursive: true });
