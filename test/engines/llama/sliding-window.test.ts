import { expect, onTestFinished, test } from "vitest";
import { packageFile } from "../../../src/base/installation.js";
import { randomFor } from "../../../src/base/random.js";
import { LLAMA_CPP } from "../../../src/engines/llama/backend.js";
import { openLlamaEngine } from "../../../src/engines/llama/engine.js";
import { convertFamily } from "../../support/checkpoint-converted.js";

const random = randomFor(0, "engine", "prompts", "window");
const nonsense = (length) => Array.from({ length }, () => random.pick([..."abcdefg 0123456789"])).join("");
const HEAD = nonsense(90);
// More groups than sequences, so that some go back to the common prefix from far beyond the window.
const WAVES = [40, 5, 70].map((length, group) => {
  const message = HEAD + nonsense(length);
  return [0, 3, 25].map((tail) => ({
    request: { prompt: { before: "", message, after: "", prefill: nonsense(tail) }, maxTokens: 20, stop: [] },
    routing: { group: String(group), prefixEnd: HEAD.length, willScore: "a" },
  }));
});

async function replies(path, options) {
  const engine = await openLlamaEngine(
    { path, sha256: "" },
    { gpu: "off", threads: 1, workers: 1, context: 256, ...options },
  );
  onTestFinished(engine.close);
  const all = [];
  for (const wave of WAVES)
    all.push(...(await Promise.all(wave.map(({ request, routing }) => engine.complete(request, routing)))));
  return { all, engine };
}

test("on a CPU with a window of 16 tokens, prefixes are reused by copying, and replies are those of plain mode", async () => {
  const { path } = await convertFamily("olmo-3");
  const [tuned, plain] = await Promise.all([replies(path, { sequences: 3 }), replies(path, { plain: true })]);
  expect(tuned.engine.info.settings).toMatchObject({ cache: "separate", reuse: true });
  expect(tuned.engine.usage.reusedTokens).toBeGreaterThan(7 * 80);
  expect(new Set(plain.all.map(({ reply }) => reply)).size).toBe(9);
  expect(tuned.all).toEqual(plain.all);
});

test.each([true, false])(
  "a window that no sequence outgrows lets a CPU share the cache, and changes no bit (tiled: %s)",
  async (tiledPrefill) => {
    const edit = (files) => Object.assign(files["config.json"], { sliding_window: 256 });
    const { path } = await convertFamily("olmo-3", { edit });
    const options = { sequences: 3, tuning: { tiledPrefill } };
    const [within, beyond] = await Promise.all([256, 512].map((context) => replies(path, { ...options, context })));
    expect([within, beyond].map(({ engine }) => engine.info.settings.cache)).toEqual(["shared", "separate"]);
    expect(within.engine.info.numerics).toEqual(beyond.engine.info.numerics);
    expect(within.all[0].logprob).toBeLessThan(0);
    expect(within.all).toEqual(beyond.all);
  },
);

test("on a GPU's plan the cache is shared, and llama.cpp overwrites no cell that has left the window", async () => {
  const { path } = await convertFamily("olmo-3");
  const script = packageFile("test/support/cpu-as-gpu-worker.js");
  const native = { ...LLAMA_CPP, script, isInstalled: () => true, fallbacks: () => [] };
  const [first, kept, long] = [60, 100, 110].map(nonsense);
  // The third prompt fills the hole that the first leaves, and goes on among the cells that the fourth starts from.
  const messages = [first, kept, long, `${kept.slice(0, 40)}aaa`];
  async function scores(mode) {
    const options = { gpu: "cuda", threads: 1, context: 256, tuning: { cacheType: "F32", cacheTokens: 256 }, ...mode };
    const engine = await openLlamaEngine({ path, sha256: "" }, options, {}, native);
    onTestFinished(engine.close);
    const all = [];
    for (const message of messages) {
      const request = { prompt: { before: "", message, after: "", prefill: "" }, stop: [], score: "abc" };
      all.push((await engine.complete(request, { group: message, prefixEnd: message === kept ? 100 : 0 })).logprob);
    }
    return { all, engine };
  }
  const [tuned, plain] = await Promise.all([scores({ sequences: 3 }), scores({ plain: true })]);
  expect(tuned.engine.info.settings).toMatchObject({ cache: "shared", reuse: true });
  expect(tuned.engine.usage.reusedTokens).toBeGreaterThanOrEqual(40);
  expect(tuned.all).toEqual(plain.all.map((logprob) => expect.closeTo(logprob, 2)));
});
