import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { OutOfMemory } from "../../../src/base/errors.js";
import { profileText } from "../../../src/report/profile/text.js";
import { useCacheOfKernels } from "../../support/folders.js";
import { PINNED, profileScripted } from "./machine.js";

const TWO_WIDTHS = { ...PINNED, sequences: [2, 4], items: 8 };
const wideIsFaster = ({ sequences }) => (sequences === 4 ? 0.5 : 1);

describe("the choice", () => {
  test("each axis starts from the best so far, and the best is saved", async () => {
    useCacheOfKernels();
    const seconds = ({ workers, sequences, batchSize }) => (batchSize === 128 ? 1.5 : 1) / workers / sequences;
    const { profile, best, row } = await profileScripted({ items: 12, repeats: 2, save: true }, { seconds });
    expect(profile.rows.map(({ label }) => label)).toEqual([
      "default",
      "sequences 4",
      "sequences 1",
      "workers 2, sequences 4",
      "workers 2, sequences 4, flash-attention on",
      "workers 2, sequences 4, batch-size 128",
      "workers 2, sequences 4, flash-attention on, cache-type Q8_0",
    ]);
    expect(best).toBe("workers 2, sequences 4");
    expect(row(best).warm.trialsPerSecond.median).toBeCloseTo(8);
    expect(row("sequences 1").warm.trialsPerSecond).toEqual({ median: 1, min: 1, max: 1, n: 2 });
    expect(row("default").loadSeconds.median).toBe(2);
    expect(JSON.parse(readFileSync(profile.savedTo, "utf8"))).toEqual({
      backend: "cpu",
      ...row(best).setting,
    });
    const lines = profileText({ ...profile, savedTo: null }).split("\n");
    expect(lines.filter((line) => line.length > 100)).toEqual([]);
  });

  test("the text leads with the best, its speed, and the time of the whole experiment", async () => {
    const { profile } = await profileScripted({ ...TWO_WIDTHS, experimentItems: 200 }, { seconds: wideIsFaster });
    // Loading, and three trials an item at half a second each.
    expect(profile.experiment).toEqual({ items: 200, seconds: 302 });
    expect(profileText(profile)).toMatch(
      /^Best: sequences 4, at 2\.00 .*\nIt writes [\d.]+ reply tokens a second.*\n.* 200 items .* about 5 min\./,
    );
    expect(profileText(profile)).toMatch(/^2\* /m);
  });

  test("a lone setting is not starred", async () => {
    const { profile } = await profileScripted({ ...PINNED, sequences: 2, items: 4 });
    expect(profile.rows).toMatchObject([{ best: true }]);
    expect(profileText(profile)).toMatch(/^Only one setting was measured/);
    expect(profileText(profile)).not.toContain("*");
  });

  test("a CPU's shared cache has axes of its own, and its cap on sequences need not be filled", async () => {
    useCacheOfKernels();
    const shared = { cacheTokens: 4096, tiledPrefill: true, minCopyTokens: 8 };
    const onOpen = (setting) =>
      Object.assign(setting, { ...shared, ...setting }, setting.sequences === 2 && { sequences: 256 });
    const { profile } = await profileScripted({ ...PINNED, flashAttention: "on", repeats: 1, save: true }, { onOpen });
    const labels = profile.rows.map(({ label }) => label);
    expect(labels).toEqual(["default", "sequences 32", "sequences 8", "tiled-prefill off", "cache-tokens 8192"]);
    expect(profile.workload).toMatchObject({ items: 64, widestBatch: 32 });
    expect(readFileSync(profile.savedTo, "utf8")).not.toMatch(/minCopyTokens|cacheTokens|sequences/);
  });

  test("a gain within the spread does not win", async () => {
    // The default's runs give 1 and 1.25 trials a second, and the other's 1.3.
    const seconds = ({ sequences }, opened) => (sequences === 4 ? 1 / 1.3 : opened < 3 ? 1 : 0.8);
    const { best, profile } = await profileScripted(TWO_WIDTHS, { seconds });
    expect(best).toBe("default");
    expect(profile.notes.join()).toMatch(/not shown to be by more than the spread: sequences 4/);
  });

  test("a machine that only grows faster makes no winner", async () => {
    const { best } = await profileScripted(TWO_WIDTHS, { seconds: (_, opened) => (opened < 2 ? 1 : 0.7) });
    expect(best).toBe("default");
  });

  test("one run is never enough to win", async () => {
    expect((await profileScripted({ ...TWO_WIDTHS, repeats: 1 }, { seconds: wideIsFaster })).best).toBe("default");
  });

  test("shorter replies are no gain in speed", async () => {
    const { best, row } = await profileScripted(
      { ...PINNED, sequences: 2, flashAttention: ["on", "off"], items: 2 },
      {
        seconds: ({ flashAttention }) => (flashAttention ? 0.8 : 1),
        reply: (text, { flashAttention }) => (flashAttention ? text.slice(0, text.length / 2) : text),
      },
    );
    expect(row("flash-attention on")).toMatchObject({ addsNoise: false, sameNumerics: false });
    expect(best).toBe("default");
  });

  test("other numerics may change answers and still win, if they do so steadily", async () => {
    const { best, row, profile } = await profileScripted(
      { ...PINNED, sequences: 2, flashAttention: ["on", "off"], items: 2 },
      {
        seconds: ({ flashAttention }) => (flashAttention ? 0.5 : 1),
        reply: (text, { flashAttention }) => (flashAttention ? text.replace(/^( The final product is )/, "$19") : text),
      },
    );
    expect(best).toBe("flash-attention on");
    expect(row(best).changed).toEqual({ answers: 8, replies: 8, of: 12 });
    expect(profile.notes.join()).toMatch(/other numerics/);
  });
});

describe("noise", () => {
  const NOISES = {
    "in the repeat arm": (_, { freshFrom, prefixEnd }) => freshFrom > prefixEnd,
    "in another batch": (_, { freshFrom, prefixEnd }) => freshFrom === prefixEnd,
    "in another order": ({ prompts }) => prompts.length === 1,
    "against the default, with the same numerics": () => true,
  };
  test.each(Object.keys(NOISES))("%s rules a faster setting out", async (name) => {
    const reply = (text, { sequences }, state, routing) =>
      text + (sequences === 4 && NOISES[name](state, routing) ? " " : "");
    const { best, row } = await profileScripted(TWO_WIDTHS, { seconds: wideIsFaster, reply });
    expect(row("sequences 4").addsNoise).toBe(true);
    expect(row("default").noise).toEqual({ reordered: { changed: 0, of: 32 }, repeat: { changed: 0, of: 16 } });
    expect(best).toBe("default");
  });

  test("that the default has too does not, and is told", async () => {
    const reply = (text, _, state, routing) => text + (NOISES["in the repeat arm"](state, routing) ? " " : "");
    const { best, profile } = await profileScripted(TWO_WIDTHS, { seconds: wideIsFaster, reply });
    expect(best).toBe("sequences 4");
    expect(profile.notes.join()).toMatch(/do not depend on the prompt alone/);
  });
});

test("a setting that goes wrong is a row, and the sweep goes on", async () => {
  const { profile, best, engines } = await profileScripted(
    { ...PINNED, sequences: [3, 5, 6, 7, 8, 4], items: 8 },
    {
      onOpen(setting) {
        if (setting.sequences === 3) throw new OutOfMemory("Too big.", "Lower it.");
        if (setting.sequences === 5) throw new Error("SIGABRT");
        if (setting.sequences === 8) setting.sequences = 2;
      },
      seconds: ({ sequences }) => ({ 4: 0.5, 6: 0.1, 7: 50 })[sequences] ?? 1,
      reply: (text, { sequences }, { prompts }) =>
        sequences === 6 && prompts.length === 9 ? { status: "failed", reason: "a bad pass" } : text,
    },
  );
  expect(profile.rows.map(({ status, reason }) => [status, reason])).toEqual([
    ["ok", null],
    ["out-of-memory", "Too big. Lower it."],
    ["crashed", "SIGABRT"],
    ["failed-trials", "1 failed, the first with: a bad pass"],
    ["too-slow", expect.stringMatching(/^given up after/)],
    ["ok", null],
  ]);
  expect(profile.notReached).toEqual([{ change: "sequences 8", reason: "the engine does not take it for this model" }]);
  expect(best).toBe("sequences 4");
  expect(engines.every(({ closed }) => closed)).toBe(true);
});

test("a default that does not fit is a row too", async () => {
  const onOpen = () => {
    throw new OutOfMemory("Too big.", "Lower it.");
  };
  const { profile, best } = await profileScripted({ sequences: 256, save: true }, { onOpen });
  expect(profile).toMatchObject({ rows: [{ status: "out-of-memory" }], savedTo: null });
  expect(best).toBeUndefined();
  expect(profileText(profile)).toMatch(/out-of-memory: Too big/);
});

test("a warm round has none of the cold one's prompts", async () => {
  const { engines } = await profileScripted({ ...PINNED, sequences: 2, items: 2, repeats: 2 });
  const items = ({ prompts }) => prompts.slice(0, 12).map(({ routing }) => routing.group);
  expect(items(engines[1]).join("")).toBe("121122343344");
  expect(items(engines[2]).join("")).toBe("212211434433");
});

describe("the budget", () => {
  const flags = { ...PINNED, sequences: [2, 4, 8] };

  test("an ample one gives twice the widest batch, and every repeat", async () => {
    const { profile } = await profileScripted(flags);
    expect(profile.workload).toMatchObject({ items: 16, widestBatch: 8 });
    expect(profile.rows.map(({ cold, warm }) => [cold.seconds.n, warm.seconds.n])).toEqual(Array(3).fill([3, 3]));
    expect(profile.notes).toEqual([]);
  });

  test("a tight one gives fewer items, and says so", async () => {
    const { profile } = await profileScripted({ ...flags, budget: "5m" });
    expect(profile.rows.map(({ status }) => status)).toEqual(["ok", "ok", "ok"]);
    expect(profile.notes.join()).toMatch(/May be faster with a full batch: sequences 8\./);
  });

  test.each([5, 12, 30, 45, 70, 100])(
    "one of %d s is never passed, and each setting is accounted for",
    async (budget) => {
      const { profile } = await profileScripted({ ...flags, budget: `${budget}s` });
      expect(profile.budget.usedSeconds).toBeLessThanOrEqual(budget);
      const untried = profile.notReached.filter(({ reason }) => reason === "out of time");
      expect(profile.rows.length + untried.length).toBe(profile.workload.items ? 3 : 2);
    },
  );

  test("it holds when an engine stalls", async () => {
    const { profile, best } = await profileScripted(
      { ...flags, items: 2, budget: "1m" },
      { seconds: (_, opened) => (opened ? 1e6 : 1) },
    );
    expect(profile.budget.usedSeconds).toBeLessThanOrEqual(60);
    expect(profile.rows[0].status).toBe("unfinished");
    expect(best).toBeUndefined();
  });

  test("none goes to a wider batch that the items cannot tell from the default's", async () => {
    const onOpen = (setting) => Object.assign(setting, setting.sequences === 2 && { sequences: 4 });
    const { profile } = await profileScripted({ ...PINNED, items: 1, repeats: 1 }, { onOpen });
    expect(profile.notReached).toContainEqual({ change: "sequences 8", reason: "too few items to tell" });
  });

  test("a small task limits the items", async () => {
    const { profile } = await profileScripted({ ...PINNED, sequences: 64, tasks: "multiplication:1", repeats: 1 });
    expect(profile.rows[0].status).toBe("ok");
    expect(profile.workload.items).toBeLessThan(41);
    await expect(profileScripted({ tasks: "multiplication:1", items: 50 })).rejects.toThrow(/fewer than 100 items/);
  });

  test("an interruption keeps what was measured, and saves nothing", async () => {
    const interruption = new AbortController();
    const reply = (text, { sequences }) => (sequences === 4 && interruption.abort()) || text;
    const { profile } = await profileScripted(
      { ...flags, items: 2, save: true },
      { reply, signal: interruption.signal },
    );
    expect(profile).toMatchObject({ rows: [{ status: "ok" }], budget: { interrupted: true }, savedTo: null });
    expect(profile.notReached).toEqual([4, 8].map((n) => ({ change: `sequences ${n}`, reason: "interrupted" })));
  });
});

test.each([
  [{ concurrency: 4 }, "--concurrency does not apply to llama.cpp on a CPU."],
  [{ batchSize: [512, 100] }, "--batch-size must be a multiple of 8."],
  [{ flashAttention: "yes" }, '--flash-attention must be one of on, off, not "yes".'],
  [{ topP: 0.9 }, "--top-p needs a temperature above 0"],
  [{ budget: "20" }, "--budget must be a time such as"],
  [{ shots: [0, 4] }, "shots has 2 values."],
])("%j is refused", async (flags, message) => {
  await expect(profileScripted(flags)).rejects.toThrow(message);
});
