import fc from "fast-check";
import { expect, test } from "vitest";
import { prefixTreeSize } from "../../../bench/prefix-tree.js";
import { Batcher } from "../../../src/engines/llama/batcher.js";
import { passRule } from "../../../src/engines/llama/passes.js";
import { paddedRows } from "../../../src/engines/local/rows.js";
import { fakeSequences, replyAlone } from "../../support/fake-sequences.js";

const job = (tokens, more = {}) => ({
  kind: "reply",
  tokens,
  reusable: tokens.length - 1,
  maxTokens: 12,
  stop: [],
  ...more,
});

async function runBatch(jobs, { width = 4, model = {}, arrivals = [], faults = {}, ...config } = {}) {
  const { type = "Q8_0", ...roads } = model;
  const rule = passRule({ gpu: false, arch: "x64", cpuFeatures: "", matrixTypes: [type], ...roads });
  const sequences = fakeSequences(paddedRows(width, rule.decode), { type, ...roads }, faults);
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

test("a reply depends on its prompt alone, whatever the width, arrivals, weights, attention, drafts or disk", async () => {
  const setting = fc.record({
    width: fc.integer({ min: 1, max: 10 }),
    model: fc.record({
      type: fc.constantFrom("Q8_0", "F16", "Q4_K"),
      flashAttention: fc.boolean(),
      drafts: fc.boolean(),
      plain: fc.boolean(),
    }),
    batchSize: fc.constantFrom(8, 72, 512),
    arrivals: fc.array(fc.nat(6), { maxLength: 25, size: "max" }),
    minCopyTokens: fc.integer({ min: 1, max: 6 }),
    faults: fc.record({ diskFullAfter: fc.nat(40) }),
  });
  await fc.assert(
    fc.asyncProperty(prompts, fc.nat(150), setting, async (all, head, options) => {
      const jobs = all.map((tokens) => job([...Array(head).fill(4), ...tokens]));
      const { results } = await runBatch(jobs, options);
      expect(results.map(({ reply }) => reply)).toEqual(jobs.map((each) => replyAlone(each, options.model)));
    }),
    { numRuns: 300 },
  );
});

test("prompts that wait together have each shared prefix evaluated once", async () => {
  await fc.assert(
    fc.asyncProperty(prompts, fc.integer({ min: 1, max: 8 }), async (all, width) => {
      const { evaluated } = await runBatch(
        all.map((tokens) => job(tokens)),
        { width, model: { gpu: true } },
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
  expect(results.slice(2).map(({ reply }) => reply)).toEqual(jobs.slice(2).map((each) => replyAlone(each)));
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

test.each([true, false])("drafts save passes, with flash attention %s", async (flashAttention) => {
  const jobs = Array.from({ length: 12 }, () => job([1, 2, 3, 5], { maxTokens: 40 }));
  const passesWith = async (drafts) => {
    const { results, passes } = await runBatch(jobs, { width: 2, model: { flashAttention, drafts } });
    return passes.length / results.reduce((sum, { replyTokens }) => sum + replyTokens, 0);
  };
  expect(await passesWith(true)).toBeLessThan((await passesWith(false)) / 2);
});

test("on one road, a prompt that holds an earlier reply reuses its positions", async () => {
  const model = { drafts: true };
  const first = job([1, 2, 3, 5]);
  const second = job([...first.tokens, ...replyAlone(first, model).split(" ").map(Number), 7, 7, 7]);
  const { results, evaluated } = await runBatch([first, second], { model, arrivals: [20] });
  expect(second.tokens.length).toBeGreaterThan(12);
  expect(results[1].reply).toBe(replyAlone(second, model));
  expect(evaluated).toBeLessThanOrEqual(4 + 1 + 3);
});

test("no draft runs past the end of the context", async () => {
  const jobs = Array.from({ length: 12 }, (_, index) => job([...Array(70 + index).fill(4), 1], { maxTokens: 100 }));
  for (const flashAttention of [true, false]) {
    const options = { model: { flashAttention, drafts: true }, room: 90, faults: { room: 97 } };
    const statuses = new Set((await runBatch(jobs, options)).results.map(({ status }) => status));
    expect(statuses).toContain("skipped");
    expect(statuses).not.toContain("failed");
  }
});

test("the jobs given back are those that have not begun, and lose least by it", async () => {
  const rule = passRule({ gpu: true });
  const config = { rule, batchSize: 8, mostBusy: 1, room: 200, canRewind: true, minCopyTokens: 1 };
  const batcher = new Batcher(fakeSequences(1, { type: "Q8_0" }), config);
  batcher.add(
    [
      [1, 2, 3, 4],
      [1, 2, 3, 5],
      [6, 6],
      [1, 7],
    ].map((tokens, id) => ({ ...job(tokens), id })),
  );
  await batcher.step();
  expect([batcher.giveBack(2), batcher.giveBack(5), batcher.giveBack(5)]).toEqual([[2, 3], [1], []]);
});
