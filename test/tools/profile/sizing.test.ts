import { describe, expect, test } from "vitest";
import { profileCsv } from "../../../src/report/profile/csv.js";
import { profileText } from "../../../src/report/profile/text.js";
import { useEmptyCache } from "../../support/folders.js";
import { CHATML } from "../../support/scripted.js";
import { PINNED, profileScripted } from "./machine.js";

// One whole reply takes over 40 s, however narrow the batch.
const THINKER = { sequences: 4, pass: (rows) => 0.02 + 0.002 * rows, tokens: () => 2000 };
const LONG = { maxTokens: 4096, arms: ["bias", "corrupt"] };

describe("a GPU with long replies", () => {
  test("in two minutes, replies are cut short so that other widths get full batches", async () => {
    const { profile, best, row, engines } = await profileScripted({ ...LONG, budget: "2m" }, { gpu: THINKER });
    expect(profile.rows.slice(0, 3)).toMatchObject(
      ["default", "sequences 8", "sequences 2"].map((label) => ({ label, full: true, cold: null })),
    );
    expect(row(best).setting.sequences).toBeGreaterThan(4);
    expect(profile.budget.usedSeconds).toBeLessThanOrEqual(120);

    const { shortenedTo, maxTokens } = profile.workload;
    const limits = engines.slice(1).flatMap(({ prompts }) => prompts.map(({ request }) => request.maxTokens));
    expect([maxTokens, ...new Set(limits)]).toEqual([4096, shortenedTo]);
    expect(profile.experiment).toBeNull();
    expect(profileText(profile)).toMatch(new RegExp(`^Best, with replies cut off at ${shortenedTo} tokens: sequences`));
    expect(profileText(profile)).not.toContain("would take");
  });

  test("more time gives longer replies, and at last whole ones with cold rounds", async () => {
    const flags = { ...LONG, ...PINNED, gpuLayers: 1, sequences: [4, 2], repeats: 1 };
    const given = async (budget) => (await profileScripted({ ...flags, budget }, { gpu: THINKER })).profile;
    const [short, longer, whole] = [await given("30s"), await given("3m"), await given("5h")];
    expect(longer.workload.shortenedTo).toBeGreaterThanOrEqual(4 * short.workload.shortenedTo);
    expect(whole.workload.shortenedTo).toBeNull();
    expect(whole.rows).toMatchObject(Array(2).fill({ full: true, cold: { cutOff: { max: 0 } } }));
    expect(whole.experiment.seconds).toBeGreaterThan(40);
  });

  test("a few replies that run on alone are cut off, since they would leave the batch empty", async () => {
    const tokens = (prompt) => (/product of \d7 and/.test(prompt) ? 1e6 : 20);
    const flags = { ...LONG, ...PINNED, sequences: [16, 8], repeats: 1 };
    const { profile, best } = await profileScripted(flags, { gpu: { ...THINKER, sequences: 16, tokens } });
    expect(profile.workload.shortenedTo).toBeLessThan(4096);
    expect(best).toBe("default");
  });
});

describe("a batch that is not full", () => {
  const gpu = { ...THINKER, tokens: () => 20 };

  test("gives no best and no forecast, and nothing is saved", async () => {
    useEmptyCache();
    const { profile, best } = await profileScripted({ ...PINNED, sequences: [4, 1], items: 1, save: true }, { gpu });
    expect(profile.rows.map(({ full }) => full)).toEqual([false, true]);
    expect([best, profile.experiment, profile.savedTo]).toEqual([undefined, null, null]);
    expect(profileText(profile)).toMatch(/^No setting is called best, .* batch of: default\./);
    expect(profileText(profile)).toMatch(/^1\? +default/m);
  });

  test("is not beaten by a narrower one that is full", async () => {
    const pass = (rows) => rows ** 2;
    const { profile, best, row } = await profileScripted(
      { ...PINNED, sequences: [4, 1], items: 1 },
      { gpu: { ...gpu, pass } },
    );
    expect(row("sequences 1").warm.trialsPerSecond.min).toBeGreaterThan(1.2 * row("default").warm.trialsPerSecond.max);
    expect([best, profile.rows[1].full]).toEqual([undefined, true]);
  });

  test("leaves no best if it is the fastest", async () => {
    const { profile, best } = await profileScripted({ ...PINNED, sequences: [4, 64], items: 12 }, { gpu });
    expect(profile.rows.map(({ full }) => full)).toEqual([true, false]);
    expect(best).toBeUndefined();
  });
});

test("a thinking model is timed as a run would sample it, and with its longer limit", async () => {
  const template = { ...CHATML, source: CHATML.source.replace("assistant\n", "assistant\n<think>\n") };
  const recommended = async () => ({ temperature: 0.7, topK: 20 });
  const flags = { ...PINNED, sequences: 2, items: 1, repeats: 1, topP: 0.8 };
  const { profile, engines } = await profileScripted(flags, { template, recommended });
  const sampling = { temperature: 0.7, topP: 0.8, topK: 20 };
  expect(engines[1].prompts[0].request).toMatchObject({ sampling, maxTokens: 8192 });
  expect(profile.workload).toMatchObject({ ...sampling, maxTokens: 8192 });
});

test("samples are trials, and are no noise", async () => {
  const sampling = { temperature: 0.6, topP: 0.9, topK: 20, samples: 3, probabilities: true };
  const reply = (text, _, __, ___, { sampling }) => (sampling ? `Try ${sampling.seed}.\n${text}` : text);
  const { profile, row, engines } = await profileScripted(
    { ...PINNED, ...sampling, sequences: 2, items: 2 },
    { reply },
  );
  expect(engines[1].prompts[0].request.sampling).toMatchObject({ temperature: 0.6, topP: 0.9, topK: 20 });
  expect(engines[1].prompts.some(({ request }) => request.score)).toBe(true);
  expect(row("default").warm.trials.median).toBe(2 * 3 * 3);
  expect(row("default").noise).toEqual({ reordered: { changed: 0, of: 24 }, repeat: { changed: 0, of: 12 } });
  expect(profile.workload).toMatchObject(sampling);
  expect(profileText(profile)).toContain(
    "Sampled at temperature 0.6, top-p 0.9, top-k 20, 3 samples, with probabilities",
  );
  expect(profileCsv(profile)).toContain(",0.6,0.9,20,3,true,");
});
