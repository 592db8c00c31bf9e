import { expect, test } from "vitest";
import { SETTINGS, simulate } from "../../../bench/simulated-cells.js";
import { readReport } from "../../../src/index.js";
import { importRows, rowsOf } from "../../support/imported.js";

const same = () => 1;
const first = (count) => (index) => (index < count ? 2 : 1);
const cellOf = async (rows, options = {}) => readReport(await importRows(rows), options).cells[0];
const codes = ({ warnings }) => warnings.map(({ code }) => code);

test("wrong answers that change make an edge, though accuracy stays at zero", async () => {
  const cell = await cellOf(rowsOf(200, { control: () => 5, repeat: () => 5, corrupt: () => 6, role: () => 5 }));
  expect(cell.verdicts).toMatchObject({ paper: { structure: "isolated" }, strict: { structure: "causal-chain" } });
  expect(codes(cell)).toEqual(["floor", "verdicts-disagree"]);
});

test("what repeat changes is not counted as an effect", async () => {
  const arms = { control: same, corrupt: first(100) };
  expect((await cellOf(rowsOf(500, arms))).verdicts.strict.reasoning).toBe("present");
  const noisy = await cellOf(rowsOf(500, { ...arms, repeat: first(100) }));
  expect(noisy.contrasts.corrupt.strict).toMatchObject({ changed: 100, noise: 0.2, effect: 0 });
  expect(noisy.verdicts.strict.reasoning).toBe("inconclusive");
  expect(codes(noisy)).toContain("noisy");
});

test.each([
  [103, "there are too few items, and 3 of 103"],
  [104, "3 of 104"],
])("lost answers among %i items are blamed alone only if mending them could settle the edge", async (items, why) => {
  const { verdicts } = await cellOf(rowsOf(items, { control: same, corrupt: (index) => (index < 3 ? null : 1) }));
  expect(verdicts.strict.whyOpen.reasoning).toContain(`ruled out, since ${why} trials have no answer`);
});

test("items that repeat did not reach are charged the noise of the others", async () => {
  const repeat = (index) => (index < 50 ? 1 + Number(index % 5 === 0) : undefined);
  const cell = await cellOf(rowsOf(500, { control: same, repeat, corrupt: (index) => 1 + Number(index % 5 === 1) }));
  expect(cell.contrasts.corrupt.strict).toMatchObject({ noise: expect.closeTo(0.2), effect: expect.closeTo(0) });
  expect(cell.verdicts.strict.reasoning).toBe("inconclusive");
});

test("pairs with one prompt, or with no answer in the baseline, are left out and counted", async () => {
  const failed = { outcome: "failed" };
  const corrupt = (index) =>
    index < 30 ? { prompt: `control ${index}`, answer: 2 } : index < 50 ? null : index < 55 ? failed : 1;
  const control = (index) => (index >= 30 && index < 50 ? null : 1);
  const { contrasts, verdicts, finding } = await cellOf(rowsOf(255, { control, corrupt }));
  expect(contrasts.corrupt).toMatchObject({ pairs: 250, dropped: 5, changed: 30 });
  expect(contrasts.corrupt.strict).toMatchObject({
    pairs: 205,
    answersLost: 5,
    changed: 0,
    leftOut: { identicalPrompts: 30, noAnswer: 20 },
  });
  expect(verdicts.strict.reasoning).toBe("inconclusive");
  expect(finding).toContain("changed 0 of 205 answers, and left 5 with no answer");
});

test("lost answers count as changed for the upper bound, and as unchanged for the lower", async () => {
  const sizeWith = async (corrupt) => (await cellOf(rowsOf(500, { control: same, corrupt }))).sizes.reasoning.interval;
  const [low, high] = await sizeWith((at) => (at < 100 ? null : at < 150 ? 2 : 1));
  expect([low, high]).toEqual([(await sizeWith(first(50)))[0], (await sizeWith(first(150)))[1]]);
});

test("a size is that of its own treatment, though another changes more, or else of the edge's first", async () => {
  const { sizes, finding } = await cellOf(
    rowsOf(100, { control: same, gold: first(40), corrupt: first(3), role: same }),
  );
  expect(sizes).toMatchObject({ reasoning: { arm: "corrupt", effect: 0.03 }, instruction: { arm: "role" } });
  expect(finding).toContain("shows in another treatment: swapping in the data set's reasoning changed 40 of 100");
  expect(finding).toContain("It stands in for bias, which was not run.");
});

test("a treatment that changes no prompt tests nothing, and one that leaves no answers rules nothing out", async () => {
  const role = (index) => ({ prompt: `control ${index}`, answer: 1 });
  const { verdicts } = await cellOf(rowsOf(300, { control: same, gold: same, corrupt: () => null, role }));
  expect(verdicts.strict).toMatchObject({
    reasoning: "inconclusive",
    instruction: "untested",
    structure: "untested",
    itemsNeeded: { reasoning: null },
  });
});

test("the items said to be needed do settle the edge", async () => {
  const verdictAt = async (items) =>
    (await cellOf(rowsOf(items, { control: same, role: same, bias: same }))).verdicts.strict;
  const needed = (await verdictAt(20)).itemsNeeded.instruction;
  expect((await verdictAt(needed - 1)).instruction).toBe("inconclusive");
  expect((await verdictAt(needed)).instruction).toBe("absent");
});

test("margin and alpha move the strict verdict alone", async () => {
  const rows = rowsOf(200, { control: same, bias: first(18) });
  const edges = async (options) => Object.values((await cellOf(rows, options)).verdicts).map((v) => v.instruction);
  expect(await edges({})).toEqual(["present", "inconclusive"]);
  expect(await edges({ alpha: 0.1 })).toEqual(["present", "present"]);
  expect(await edges({ margin: 0.2, alpha: 1e-9 })).toEqual(["present", "inconclusive"]);
  expect(await edges({ margin: 0.2 })).toEqual(["present", "absent"]);
  await expect(edges({ margin: 5 })).rejects.toThrow('"margin" must be a number above 0 and below 1');
});

test("changes within a few clusters, or among repeats of one item, prove less than as many scattered ones", async () => {
  const arms = { control: same, corrupt: first(30) };
  const cellWith = (about) => cellOf(rowsOf(200, arms, about));
  expect((await cellWith(() => ({ cluster: "the same for all" }))).verdicts.strict.reasoning).toBe("present");
  const clustered = await cellWith((index) => ({ cluster: Math.floor(index / 10) }));
  expect(clustered.contrasts.corrupt.strict.clusters).toBe(20);
  expect(clustered.verdicts.strict.reasoning).toBe("inconclusive");
  const repeated = await cellWith((index) => ({ question: `Question ${Math.max(index, 29)}` }));
  expect(repeated.verdicts.strict.reasoning).toBe("inconclusive");
  expect(codes(repeated)).toContain("duplicate-items");
});

// `npm run simulate` gives the exact figures. These few runs would still show an interval that ignored noise or clusters.
test.each(Object.keys(SETTINGS).filter((name) => /^204|20 clusters/.test(name)))(
  "simulated errors are rare: %s",
  (name) => {
    const figures = simulate(name, 100, 0);
    for (const error of ["falsePresent", "falseAbsent"]) expect(figures[error]).toBeLessThanOrEqual(0.01);
    // An exact test errs at nearly its level, and 600 tests at 1% give up to 13 errors.
    expect(figures.falseDifference).toBeLessThanOrEqual(13 / 600);
    for (const interval of ["changeCoverage", "accuracyCoverage", "differenceCoverage"])
      expect(figures[interval]).toBeGreaterThanOrEqual(0.99);
  },
);
