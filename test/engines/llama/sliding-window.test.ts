import { expect, onTestFinished, test } from "vitest";
import { randomFor } from "../../../src/base/random.js";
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
    routing: { group: String(group), prefixEnd: HEAD.length },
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

test("with a window of 16 tokens, prefixes are reused by copying, and replies are those of plain mode", async () => {
  const { path } = await convertFamily("olmo-3");
  const [tuned, plain] = await Promise.all([replies(path, { sequences: 3 }), replies(path, { plain: true })]);
  expect(tuned.engine.info.settings).toMatchObject({ cache: "separate", reuse: true });
  expect(tuned.engine.usage.reusedTokens).toBeGreaterThan(7 * 80);
  expect(new Set(plain.all.map(({ reply }) => reply)).size).toBe(9);
  expect(tuned.all).toEqual(plain.all);
});
