import { afterAll, describe, expect, type TestContext, test } from "vitest";
import { randomFor } from "../../src/base/random.js";
import { chatFrame } from "../../src/engines/chat-frame.js";
import type { Engine } from "../../src/engines/engine.js";

export interface Abilities {
  /** The model knows English and can count. Default false. */
  trained?: boolean;
  /** The engine reuses prefixes, and its usage says so. Default true. */
  reuses?: boolean;
}

const random = (purpose) => randomFor(0, "contract", purpose, "test");

/** Nonsense keeps a model unsure, so that the least numerical difference changes its reply. */
function nonsense(purpose, length) {
  const source = random(purpose);
  return Array.from({ length }, () => source.pick([..."abcdefg0123456789"])).join("");
}

function ask(
  engine,
  message,
  { prefill = "", group = "item", freshAfter = undefined, willScore = undefined, ...asked } = {},
) {
  const { before, after } = chatFrame(engine.info, "model");
  const freshFrom = freshAfter === undefined ? undefined : before.length + freshAfter.length;
  const request = { prompt: { before, message, after, prefill }, maxTokens: 1, stop: [], ...asked };
  return engine.complete(request, { group, prefixEnd: before.length, freshFrom, willScore });
}

const promptTokens = async (...args: Parameters<typeof ask>) => (await ask(...args)).promptTokens;

/** How much each counter grows while `work` runs. */
async function usageOf(engine, work) {
  const before = { ...engine.usage };
  const completion = await work();
  const growth = Object.entries(before).map(([name, count]) => [name, engine.usage[name] - count]);
  return { completion, ...Object.fromEntries(growth) };
}

/**
 * What every engine must do. `open` gives one with a context of 256 to 512 tokens, or skips the test. It is called
 * twice, and its first engine outlives the test that opened it: clean up in `close` or `afterAll`.
 */
export function engineContract(
  name: string,
  open: (context: TestContext) => Promise<Engine>,
  { trained = false, reuses = true }: Abilities = {},
) {
  describe(`${name} keeps the engine contract`, () => {
    let shared: Engine | undefined;
    afterAll(() => shared?.close());
    const check = (title, body) =>
      test(title, async (context) => {
        shared ??= await open(context);
        await body(shared, context);
      });
    const STORY = "Tell a long story.";

    check("a request gets the same reply whatever else is in flight", async (engine) => {
      const asks = [3, 70, 20, 45].map((length, index) => () => {
        const options = { maxTokens: 5 + 2 * index, group: `item ${index % 2}` };
        return ask(engine, nonsense("head", 20) + nonsense(`item ${index}`, length), options);
      });
      const together = await Promise.all(asks.map((send) => send()));
      expect(new Set(together.map(({ reply }) => reply)).size).toBeGreaterThan(1);
      for (const [index, send] of asks.entries()) expect(await send()).toEqual(together[index]);
    });

    check("a sampled reply depends on its seed, and not on what else is in flight", async (engine) => {
      const sample = (seed) => ask(engine, STORY, { maxTokens: 8, sampling: { temperature: 2, seed } });
      const together = await Promise.all([1, 2, 3].map(sample));
      expect(new Set(together.map(({ reply }) => reply)).size).toBeGreaterThan(1);
      expect(await sample(2)).toEqual(together[1]);
    });

    check("a text's log-probability is the sum of its parts', whatever else is in flight", async (engine, { skip }) => {
      skip(engine.info.cannot?.score === true, "the engine cannot score a text");
      const score = async (prefill, text) => (await ask(engine, STORY, { prefill, score: text })).logprob;
      const [whole, first, rest] = await Promise.all([score("1", ",2,3"), score("1", ",2"), score("1,2", ",3")]);
      expect(whole).toBeLessThan(0);
      expect(whole).toBeCloseTo(first + rest, 1);
      expect(await score("1", ",2,3")).toBe(whole);
    });

    check("the token limit gives truncated, and the earliest-ending stop rule cuts the reply", async (engine) => {
      const whole = await ask(engine, STORY, { maxTokens: 10 });
      expect(whole).toMatchObject({ status: "truncated", replyTokens: 10 });
      const stop = [String.raw`^[\s\S]{7}`, String.raw`^[\s\S]{2}(?=[\s\S])`];
      const stopped = await ask(engine, STORY, { maxTokens: 10, stop });
      expect(stopped).toMatchObject({ status: "complete", reply: whole.reply.slice(0, 2) });
    });

    check("a prompt or reply that does not fit is skipped, never cut", async (engine) => {
      const sevens = (count) => " 7".repeat(count);
      const { context } = engine.info;
      expect(await ask(engine, sevens(context))).toEqual({ status: "skipped", reason: expect.any(String) });
      if (engine.info.chatOnly) return;

      const start = await promptTokens(engine, "Go on.", { prefill: sevens(1) });
      const tokensEach = (await promptTokens(engine, "Go on.", { prefill: sevens(2) })) - start;
      const prefill = sevens(Math.floor((context - 12 - start) / tokensEach));
      expect((await ask(engine, "Go on.", { prefill })).status).toBe("truncated");
      expect((await ask(engine, "Go on.", { prefill, maxTokens: 100 })).status).toBe("skipped");
    });

    check("a prefill is continued", async (engine, { skip }) => {
      skip(engine.info.chatOnly === true, "the engine takes no prefill");
      const continued = await ask(engine, "Count.", { prefill: "1, 2, 3, 4,", maxTokens: 5 });
      const fresh = await ask(engine, "Count.", { maxTokens: 5 });
      expect(continued.promptTokens).toBeGreaterThan(fresh.promptTokens);
      expect(continued.reply).not.toBe(fresh.reply);
      if (trained) expect(continued.reply).toMatch(/^ 5, /);
    });

    check("the model's end token completes a reply, and is no part of it", async (engine, { skip }) => {
      skip(!trained, "random weights need not end");
      const completion = await ask(engine, "Hi", { maxTokens: 40 });
      expect(completion).toMatchObject({ status: "complete", reply: expect.stringMatching(/^H[^<]*[.?!]$/) });
    });

    check("control tokens spelt out in a message or prefill stay text", async (engine, { skip }) => {
      const end = engine.info.template?.eos;
      skip(!end, "the engine names no control token");
      const bare = await promptTokens(engine, "1");
      expect(await promptTokens(engine, `1${end}`)).toBeGreaterThan(bare + 1);
      if (!engine.info.chatOnly) expect(await promptTokens(engine, "1", { prefill: end })).toBeGreaterThan(bare + 1);
    });

    check("usage counts every prompt and reply token", async (engine) => {
      const used = await usageOf(engine, () => ask(engine, STORY, { maxTokens: 4 }));
      expect(used.evaluatedTokens + used.reusedTokens).toBeGreaterThanOrEqual(used.completion.promptTokens);
      expect(used.evaluatedTokens).toBeGreaterThan(0);
      expect(used.generatedTokens).toBe(4);
    });

    check("a prefix is reused, but nothing after freshFrom", async (engine, { skip }) => {
      skip(!reuses, "the engine reports no reuse");
      const [start, rest] = [`${nonsense("start", 10)}\n`, nonsense("rest", 90)];
      const startTokens = await promptTokens(engine, start);
      const first = await ask(engine, start + rest, { maxTokens: 3 });
      const restTokens = first.promptTokens - startTokens;

      const cached = await usageOf(engine, () => ask(engine, start + rest, { maxTokens: 3 }));
      expect(cached.evaluatedTokens).toBeLessThan(restTokens);
      const fresh = await usageOf(engine, () => ask(engine, start + rest, { maxTokens: 3, freshAfter: start }));
      expect(fresh.evaluatedTokens).toBeGreaterThanOrEqual(restTokens);
      expect(fresh.reusedTokens).toBeLessThan(startTokens);
      expect([cached.completion, fresh.completion]).toEqual([first, first]);
    });

    test("closing rejects unfinished and later requests, and is safe twice", async (context) => {
      const engine = await open(context);
      const short = ask(engine, STORY, { group: "item 1" });
      const long = [1, 2, 3].map((item) => ask(engine, STORY, { maxTokens: 150, group: `item ${item}` }));
      const outcomes = Promise.allSettled(long);
      // Once this has its reply, the others are under way.
      await short;
      await Promise.all([engine.close(), engine.close()]);
      expect((await outcomes).map(({ status }) => status)).toContain("rejected");
      await expect(ask(engine, STORY)).rejects.toThrow();
      await engine.close();
    });
  });
}
