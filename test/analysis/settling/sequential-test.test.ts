import { expect, test } from "vitest";
import { simulate } from "../../../bench/simulated-cells.js";
import { coreSize, SequentialTest } from "../../../src/analysis/settling/sequential-test.js";
import { binomialInterval } from "../../../src/analysis/stats/intervals.js";
import { ARMS } from "../../../src/design/arms.js";

const same = () => "1";
const every =
  (step, answer = "2") =>
  (item) =>
    item % step === 0 ? answer : "1";

/** Each arm is a function from the item's number to its answer. */
function settle(arms, { items = 500, size = 1, ...rule } = {}) {
  const order = Array.from({ length: items / size }, (_, at) =>
    Array.from({ length: size }, (_, i) => `${at * size + i}`),
  );
  const observed = (arm, { item }) =>
    arms[arm] && {
      answer: arms[arm](Number(item)),
      correct: false,
      promptHash: arms[arm].prompt ?? arm,
    };
  const settling = { margin: 0.05, alpha: 0.01, core: 64, arms: Object.keys(arms), order, ...rule };
  const { stops, itemsCountedByArm } = new SequentialTest(settling, ARMS).replay(observed);
  return { ...stops, counted: Object.fromEntries(itemsCountedByArm) };
}

test("the core runs the sizes, and only an open edge goes on, with all its treatments", () => {
  const arms = { direct: same, cot: same, control: same, repeat: same, gold: same, corrupt: every(1), bias: same };
  const { edges, contrasts, counted } = settle({ ...arms, role: same, "gold-bias": every(20), filler: same });
  expect(edges).toEqual({ reasoning: { items: 64, reason: "present" }, instruction: { items: 500, reason: "cap" } });
  expect(contrasts).toMatchObject({ gold: { items: 0, reason: "outweighed" }, role: { reason: "under-margin" } });
  // biome-ignore format: a table
  expect(counted).toEqual({
    direct: 64, corrupt: 64, filler: 64, bias: 105, role: 105, cot: 500, control: 500, repeat: 500, gold: 500, "gold-bias": 500,
  });
});

test("what repeat changes too settles an edge neither way", () => {
  expect(settle({ control: same, corrupt: every(3) }).edges.reasoning.reason).toBe("present");
  expect(settle({ control: same, repeat: every(3), corrupt: every(3) }).edges.reasoning.reason).toBe("cap");
  const patchy = (item) => (item % 2 ? null : every(3)(item));
  expect(settle({ control: same, repeat: patchy, corrupt: every(3) }).edges.reasoning.reason).toBe("cap");
});

test("an exact engine settles a small effect sooner", () => {
  const itemsOn = (exact) =>
    settle({ control: same, repeat: same, corrupt: every(6) }, { exact }).edges.reasoning.items;
  expect(itemsOn(true)).toBeLessThan(itemsOn(false) - 30);
});

test("a cluster counts once, and no look splits one", () => {
  const arms = { control: same, repeat: same, corrupt: every(1) };
  expect(settle(arms, { size: 10 })).toMatchObject({
    core: 70,
    edges: { reasoning: { items: 130, reason: "present" } },
  });
  expect(settle({ ...arms, corrupt: same }, { size: 10 }).edges.reasoning.reason).toBe("cap");
});

test("lost answers keep an edge open, and gold reasoning that the model wrote itself does not", () => {
  expect(settle({ control: same, corrupt: every(16, null) }).edges.reasoning.reason).toBe("cap");
  const gold = Object.assign(() => "1", { prompt: "control" });
  expect(settle({ control: same, gold, corrupt: same }).edges.reasoning).toEqual({ items: 105, reason: "absent" });
});

test.each([0.2, 0.1, 0.05])(
  "with a precision of %d, the core is the fewest items that give it at worst",
  (precision) => {
    const reach = (n) => Math.max(...Array.from({ length: n }, (_, k) => binomialInterval(k, n, 0.01)[1] - k / n));
    const core = coreSize({ precision, alpha: 0.01 });
    expect(reach(core)).toBeLessThanOrEqual(precision + 1e-4);
    expect(reach(core - 2)).toBeGreaterThan(precision);
  },
);

// `npm run bench:settled` gives the exact figures.
test("simulated errors are rare after a stop", () => {
  const figures = simulate("204 items in 69 clusters, correlation 0.5, 5% noise", 10, 0, true);
  expect(figures).toMatchObject({ falsePresent: 0, falseAbsent: 0 });
  expect(figures.falseDifference).toBeLessThanOrEqual(0.01);
  expect(figures.changeCoverage).toBeGreaterThanOrEqual(0.99);
  expect(figures.trialsRun).toBeLessThan(1);
});
