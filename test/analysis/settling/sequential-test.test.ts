import { expect, test } from "vitest";
import { simulate } from "../../../bench/simulated-cells.js";
import { SequentialTest, stopsOf } from "../../../src/analysis/settling/settlement.js";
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
  const observed = (arm, item) => ({
    answer: arms[arm](Number(item)),
    correct: false,
    promptHash: arms[arm].prompt ?? arm,
  });
  const settling = { margin: 0.05, alpha: 0.01, arms: Object.keys(arms), order, ...rule };
  const settlement = new SequentialTest(settling, ARMS).replay(observed);
  return {
    ...stopsOf(settlement),
    reach: Object.fromEntries(settlement.itemsCountedByArm),
    sizes: settlement.edges.map((e) => e.size),
  };
}

test("contrasts and edges stop one by one, and a baseline runs while something needs it", () => {
  const arms = { direct: same, cot: same, control: same, repeat: same, gold: same, corrupt: every(1) };
  const { edges, contrasts, reach } = settle({ ...arms, role: same, "gold-bias": every(20) });
  expect(edges).toEqual({ reasoning: { items: 16, reason: "present" }, instruction: { items: 500, reason: "cap" } });
  expect(contrasts).toMatchObject({ gold: { items: 16, reason: "outweighed" }, role: { reason: "under-margin" } });
  expect(reach).toEqual({
    direct: 16,
    cot: 500,
    control: 500,
    repeat: 500,
    gold: 500,
    corrupt: 16,
    role: 144,
    "gold-bias": 500,
  });
});

test("what repeat changes too settles no edge as present", () => {
  expect(settle({ control: same, corrupt: every(3) }).edges.reasoning.reason).toBe("present");
  expect(settle({ control: same, repeat: every(3), corrupt: every(3) }).edges.reasoning.reason).toBe("absent");
  const patchy = (item) => (item % 2 ? null : every(3)(item));
  expect(settle({ control: same, repeat: patchy, corrupt: every(3) }).edges.reasoning.reason).toBe("cap");
});

test("a cluster counts once, and no look splits one", () => {
  const arms = { control: same, repeat: same, corrupt: every(1) };
  expect(settle(arms, { size: 10 }).edges.reasoning).toEqual({ items: 100, reason: "present" });
  expect(settle({ ...arms, corrupt: same }, { size: 10 }).edges.reasoning.reason).toBe("cap");
});

test("a treatment that takes answers away is not ruled out, and one that changes no prompt is not waited for", () => {
  expect(settle({ control: same, corrupt: every(16, null) }).edges.reasoning.reason).toBe("cap");
  const gold = Object.assign(() => "1", { prompt: "control" });
  const { edges, contrasts } = settle({ control: same, gold, corrupt: same });
  expect([edges.reasoning, contrasts.gold.reason]).toEqual([{ items: 144, reason: "absent" }, "no-op"]);
});

test.each([0.2, 0.1, 0.02])("with a precision of %d, each size is known to that", (precision) => {
  const arms = { control: same, repeat: same, gold: same, corrupt: every(precision < 0.1 ? 1 : 2), role: same };
  const { edges, contrasts, sizes } = settle(arms, { items: 2000, precision });
  expect([edges.reasoning.reason, edges.instruction.reason]).toEqual(["present", "absent"]);
  expect(contrasts.gold.items).toBeLessThan(edges.reasoning.items);
  for (const { effect, interval } of sizes)
    expect(Math.max(effect - interval[0], interval[1] - effect)).toBeLessThanOrEqual(precision);
});

// `npm run bench:settled` gives the exact figures.
test("simulated errors are rare after a stop", () => {
  const figures = simulate("204 items in 69 clusters, correlation 0.5, 5% noise", 10, 0, true);
  expect(figures).toMatchObject({ falsePresent: 0, falseAbsent: 0 });
  expect(figures.falseDifference).toBeLessThanOrEqual(0.01);
  expect(figures.changeCoverage).toBeGreaterThanOrEqual(0.99);
  expect(figures.trialsRun).toBeLessThan(1);
});
