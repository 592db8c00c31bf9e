import fc from "fast-check";
import { expect, test } from "vitest";
import { prefixTreeSize } from "../../../bench/prefix-tree.js";
import { Batcher } from "../../../src/engines/llama/batcher.js";
import { passRule } from "../../../src/engines/llama/passes.js";
import { paddedRows } from "../../../src/engines/local/rows.js";

const END = 0;
const RULES = ["Q8_0", "F16", "Q4_K"].map((type) =>
  passRule({ gpu: false, arch: "x64", cpuFeatures: "", matrixTypes: [type] }),
);
const mix = (state, token, kernel) => (Math.imul(state ^ token, 0x9e3779b1) + kernel) >>> 3;

/** A model whose every position depends on all before it, and on the kernel that computed each, as llama.cpp's do. */
function fakeSequences(count, rule, { diskFullAfter = Number.POSITIVE_INFINITY, failPass = -1 } = {}) {
  const caches = Array.from({ length: count }, () => []);
  const files = new Map();
  const passes = [];
  let saves = 0;
  const push = (slot, token, kernel) => caches[slot].push(mix(caches[slot].at(-1) ?? 1, token, kernel));
  const kernel = (usual, rows, wanted) => (paddedRows(rows, wanted) === rows ? usual : 99);
  return {
    count,
    passes,
    async rewind(slot, length) {
      if (length > caches[slot].length) throw new Error("rewound past the end");
      caches[slot].length = length;
    },
    async prefill(slot, tokens) {
      for (const token of tokens) push(slot, token, kernel(1, tokens.length, rule.prefill));
    },
    async decode(lanes) {
      if (passes.push(lanes.map(({ slot }) => slot)) === failPass) throw new Error("the pass failed");
      const together = lanes.every(({ slot }, index) => slot === lanes[0].slot + index);
      for (const { slot, token } of lanes) push(slot, token, together ? kernel(2, lanes.length, rule.decode) : 98);
      return lanes.map(({ slot }) => caches[slot].at(-1) % 11);
    },
    async save(slot, file) {
      if (saves++ >= diskFullAfter) throw new Error("no space left");
      files.set(file, [...caches[slot]]);
    },
    async load(slot, file) {
      caches[slot] = [...files.get(file)];
    },
    isEnd: (token) => token === END,
    text: (reply) => reply.join(" "),
  };
}

function replyAlone({ tokens, maxTokens }) {
  let state = tokens.reduce((before, token, index) => mix(before, token, index === tokens.length - 1 ? 2 : 1), 1);
  const reply = [];
  for (; reply.length < maxTokens && state % 11 !== END; state = mix(state, state % 11, 2)) reply.push(state % 11);
  return reply.join(" ");
}

const job = (tokens, more = {}) => ({
  kind: "reply",
  tokens,
  reusable: tokens.length - 1,
  maxTokens: 12,
  stop: [],
  ...more,
});

async function runBatch(jobs, { width = 4, rule = RULES[0], arrivals = [], faults = {}, ...config } = {}) {
  const sequences = fakeSequences(paddedRows(width, rule.decode), rule, faults);
  const batcher = new Batcher(sequences, {
    rule,
    batchSize: 8,
    mostBusy: width,
    room: 200,
    canRewind: true,
    copyFile: "copy",
    minCopyTokens: 1,
    ...config,
  });
  const results = [];
  let evaluated = 0;
  async function step() {
    const { finished, usage } = await batcher.step();
    evaluated += usage.evaluatedTokens;
    for (const { id, result } of finished) results[id] = result;
  }
  for (const [id, each] of jobs.entries()) {
    batcher.add([{ ...each, id }]);
    for (let steps = arrivals[id] ?? 0; steps > 0; steps--) await step();
  }
  while (!batcher.idle) await step();
  return { results, evaluated, passes: sequences.passes };
}

// Two token values and long runs of one of them make for many shared prefixes.
const prompts = fc.array(fc.array(fc.constantFrom(1, 1, 1, 2), { minLength: 1, maxLength: 30, size: "max" }), {
  minLength: 1,
  maxLength: 25,
  size: "max",
});

test("a reply depends on its prompt alone, whatever the width, arrivals, weights or disk", async () => {
  const setting = fc.record({
    width: fc.integer({ min: 1, max: 10 }),
    rule: fc.constantFrom(...RULES),
    arrivals: fc.array(fc.nat(6), { maxLength: 25, size: "max" }),
    minCopyTokens: fc.integer({ min: 1, max: 6 }),
    faults: fc.record({ diskFullAfter: fc.nat(40) }),
  });
  await fc.assert(
    fc.asyncProperty(prompts, setting, async (all, options) => {
      const jobs = all.map((tokens) => job(tokens));
      const { results } = await runBatch(jobs, options);
      expect(results.map(({ reply }) => reply)).toEqual(jobs.map(replyAlone));
    }),
    { numRuns: 300 },
  );
});

test("prompts that wait together have each shared prefix evaluated once", async () => {
  const anyRows = passRule({ gpu: true });
  await fc.assert(
    fc.asyncProperty(prompts, fc.integer({ min: 1, max: 8 }), async (all, width) => {
      const { evaluated } = await runBatch(
        all.map((tokens) => job(tokens)),
        { width, rule: anyRows },
      );
      expect(evaluated).toBe(prefixTreeSize(all.map((tokens) => tokens.slice(0, -1))) + all.length);
    }),
  );
});

test("passes hold only live sequences, and are full while jobs wait", async () => {
  const jobs = Array.from({ length: 30 }, (_, index) => job([1, 2, 3, index + 4]));
  const { results, passes } = await runBatch(jobs);
  const tokensDecoded = results.reduce(
    (sum, { replyTokens, status }) => sum + replyTokens + (status === "complete" ? 1 : 0),
    0,
  );
  const widths = passes.map((pass) => pass.length);
  expect(passes.flat()).toHaveLength(tokensDecoded);
  expect(widths[0]).toBe(4);
  expect(widths).toEqual(widths.toSorted((a, b) => b - a));
});

test("a head is restored from its file, and what must be fresh is evaluated again", async () => {
  const head = { file: "head", tokens: [5, 5, 5, 5, 5, 5] };
  const prompt = [...head.tokens, 1, 2, 3, 4];
  const jobs = [
    { kind: "head", ...head, reusable: 6 },
    job([9, 9, 9]),
    job(prompt, { head }),
    job(prompt, { head, reusable: 6 }),
  ];
  const { results, evaluated } = await runBatch(jobs, { width: 1, arrivals: [1, 20, 20] });
  expect(results.slice(2).map(({ reply }) => reply)).toEqual([replyAlone(jobs[2]), replyAlone(jobs[2])]);
  expect(evaluated).toBe(6 + 3 + 4 + 4);
});

test("a failed pass fails only the jobs in it", async () => {
  const jobs = Array.from({ length: 6 }, (_, index) => job([1, 2, 3, index + 4]));
  const { results } = await runBatch(jobs, { width: 2, faults: { failPass: 1 } });
  expect(results.slice(0, 2)).toEqual(Array(2).fill({ status: "failed", reason: "the pass failed" }));
  expect(results.slice(2).map(({ reply }) => reply)).toEqual(jobs.slice(2).map(replyAlone));
});

test("a reply ends at the stop rule or the limit, and one that outgrows the context is skipped", async () => {
  const long = Array.from({ length: 50 }, (_, token) => job([1, 2, token])).find(
    (each) => replyAlone(each).split(" ").length === 12,
  );
  const [first, second] = replyAlone(long).split(" ");
  const { results } = await runBatch([{ ...long, stop: ["^\\d+(?= )"] }, { ...long, maxTokens: 2 }, long], { room: 8 });
  expect(results).toMatchObject([
    { status: "complete", reply: first },
    { status: "truncated", reply: `${first} ${second}` },
    { status: "skipped" },
  ]);
});
