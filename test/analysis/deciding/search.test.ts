import { expect, test } from "vitest";
import { curveOf } from "../../../src/analysis/deciding/chain-steps.js";
import { StepSearch, simulatedSearch } from "../../../src/analysis/deciding/search.js";
import { randomFor } from "../../../src/base/random.js";

const RULE = { margin: 0.05, alpha: 0.01 };
const drawsFor = (purpose) => {
  const random = randomFor(0, "", "", purpose);
  return () => random.below(1e6) / 1e6;
};
const costsOf = (curve) => curve.map((_, boundary) => curve.length - boundary);
const deciding = ({ tests }) =>
  [...tests].flatMap(([step, { decides }]) => (decides ? step : [])).sort((a, b) => a - b);

test("it finds a fall, a rise and a spike in 150 steps, for a fraction of 100 rollouts at each", () => {
  const curve = Array.from({ length: 151 }, (_, at) => (at <= 30 ? 0.9 : at === 70 ? 0.95 : at <= 110 ? 0.3 : 1));
  const costs = costsOf(curve);
  const { search, tokens } = simulatedSearch(curve, costs, RULE, drawsFor("jumps"));
  expect(deciding(search)).toEqual([30, 69, 70, 110]);
  expect(tokens).toBeLessThan(20 * costs.reduce((sum, cost) => sum + cost));
  for (const step of deciding(search)) {
    const [low, high] = search.tests.get(step).interval;
    const truth = curve[step + 1] - curve[step];
    expect([low <= truth && truth <= high, low > RULE.margin || high < -RULE.margin]).toEqual([true, true]);
  }
});

test("rollouts that chose a step are not used to confirm it, and the tests share alpha", () => {
  const search = new StepSearch(costsOf(Array(21).fill(0)), RULE);
  search.advance((rollout) => {
    const isPaired = [...search.rounds[0].pairs.values()].flat(2).includes(rollout);
    return isPaired || rollout.boundary % 2 === 1;
  });
  expect([search.tests.size, deciding(search), search.rounds]).toEqual([20, [], []]);
  expect([...search.tests.values()].reduce((sum, { rule }) => sum + rule.alpha, 0)).toBeLessThan(RULE.alpha);
});

test("it asks for each rollout once, and for the same ones however late their outcomes come", () => {
  const curve = [0.2, 0.2, 0.3, 0.8, 0.8, 0.7, 1];
  const outcome = ({ boundary, index }) => drawsFor(`${boundary} ${index}`)() < curve[boundary];
  const asked = [];
  const atOnce = new StepSearch(costsOf(curve), RULE).advance((rollout) => asked.push(rollout) && outcome(rollout));
  expect(new Set(asked.map((rollout) => JSON.stringify(rollout))).size).toBe(asked.length);

  const [slow, known] = [new StepSearch(costsOf(curve), RULE), new Set()];
  while (slow.rounds.length > 0) {
    known.add(slow.rounds.flatMap(({ rollouts }) => rollouts).findLast((rollout) => !known.has(rollout)));
    slow.advance((rollout) => (known.has(rollout) ? outcome(rollout) : undefined));
  }
  expect([slow.tallies, deciding(slow)]).toEqual([atOnce.tallies, deciding(atOnce)]);
  expect(deciding(slow)).toContain(2);
});

test("the curve pools boundaries with few rollouts, but not over a tested step or a gap", () => {
  const tallies = [2, 2, 2, 2, 0, 2, 30].map((rollouts) => ({ rollouts, same: rollouts / 2 }));
  const curve = curveOf(tallies, new Set([1]), 0.01);
  expect(curve.map(({ from, to, rollouts, v }) => [from, to, rollouts, v])).toEqual([
    [0, 1, 4, 0.5],
    [2, 3, 4, 0.5],
    [5, 5, 2, 0.5],
    [6, 6, 30, 0.5],
  ]);
});
