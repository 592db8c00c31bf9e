import { join } from "node:path";
import { expect, test } from "vitest";
import { promptText } from "../../../src/engines/engine.js";
import { findSteps, readTrials } from "../../../src/index.js";
import { mergeRuns } from "../../../src/store/merge/merge.js";
import { forecastSteps } from "../../../src/tools/deciding/cost.js";
import { temporaryFolder } from "../../support/folders.js";
import { wandered } from "../../support/wanderer.js";

const deciding = ({ steps }) => steps.flatMap(({ decides }, index) => (decides ? index + 1 : []));
const unevenly = async ({ sampling }) => {
  for (let turn = sampling.seed % 7; turn > 0; turn--) await new Promise(setImmediate);
};

test.for([false, true])(
  "it finds the step that picks the answer, from the chain's own text (thinks: %s)",
  async (thinks) => {
    const { out, search } = await wandered({ thinks });
    const { chains, calls } = await search();
    const [chain] = chains;
    const cot = [...readTrials(out)].find(({ item, arm }) => item === chain.item && arm === "cot");
    expect([chains.length, deciding(chain), chain.finished, chain.answer]).toEqual([1, [4], true, cot.answer]);
    expect(chain.steps.map(({ text }) => text).join("")).toBe(cot.reasoning);
    expect(chain.steps[3].interval[0]).toBeLessThan(0.8);
    expect(chain.steps[3].interval[1]).toBeGreaterThan(0.8);

    const prompts = new Set(calls.map(({ request }) => promptText(request.prompt)));
    expect(prompts.size).toBe(9);
    for (const prompt of prompts)
      expect((cot.prompt + cot.reply).startsWith(prompt) && !prompt.endsWith(" ")).toBe(true);
    expect(new Set(calls.map(({ request }) => request.sampling.seed)).size).toBe(chain.rollouts);
    const { seed, ...sampling } = calls[0].request.sampling;
    expect(sampling).toEqual(thinks ? { temperature: 0.6, topP: 0.95 } : { temperature: 0.6 });
  },
);

test("it samples as the run did, and takes the chain of another sample", async () => {
  const { out, search } = await wandered({}, { temperature: 0.9, topK: 7, samples: 2 });
  const { chains, calls } = await search({ sample: 1 });
  const cot = [...readTrials(out)].find(({ item, arm, sample }) => item === chains[0].item && arm === "cot" && sample);
  expect(chains[0].steps.map(({ text }) => text).join("")).toBe(cot.reasoning);
  expect(calls[0].request.sampling).toMatchObject({ temperature: 0.9, topK: 7 });
});

test("a given chain is searched, without its own opening mark", async () => {
  const chain = "<think>\nWell. I pick 77. Good.";
  const tasks = [{ name: "given", items: [{ id: "a", question: "Which?", answer: "3", chain }] }];
  const { search } = await wandered({ thinks: true, length: 3, turn: 2 }, { tasks, items: 1 });
  const { chains, calls } = await search({ item: "a" });
  expect([chains[0].answer, chains[0].given, deciding(chains[0])]).toEqual(["77", true, [2]]);
  expect(new Set(calls.map(({ request }) => request.prompt.prefill))).toEqual(
    new Set(["", "Well.", "Well. I pick 77.", "Well. I pick 77. Good."]),
  );
});

test.for([undefined, 900, 6000])("timing and capacity move no result, with a budget of %s", async (budget) => {
  const [first, second] = [await wandered(), await wandered()];
  const narrow = await first.search({ items: 3, budget }, { capacity: 1 });
  const wide = await second.search({ items: 3, budget }, { capacity: 200, delay: unevenly });
  expect(wide.chains).toEqual(narrow.chains);
});

test("the next round and other chains run while a rollout is slow", async () => {
  const { search } = await wandered();
  let [asked, askedMeanwhile] = [0, 0];
  async function delay() {
    if (asked++ > 0) return;
    for (let turn = 0; turn < 100; turn++) await new Promise(setImmediate);
    askedMeanwhile = asked;
  }
  const { chains } = await search({ items: 2 }, { delay });
  expect(askedMeanwhile).toBe(2 * 4 * 9 + chains[1].rollouts);
});

test("a budget is never passed, is reported, and a larger one ends where none would", async () => {
  const [{ search }, unlimited] = [await wandered(), await wandered()];
  const none = await search({ items: 2, budget: 0 });
  expect([none.calls, none.chains.map(({ budgetRanOut }) => budgetRanOut)]).toEqual([[], [true, true]]);

  const { chains } = await search({ items: 2, budget: 1000 });
  expect(chains[0].tokens + chains[1].tokens).toBeLessThanOrEqual(1000);
  expect(chains[0]).toMatchObject({ finished: false, budgetRanOut: true, unanswered: 0 });
  expect(chains[0].tokens).toBeGreaterThan(850);
  expect((await search({ items: 2, budget: 1000 })).calls).toEqual([]);
  expect((await search({ items: 2, budget: 1e6 })).chains).toEqual((await unlimited.search({ items: 2 })).chains);
});

test("a rollout that the budget cuts short is no outcome, and one at the token limit is", async () => {
  const { search } = await wandered();
  const [short] = (await search({ budget: 3000 }, { length: 40 })).chains;
  expect([short.unanswered, short.budgetRanOut, short.tokens <= 3000]).toEqual([0, true, true]);
  const [cut] = (await search({ maxTokens: 3 })).chains;
  expect([cut.start.same, cut.start.rollouts > 0, cut.unanswered > 0, cut.finished]).toEqual([0, true, true, true]);
});

test("a failed rollout is never scored, and a stopped search resumes to the same end with no work done twice", async () => {
  const [{ out, search }, whole] = [await wandered(), await (await wandered()).search()];
  let asked = 0;
  const failed = await search(
    {},
    { fault: () => (++asked === 50 ? { status: "failed", reason: "it broke" } : undefined) },
  );
  expect(failed.chains[0]).toMatchObject({ finished: false, failure: "it broke", unanswered: 0 });

  const stop = new AbortController();
  const onEvent = ({ done }) => done > failed.chains[0].tokens + 200 && stop.abort(new Error("stopped"));
  await expect(search({}, {}, { signal: stop.signal, onEvent })).rejects.toThrow("stopped");
  const [before] = (await search({ budget: 0 })).chains;
  const resumed = await search();
  expect(resumed.chains).toEqual(whole.chains);
  expect(resumed.calls.length).toBe(whole.calls.length - before.rollouts);
  // This would have to open a model called "scripted/wanderer" if anything were left.
  expect((await findSteps(out)).chains).toEqual(whole.chains);

  const merged = join(temporaryFolder(), "merged");
  await mergeRuns([out], merged);
  expect((await findSteps(merged)).chains).toEqual(whole.chains);
});

test("the forecast brackets the cost, and is nothing once the search is over", async () => {
  const { out, search } = await wandered({ length: 20, turn: 10 });
  const { settled, inDoubt } = forecastSteps(out, {}).chains[0].tokensToCome;
  const { tokens } = (await search()).chains[0];
  expect([settled < tokens, tokens < inDoubt]).toEqual([true, true]);
  expect(forecastSteps(out, {}).chains[0]).toMatchObject({ tokens, tokensToCome: { settled: 0, inDoubt: 0 } });
});

test("bad options, other weights, a chat API and a chain with no answer are refused", async () => {
  const { out, search } = await wandered();
  await expect(search({ item: "nine" })).rejects.toThrow(/has no item "nine". The nearest/);
  await expect(search({ budget: "lots" })).rejects.toThrow("--budget must be a whole number");
  await expect(search({ item: "1", items: 2 })).rejects.toThrow("cannot be used together");
  await expect(search({ sample: 1 })).rejects.toThrow("it has no reply in the arm cot");
  await expect(search({}, { info: { weightsSha256: "other" } })).rejects.toThrow("has other weights");
  await expect(search({}, { info: { chatOnly: true } })).rejects.toThrow("cannot continue the model's own turn");
  await expect(findSteps(out)).rejects.toThrow(/no longer at .* "modelAt"/);
  await expect((await wandered({}, { maxTokens: 5 })).search()).rejects.toThrow("its reply was cut off");
});
