// The search of `docot steps` on known curves: its tokens, what it finds, and how often it marks a step falsely.
// Usage: npm run bench:steps -- TRACES [--runs 20] [--seed 0]
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { gunzipSync } from "node:zlib";
import { curveOf } from "../src/analysis/deciding/chain-steps.js";
import { StepSearch, simulatedSearch } from "../src/analysis/deciding/search.js";
import { strictRule } from "../src/analysis/options.js";
import { meanOf } from "../src/analysis/stats/confidence-sequence.js";
import { normalQuantile } from "../src/analysis/stats/distributions.js";
import { randomFor } from "../src/base/random.js";
import { check } from "./check.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "20" }, seed: { type: "string", default: "0" } },
});
if (!positionals[0]) {
  console.error(
    "Usage: npm run bench:steps -- TRACES\nTRACES is a .jsonl.gz with `reply`, `steps` and `accuracy` in each row.",
  );
  process.exit(2);
}
const [runs, rule] = [Number(values.runs), strictRule({})];
const random = randomFor(Number(values.seed), "", "", "deciding steps");
const draw = () => random.below(2 ** 32) / 2 ** 32;
const sum = (terms: number[]) => terms.reduce((total, term) => total + term, 0);
const percent = (flags: boolean[]) => `${(100 * meanOf(flags.map(Number))).toFixed(1)}%`;

const EVERYWHERE = 100;
const ROUNDING = 1e-9;
const moveAt = (curve: number[], step: number) => (curve[step + 1] as number) - (curve[step] as number);
const isFalse = (curve: number[], step: number) => Math.abs(moveAt(curve, step)) <= rule.margin + ROUNDING;
const decidingIn = ({ tests }: StepSearch) => [...tests].flatMap(([step, { decides }]) => (decides ? step : []));

/** Jumps of 0.3 or more. One lasts if the means of the four boundaries on either side differ by 0.25. */
const jumpsOf = (curve: number[]) =>
  curve.slice(1).flatMap((_, step) => {
    const [before, after] = [curve.slice(Math.max(0, step - 3), step + 1), curve.slice(step + 1, step + 5)];
    const lasts = Math.abs(meanOf(after) - meanOf(before)) >= 0.25;
    return Math.abs(moveAt(curve, step)) >= 0.3 - ROUNDING ? { step, lasts } : [];
  });

const traces = String(gunzipSync(readFileSync(positionals[0])))
  .trim()
  .split("\n")
  .map((line) => {
    const { reply, steps, accuracy } = JSON.parse(line) as { reply: string; steps: string[]; accuracy: number[] };
    // A rollout is taken to be as long as the rest of the reply.
    return { curve: accuracy, costs: steps.map((_, count) => reply.length - steps.slice(0, count).join("").length) };
  });

type Method = (curve: number[], costs: number[]) => { found: number[]; tokens: number };
const covered = { effects: [] as boolean[], chances: [] as boolean[] };

const searched: Method = (curve, costs) => {
  const { search, tokens } = simulatedSearch(curve, costs, rule, draw);
  const holds = ([low, high]: [number, number], truth: number) => low - ROUNDING <= truth && truth <= high + ROUNDING;
  for (const [step, test] of search.tests) covered.effects.push(holds(test.interval, moveAt(curve, step)));
  for (const { from, to, interval } of curveOf(search.tallies, search.tests, rule.alpha))
    covered.chances.push(holds(interval, meanOf(curve.slice(from, to + 1))));
  return { found: decidingIn(search), tokens };
};

/** Agresti and Caffo's test at every step, with Bonferroni's correction. */
const exhaustive: Method = (curve, costs) => {
  const seen = curve.map(
    (v) => (1 + sum(Array.from({ length: EVERYWHERE }, () => Number(draw() < v)))) / (EVERYWHERE + 2),
  );
  const z = normalQuantile(1 - rule.alpha / (2 * (curve.length - 1)));
  const error = (step: number) =>
    Math.sqrt(sum(seen.slice(step, step + 2).map((v) => (v * (1 - v)) / (EVERYWHERE + 2))));
  const found = [...curve.slice(1).keys()].filter(
    (step) => Math.abs(moveAt(seen, step)) - z * error(step) > rule.margin,
  );
  return { found, tokens: EVERYWHERE * sum(costs) };
};

function onTraces(name: string, method: Method) {
  const results = traces.flatMap(({ curve, costs }) =>
    Array.from({ length: runs }, () => ({ curve, full: EVERYWHERE * sum(costs), ...method(curve, costs) })),
  );
  const jumps = results.flatMap(({ curve, found }) =>
    jumpsOf(curve).map(({ step, lasts }) => ({ lasts, found: found.includes(step) })),
  );
  const foundOf = (kinds: boolean[]) => jumps.flatMap(({ lasts, found }) => (kinds.includes(lasts) ? found : []));
  const saving = sum(results.map(({ full }) => full)) / sum(results.map(({ tokens }) => tokens));
  const falsely = results.map(({ curve, found }) => found.some((step) => isFalse(curve, step)));
  const shares = [[true], [false], [true, false]].map(foundOf).map((all) => `${percent(all)} of ${all.length / runs}`);
  console.log(`| ${[name, `1 / ${saving.toFixed(1)}`, ...shares, percent(falsely)].join(" | ")} |`);
  return { saving, lasting: meanOf(foundOf([true]).map(Number)), falsely: meanOf(falsely.map(Number)) };
}

console.log(
  "| | Tokens | Lasting jumps found | Short-lived ones | All | Chains with a false step |\n|---|---|---|---|---|---|",
);
onTraces(`${EVERYWHERE} rollouts at each step`, exhaustive);
const { saving, lasting, falsely } = onTraces("`docot steps`", searched);
console.log(`Intervals cover ${percent(covered.effects)} of effects, and ${percent(covered.chances)} of chances.`);
check(saving >= 9, "9 times fewer tokens, or better");
check(lasting >= 0.85, "85% of the lasting jumps, or more");
check(falsely <= rule.alpha, "at most alpha of these chains have a false step");

/** With `misled`, all rollouts but the tests' own show a jump at every step, so every step is tested. */
function atTheMargin(name: string, steps: number, level: (boundary: number) => number, misled = false): void {
  const curve = Array.from({ length: steps + 1 }, (_, boundary) => level(boundary));
  const costs = curve.map((_, boundary) => curve.length - boundary);
  const chains = Array.from({ length: runs * (steps > 20 ? 15 : 100) }, () => {
    const search = new StepSearch(costs, rule);
    search.advance((rollout) => {
      const isPaired = [...(search.rounds[0]?.pairs.values() ?? [])].flat(2).includes(rollout);
      return misled && !isPaired ? rollout.boundary % 2 === 1 : draw() < (curve[rollout.boundary] as number);
    });
    return decidingIn(search).length > 0;
  });
  const count = chains.filter(Boolean).length;
  check(count <= rule.alpha * chains.length, `${name}: a false step in ${count} of ${chains.length} chains`);
}

const zigzag = (boundary: number) => 0.5 + rule.margin * ((boundary % 2) - 0.5);
atTheMargin("150 steps at the margin, up and down in turn", 150, zigzag);
atTheMargin("150 steps at the margin, from 0 to 1 and back", 150, (at) => rule.margin * Math.abs((at % 40) - 20));
atTheMargin("10 steps at the margin, each made to look like a jump", 10, zigzag, true);
