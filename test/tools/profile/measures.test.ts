import { expect, test } from "vitest";
import { countersOf, measure, percentile, spreadOf } from "../../../src/tools/profile/measures.js";
import { watched } from "../../../src/tools/profile/watch.js";
import { startFakeServer } from "../../support/fake-server.js";
import { askServed, openServed } from "../../support/served.js";
import { handClock } from "./machine.js";

test("percentiles interpolate between ranks, and a figure that one run lacks is unknown", () => {
  expect(percentile([10, 1, 3, 2], 0.5)).toBe(2.5);
  expect(percentile([10, 1, 3, 2], 0.95)).toBeCloseTo(3 + 0.85 * 7);
  expect(percentile([], 0.5)).toBeNull();
  expect(spreadOf([3, 9, 1])).toEqual({ median: 3, min: 1, max: 9, n: 3 });
  expect(spreadOf([3, null])).toBeNull();
});

test("a round's figures count only its own work, and the end token", async () => {
  const clock = handClock();
  const usage = { evaluatedTokens: 1000, reusedTokens: 1000, generatedTokens: 1000 };
  const passes = { prefillSeconds: 50, decodeSeconds: 50, busySequences: 50, offeredSequences: 50 };
  const engine = {
    info: { settings: { workers: 2 } },
    usage,
    passes,
    async complete(_, { onFirstToken }) {
      clock.pass(2);
      onFirstToken();
      clock.pass(8);
      Object.assign(usage, { evaluatedTokens: 1100, reusedTokens: 1300, generatedTokens: 1005 });
      Object.assign(passes, {
        prefillSeconds: 54,
        decodeSeconds: 66,
        hostSeconds: 5,
        busySequences: 55,
        offeredSequences: 70,
      });
      return { status: "complete", reply: "", promptTokens: 400, replyTokens: 4 };
    },
  };
  const [before, timed] = [countersOf(engine), []];
  await watched(engine, clock, timed).complete({}, {});
  expect(measure(engine, before, { timed, seconds: 10, trials: 1, width: 1, memory: { ramBytes: 7 } })).toMatchObject({
    trialsPerSecond: 0.1,
    replyTokensPerSecond: 0.4,
    prefillTokensPerSecond: 50,
    decodeTokensPerSecond: 5 / 8,
    requestDecodeTokensPerSecond: null,
    ttftP50Seconds: 2,
    tpotP95Seconds: 2,
    occupancy: 0.25,
    hostShare: 0.25,
    fullShare: 1,
    evaluatedTokens: 100,
    reusedTokens: 300,
    peakRamBytes: 7,
    peakVramBytes: null,
  });
});

test.each([
  [
    "has enough requests",
    [
      ["a", 0, 10],
      ["b", 0, 3],
      ["b", 3, 1],
      ["b", 6, 1],
    ],
    0.5,
  ],
  [
    "has too few",
    [
      ["a", 0, 4],
      ["a", 4, 6],
    ],
    0,
  ],
  [
    "takes no more items",
    [
      ["a", 0, 4],
      ["b", 4, 3],
      ["c", 7, 3],
    ],
    0.7,
  ],
])("the share of a round in which a batch of 2 is full, if the engine %s", (_, requests, share) => {
  const engine = { info: { settings: {} }, usage: {} };
  const timed = requests.map(([group, start, latency]) => ({ routing: { group }, start, latency, completion: {} }));
  expect(measure(engine, countersOf(engine), { timed, seconds: 10, trials: 0, width: 2 }).fullShare).toBe(share);
});

async function measureServed(settings) {
  const engine = await openServed({ url: (await startFakeServer({ script: () => "abcdefg", ...settings })).url });
  const [before, timed] = [countersOf(engine), []];
  await askServed(watched(engine, handClock(), timed));
  return measure(engine, before, { timed, seconds: 1, trials: 1, width: 1 });
}

test("what a server does not tell is null", async () => {
  expect(await measureServed({ profile: "vllm" })).toMatchObject({
    ttftP50Seconds: 0,
    prefillTokensPerSecond: null,
    requestPrefillTokensPerSecond: null,
    occupancy: null,
    hostShare: null,
    evaluatedTokens: null,
    reusedTokens: null,
    peakRamBytes: null,
  });
});

test("llama-server's own timings are used", async () => {
  const timings = { cache_n: 1, prompt_n: 4, prompt_ms: 80, predicted_n: 8, predicted_ms: 500 };
  const fault = ({ isCheck }) => (isCheck ? undefined : (events) => [...events, { timings }]);
  expect(await measureServed({ profile: "llama-server", fault })).toMatchObject({
    requestPrefillTokensPerSecond: 50,
    requestDecodeTokensPerSecond: 14,
    evaluatedTokens: 4,
    reusedTokens: 1,
  });
});
