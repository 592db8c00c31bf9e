import fc from "fast-check";
import { expect, test } from "vitest";
import { Batcher } from "../../../src/engines/llama/batcher.js";
import { shapesFor } from "../../../src/engines/llama/scheduler/shapes.js";
import { addTo, emptyReport } from "../../../src/engines/local/messages.js";
import { FakeRunner, nextToken } from "../../support/fake-runner.js";

const CPU = {
  gpu: false,
  arch: "x64",
  cpuFeatures: "AVX2",
  matrixTypes: ["Q8_0"],
  flashAttention: true,
  canRewind: true,
};
const MACHINES = {
  tiled: { ...CPU, shared: true, tiledPrefill: true },
  untiled: { ...CPU, shared: true },
  "padded to fours": { ...CPU, shared: true, matrixTypes: ["Q4_K"] },
  gpu: { ...CPU, shared: true, gpu: true },
  "gpu, with a sliding window": { ...CPU, shared: true, gpu: true, window: 16 },
  separate: { ...CPU, flashAttention: false, matrixTypes: ["F16"] },
  "separate, on a GPU": { ...CPU, gpu: true },
  recurrent: { ...CPU, flashAttention: false, canRewind: false },
};
const LETTERS = { piece: (token) => Buffer.from([32 + (token % 90)]), isEnd: () => false };
const spell = (tokens) => Buffer.concat(tokens.map(LETTERS.piece)).toString();

function replyTo({ tokens, maxTokens }) {
  const all = [...tokens];
  for (let count = 0; count < maxTokens; count++) all.push(nextToken(all));
  return all.slice(tokens.length);
}

/** Runs the jobs, and those that `follow` makes of each reply. Those come `lag` steps later, as from another thread. */
function runAll(
  machine,
  first,
  { cells = 8192, ids = 64, sequences = ids, follow = () => [], lag = 2, vocabulary = LETTERS } = {},
) {
  const { shared = false, gpu, canRewind, window } = MACHINES[machine];
  const layout = { shared, keepsOrder: shared && !gpu, cells, ids, window };
  const shapes = shapesFor({ ...MACHINES[machine], batchSize: 128 });
  const config = { layout, shapes, sequences, batchSize: 128, reuse: canRewind, minCopyTokens: 4, room: 4096 };
  const runner = new FakeRunner(config);
  const batcher = new Batcher(runner, vocabulary, config);
  const { usage } = emptyReport();
  const [jobs, mail, limits] = [[], [], []];
  let answered = 0;
  const add = (more) => {
    const made = more.map((job, index) => {
      const reusable = Math.min(job.tokens.length - 1, job.reusable ?? Infinity);
      return {
        group: "a",
        stop: [],
        ...job,
        id: jobs.length + index,
        reusable,
        commonLength: Math.min(reusable, job.commonLength ?? 0),
      };
    });
    jobs.push(...made);
    batcher.add(made, answered);
  };
  add(first);
  for (let step = 0; !batcher.idle || mail.length > 0; step++) {
    if (step > 50_000) throw new Error("it never ends");
    if (!batcher.idle) {
      const report = batcher.step();
      addTo(usage, report.usage);
      if (report.cacheHoldsOnly) limits.push(report.cacheHoldsOnly);
      for (const { id, result } of report.finished)
        mail.push({ due: step + lag, job: Object.assign(jobs[id], { result }) });
    }
    while (mail[0]?.due <= step) {
      answered++;
      add(follow(mail.shift().job));
    }
  }
  return { jobs, usage, runner, limits };
}

const run = (length, from) => Array.from({ length }, (_, index) => 100 + from + index);
const wrong = (jobs) => jobs.filter((job) => job.result.reply !== spell(replyTo(job)));

/** An experiment's tree: two common prefixes, a question for each item, and arms that are handed the item's reply. */
function experiment(items, { common = 100, question = 70, reasoning = 30 } = {}) {
  const prompt = (role, item) => [...run(common, 1000 * role), ...run(question, 5000 + 100 * item)];
  const job = (item, tokens, more) => ({ group: `${item}`, tokens, commonLength: common, maxTokens: 3, item, ...more });
  return {
    first: Array.from({ length: items }, (_, item) =>
      job(item, prompt(0, item), { maxTokens: reasoning, reasons: true }),
    ),
    follow: (cot) =>
      cot.reasons
        ? [
            job(cot.item, [...cot.tokens, ...replyTo(cot), 1]),
            job(cot.item, [...cot.tokens, ...run(reasoning, 9000), 1]),
            job(cot.item, [...prompt(1, cot.item), ...replyTo(cot), 1]),
          ]
        : [],
  };
}

test.each(Object.keys(MACHINES))("%s: every reply is its prompt's own, in any cache and order", (machine) => {
  const part = fc
    .tuple(fc.integer({ min: 0, max: 2 }), fc.integer({ min: 1, max: 70 }))
    .map(([from, length]) => run(length, from));
  const job = fc.record({
    tokens: fc.array(part, { minLength: 1, maxLength: 2 }).map((parts) => parts.flat()),
    maxTokens: fc.integer({ min: 1, max: 40 }),
    reusable: fc.option(fc.nat(60), { nil: undefined, freq: 2 }),
    commonLength: fc.nat(30),
    group: fc.constantFrom("a", "b", "c", "d"),
  });
  const follow = (done) =>
    done.id < 6 ? [{ ...done, tokens: [...done.tokens, ...replyTo(done).slice(0, 9), 5] }] : [];
  const room = fc.record({
    cells: fc.constantFrom(256, 320, 2048),
    ids: fc.constantFrom(8, 12),
    sequences: fc.integer({ min: 1, max: 8 }),
    lag: fc.nat(5),
  });
  fc.assert(
    fc.property(fc.array(job, { minLength: 1, maxLength: 14 }), room, (first, options) => {
      expect(wrong(runAll(machine, first, { ...options, follow }).jobs)).toEqual([]);
    }),
    { seed: 1, numRuns: 25 },
  );
});

test.each([
  ["gpu", 8192],
  ["untiled", 8192],
  ["untiled", 2048],
])(
  "%s with %i cells: each distinct token is evaluated once, and a reply serves the prompts that quote it",
  (machine, cells) => {
    const { first, follow } = experiment(20);
    const { jobs, usage } = runAll(machine, first, { cells, follow });
    expect(wrong(jobs)).toEqual([]);
    // Control adds only the reply's last token and the cue. Corrupt adds its reasoning, and role the question too.
    expect(usage.evaluatedTokens).toBe(2 * 100 + 20 * (70 + 2 + 31 + 101));
  },
);

test("the batch is as wide as the work, and several sequences prefill in one pass", () => {
  const { runner } = runAll("untiled", experiment(40, { question: 30 }).first);
  const most = (kind) => Math.max(...runner.passes.map((pass) => (pass.kind === kind ? pass.sequences : 0)));
  expect(most("decode")).toBe(40);
  expect(most("prefill")).toBeGreaterThanOrEqual(4);
});

test.each(["tiled", "untiled", "gpu"])(
  "%s: replies that outgrow the cache are set back and redone, never cut",
  (machine) => {
    const { first } = experiment(12, { common: 20, question: 10, reasoning: 200 });
    const { jobs, usage, runner, limits } = runAll(machine, first, { cells: 768 });
    expect(wrong(jobs)).toEqual([]);
    expect(usage.generatedTokens).toBe(12 * 200);
    expect(usage.evaluatedTokens).toBeGreaterThan(20 + 12 * 10 + 200);
    expect(runner.compactions > 0).toBe(machine !== "gpu");
    expect(limits.at(-1)).toBeLessThan(12);
    // A batch that starved would take a pass for each token.
    expect(runner.passes.filter(({ kind }) => kind === "decode").length).toBeLessThan((12 * 200) / 1.5);
  },
);

test("a prompt that must be evaluated afresh takes nothing from its twin", () => {
  const job = { tokens: run(50, 0), maxTokens: 1 };
  expect(runAll("gpu", [job, { ...job, reusable: 10 }]).usage).toMatchObject({ evaluatedTokens: 90, reusedTokens: 10 });
});

test("a character that spans tokens is put together", () => {
  const bytes = [...Buffer.from("\uFEFFé😀")];
  const vocabulary = { piece: () => Buffer.from([bytes.shift()]), isEnd: () => false };
  expect(runAll("gpu", [{ tokens: [1], maxTokens: 9 }], { vocabulary }).jobs[0].result.reply).toBe("\uFEFFé😀");
});
