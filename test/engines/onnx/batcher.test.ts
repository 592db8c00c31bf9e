import fc from "fast-check";
import { expect, test } from "vitest";
import { Batcher } from "../../../src/engines/onnx/batcher.js";
import { choosePadding } from "../../../src/engines/onnx/decode.js";
import { KeyValues } from "../../../src/engines/onnx/key-values.js";
import { BLOCK } from "../../../src/engines/onnx/prefill.js";

const SHAPES = [{ heads: 2, width: 1 }];
const VOCABULARY = 251;
const END = 7;

/** The next token depends on every token before it, and on their order. */
const nextToken = (tokens) => tokens.reduce((hash, token) => (hash * 31 + token + 1) % VOCABULARY, 1);

/** A graph whose cache entry is the token itself. `fused` writes it next to the cache, as fused attention does. */
function graph({ fused = false, ignoresMask = false, noise = (_rows) => 0 } = {}) {
  return async ({ tokens, mask, past }) => {
    const total = mask[0].length;
    const present = new KeyValues(SHAPES, tokens.length, total);
    const logits = tokens.map((added, row) => {
      const real = mask[row].filter(Boolean).length;
      past?.copy({ row, position: 0 }, past.positions, present, { row, position: 0 });
      const heads = [0, 1].map((head) => present.tensors[0].subarray((2 * row + head) * total).subarray(0, total));
      for (const head of heads) head.set(added, (fused ? real : total) - added.length);
      const seen = [...heads[1]].filter((_, index) => ignoresMask || (fused ? index < real : mask[row][index]));
      return new Float32Array(VOCABULARY).fill(noise(tokens.length)).with(nextToken(seen), 1);
    });
    return { logits, present };
  };
}

function batcherOn(forward, config = {}) {
  const defaults = { padding: "end", sequences: 3, room: 1000, cacheTokens: 1000, endIds: [END] };
  return new Batcher(forward, (reply) => reply.join(), { ...defaults, ...config });
}

async function drain(batcher, jobs) {
  batcher.add(jobs.map((job, id) => ({ id, reusable: job.tokens.length - 1, maxTokens: 1, stop: [], ...job })));
  const [results, reused] = [[], []];
  while (!batcher.idle) {
    const { finished, usage } = await batcher.step();
    for (const { id, result } of finished) results[id] = result;
    if (usage.evaluatedTokens > 0) reused.push(usage.reusedTokens);
  }
  return { results, reused };
}

test("a reply that spells the scored tokens has their log-probability, and a forced one always does", async () => {
  const tokens = [1, 2, 3];
  const [first, second] = expectedReply({ tokens, maxTokens: 2 }).split(",").map(Number);
  const { results } = await drain(batcherOn(graph()), [
    { tokens, maxTokens: 4, scored: [first, second] },
    { tokens, maxTokens: 4, scored: [first + 1, second] },
    { tokens, maxTokens: 2, scored: [first, second + 1], forced: true },
  ]);
  const rest = Math.log(Math.E + VOCABULARY - 1);
  expect(results[0].logprob).toBeCloseTo(2 * (1 - rest));
  expect(results[1]).toEqual({ ...results[0], logprob: undefined });
  expect(results[2]).toMatchObject({ status: "complete", reply: "", logprob: expect.closeTo(1 - 2 * rest) });
});

function expectedReply({ tokens, maxTokens }) {
  const reply = [];
  while (reply.length < maxTokens && nextToken([...tokens, ...reply]) !== END)
    reply.push(nextToken([...tokens, ...reply]));
  return reply.join();
}

const prompt = (length, fill = 1) => Array.from({ length }, (_, index) => (fill + index) % VOCABULARY);

test.each([
  ["end", {}, 3],
  ["next", { fused: true }, 3],
  ["none", { ignoresMask: true }, 1],
])("with padding %s, every reply is that of its prompt alone", async (padding, kind, sequences) => {
  expect(await choosePadding(graph(kind), true)).toBe(padding);
  const job = fc
    .tuple(fc.nat(100), fc.integer({ min: 1, max: 70 }), fc.nat(2), fc.integer({ min: 1, max: 40 }))
    .map(([head, tail, fill, maxTokens]) => ({ tokens: [...prompt(head), ...prompt(tail, fill)], maxTokens }));
  const property = fc.asyncProperty(fc.array(job, { maxLength: 8 }), fc.nat(300), async (jobs, cacheTokens) => {
    const { results } = await drain(batcherOn(graph(kind), { padding, sequences, cacheTokens }), jobs);
    expect(results.map(({ reply }) => reply)).toEqual(jobs.map(expectedReply));
  });
  await fc.assert(property);
});

test("an export is not batched if the batch moves its logits at all, or if it refuses one", async () => {
  expect(await choosePadding(graph({ noise: (rows) => rows * 1e-7 }), true)).toBe("none");
  const oneRow = (pass) => (pass.tokens.length > 1 ? Promise.reject(new Error("one row only")) : graph()(pass));
  expect(await choosePadding(oneRow, true)).toBe("none");
  expect(await choosePadding(graph(), false)).toBe("none");
});

test("whole blocks are reused up to the job's limit, and a head outlasts the prompts that follow it", async () => {
  const item = (fill) => ({ tokens: [...prompt(2 * BLOCK), ...prompt(BLOCK + 5, fill)] });
  const jobs = [item(3), item(3), { ...item(3), reusable: 2 * BLOCK - 1 }, item(4), item(3)];
  const { reused } = await drain(batcherOn(graph(), { cacheTokens: 3 * BLOCK }), jobs);
  expect(reused).toEqual([0, 3 * BLOCK, BLOCK, 2 * BLOCK, 2 * BLOCK]);
});

test("a failed pass or an overflow fails its requests, and the next ones run", async () => {
  let passes = 0;
  const flaky = (pass) => (++passes === 2 ? Promise.reject(new Error("out of memory")) : graph()(pass));
  const job = { tokens: prompt(5), maxTokens: 3 };
  const { results } = await drain(batcherOn(flaky, { sequences: 1 }), [job, job]);
  expect(results).toMatchObject([{ status: "failed", reason: "out of memory" }, { reply: expectedReply(job) }]);

  const overflowed = await drain(batcherOn(graph({ noise: () => Number.NaN })), [job]);
  expect(overflowed.results).toMatchObject([{ status: "failed", reason: expect.stringContaining("overflowed") }]);
});
