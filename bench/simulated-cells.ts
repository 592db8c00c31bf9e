// Experiments whose true effects are known, put through the same analysis as real ones.

import assert from "node:assert";
import { ByChain } from "../src/analysis/by-chain.js";
import { differencesAlong } from "../src/analysis/compare/differences.js";
import { contrast } from "../src/analysis/effects/contrast.js";
import type { ArmObservations, Condition, Observation } from "../src/analysis/observations.js";
import { strictRule } from "../src/analysis/options.js";
import { coreSize, settlingOrder } from "../src/analysis/settling/sequential-test.js";
import { upToStops } from "../src/analysis/settling/up-to-stops.js";
import { strictAnalysis } from "../src/analysis/verdicts/strict.js";
import { randomFor } from "../src/base/random.js";
import { ARMS } from "../src/design/arms.js";
import type { Chain } from "../src/design/trial.js";

const RULE = strictRule({});
/** The three sizes and the accuracy. */
const TESTS_OF_A_PAIR = 4;
const STRONG = 0.3;
const CONTROL_ACCURACY = 0.6;
const TREATED = ARMS.filter(({ tests }) => tests === "reasoning" || tests === "instruction");

/** The true effect in each treated arm; the others have none. */
type Effects = Record<string, number>;

/** The last two are the hardest cases for each error. */
const STRUCTURES: Record<string, Effects> = {
  isolated: {},
  "causal-chain": { corrupt: STRONG },
  "common-cause": { bias: STRONG },
  "full-connection": { corrupt: STRONG, bias: STRONG },
  "all at the margin": Object.fromEntries(TREATED.map(({ name }) => [name, RULE.margin])),
  "one at the margin": { corrupt: RULE.margin, bias: RULE.margin },
};

interface Setting {
  items: number;
  noise?: number;
  /** Noise strikes the same items in every arm. */
  fragile?: boolean;
  /** How many items the repeat arm has answers for. At 0 it is not run. */
  repeated?: number;
  /** The clusters' sizes, cycled through. */
  sizes?: number[];
  /** The chance that an item takes its cluster's draw and not its own. */
  together?: number;
  /** Makes each cluster one item with this many samples, all of which `items` counts. */
  samples?: number;
  /** The share of a treatment's changed answers that are lost instead. */
  lost?: number;
  /** The engine is known to have no noise. */
  exact?: boolean;
}

export const SETTINGS: Record<string, Setting> = {
  "60 items": { items: 60 },
  "500 items": { items: 500 },
  "500 items, exact engine": { items: 500, exact: true },
  "500 items, half of the changed answers lost": { items: 500, lost: 0.5 },
  "500 items, no repeat arm": { items: 500, repeated: 0 },
  "500 items, 5% noise": { items: 500, noise: 0.05 },
  "500 items, 10% noise on the same items in every arm": { items: 500, noise: 0.1, fragile: true },
  "500 items, 5% noise, repeat on 100": { items: 500, noise: 0.05, repeated: 100 },
  "204 items in 69 clusters, correlation 0.5, 5% noise": {
    items: 204,
    noise: 0.05,
    sizes: [1, 2, 3, 3, 3, 6],
    together: 0.71,
  },
  "600 items in 300 clusters that change as one": { items: 600, sizes: [1, 1, 2, 4], together: 1 },
  "600 items in 20 clusters, correlation 0.25, 5% noise": { items: 600, noise: 0.05, sizes: [30], together: 0.5 },
  "100 items × 4 samples, independent": { items: 400, samples: 4 },
  "100 items × 4 samples, correlation 0.5": { items: 400, samples: 4, together: 0.71 },
  "100 items × 4 samples that change as one": { items: 400, samples: 4, together: 1 },
  "30 items × 16 samples, correlation 0.5, 5% noise": { items: 480, samples: 16, together: 0.71, noise: 0.05 },
};

const observation = (arm: string, answer: string, { item, sample = 0 }: Chain): Observation => ({
  item,
  sample,
  answer,
  correct: answer === "1",
  outcome: "answered",
  promptHash: arm,
  hint: undefined,
  reason: undefined,
  ownReasoning: undefined,
  recordedCorrect: undefined,
});
const failed = (chain: Chain): Observation => ({
  ...observation("", "", chain),
  answer: null,
  correct: null,
  outcome: "failed",
});

/** What `--until-settled` would have kept of a cell whose trials are all known. A trial that it lacks has failed. */
export function stoppedEarly(cell: Condition, shuffleKey: (item: string) => number, exact = false): Condition {
  const { items, samples = 1 } = cell;
  const run = [...cell.arms].filter(([, trials]) => trials.size > 0);
  const chains = [...items.keys()].flatMap((item) =>
    Array.from({ length: samples }, (_, sample) => ({ item, sample })),
  );
  const filled = (trials: ArmObservations) =>
    trials.size === chains.length ? trials : new ByChain(chains.map((chain) => trials.get(chain) ?? failed(chain)));
  const [arms, order] = [run.map(([arm]) => arm), settlingOrder(items, shuffleKey)];
  const settling = { ...RULE, core: coreSize(RULE), samples, exact, arms, order };
  return upToStops({ ...cell, settling, arms: new Map(run.map(([arm, trials]) => [arm, filled(trials)])) });
}

function simulateCell(setting: Setting, effects: Effects, uniform: () => number): Condition {
  const {
    items,
    noise = 0,
    fragile,
    repeated = items,
    samples = 1,
    sizes = [samples],
    together = 0,
    lost = 0,
  } = setting;
  const chainAt = (index: number) => ({ item: String(Math.floor(index / samples)), sample: index % samples });
  const clusters = Array.from({ length: items }, (_, index) => Array(sizes[index % sizes.length]).fill(String(index)))
    .flat()
    .slice(0, items);
  const indexes = clusters.map(Number);
  const distinct = [...new Set(indexes)];
  const happens = (chance: number) => {
    const shared = distinct.map(() => uniform() < chance);
    return indexes.map((cluster) => (together && uniform() < together ? shared[cluster] : uniform() < chance));
  };
  const observations = (arm: string, answers: string[]) =>
    new ByChain(
      answers.map((answer, item) => {
        const seen = observation(arm, answer, chainAt(item));
        return answer === arm && lost > 0 && uniform() < lost
          ? { ...seen, answer: null, outcome: "unparsed" as const }
          : seen;
      }),
    );
  const control = happens(CONTROL_ACCURACY).map((right) => (right ? "1" : "0"));
  const unsteady = happens(noise);
  // A changed answer is a new wrong one. Noise strikes too, so the treatment's own chance is raised to net its effect.
  function treat(before: string[], arm: string, effect: number) {
    const moved = happens(effect / (1 - noise));
    const noisy = fragile ? unsteady : happens(noise);
    return before.map((answer, item) => (moved[item] || noisy[item] ? arm : answer));
  }
  const answers: Record<string, string[]> = { control, repeat: treat(control, "repeat", 0).slice(0, repeated) };
  for (const { name, baseline = "" } of TREATED)
    answers[name] = treat(answers[baseline] ?? assert.fail(`${name} has no baseline.`), name, effects[name] ?? 0);
  return {
    id: { model: "simulated", task: "simulated", shots: 0 },
    expected: {},
    samples: setting.samples,
    design: ARMS,
    arms: new Map(Object.entries(answers).map(([arm, list]) => [arm, observations(arm, list)])),
    items: new Map(clusters.map((cluster, item) => [chainAt(item).item, { gold: "1", content: undefined, cluster }])),
  };
}

const FIGURES = [
  "falsePresent",
  "falseAbsent",
  "strongFound",
  "noneFound",
  "changeCoverage",
  "accuracyCoverage",
  "falseDifference",
  "differenceCoverage",
  "trialsRun",
] as const;
export type Figure = (typeof FIGURES)[number];

const byFigure = <T>(value: (figure: Figure) => T) =>
  Object.fromEntries(FIGURES.map((figure) => [figure, value(figure)])) as Record<Figure, T>;

class Rate {
  hits = 0;
  tries = 0;
  add(hit: boolean | number) {
    this.hits += Number(hit);
    this.tries++;
  }
}

const covers = ([low, high]: [number, number], truth: number) => low <= truth + 1e-12 && truth <= high + 1e-12;

function simulateStructure(setting: Setting, effects: Effects, runs: number, uniform: () => number, settle: boolean) {
  const rates = byFigure(() => new Rate());
  const truths = (["reasoning", "instruction"] as const).map((edge) => ({
    edge,
    effect: Math.max(...TREATED.filter(({ tests }) => tests === edge).map(({ name }) => effects[name] ?? 0)),
  }));
  let earlier: Condition | undefined;
  for (let run = 0; run < runs; run++) {
    const whole = simulateCell(setting, effects, uniform);
    // Simulated items are in a random order already.
    const cell = settle ? stoppedEarly(whole, Number, setting.exact) : whole;
    // A whole report would spend most of its time on how many items an open edge needs.
    const { verdict: strict, sizes } = strictAnalysis(cell, RULE, 0);
    const { trials = 1, fullTrials = 1 } = cell.stopped?.stops ?? {};
    rates.trialsRun.add(trials / fullTrials);
    for (const { edge, effect } of truths) {
      if (effect <= RULE.margin) rates.falsePresent.add(strict[edge] === "present");
      if (effect >= RULE.margin) rates.falseAbsent.add(strict[edge] === "absent");
      if (effect === STRONG) rates.strongFound.add(strict[edge] === "present");
      if (effect === 0) rates.noneFound.add(strict[edge] === "absent");
    }
    for (const arm of TREATED.filter(({ size }) => size)) {
      const effect = effects[arm.name] ?? 0;
      const [size, onAccuracy] = [arm.size && sizes[arm.size], contrast(arm, cell)];
      assert(size && onAccuracy, `${arm.name} has no intervals.`);
      rates.changeCoverage.add(covers(size.interval, effect));
      rates.accuracyCoverage.add(covers(onAccuracy.interval, -CONTROL_ACCURACY * (effect + (setting.noise ?? 0))));
    }
    // Two checkpoints with the same true effects.
    const differences = earlier ? differencesAlong([earlier, cell], [...whole.items.keys()], RULE.alpha, "sizes") : [];
    for (const { p, interval } of differences) {
      rates.falseDifference.add(p < RULE.alpha);
      rates.differenceCoverage.add(covers(interval, 0));
    }
    earlier = earlier ? undefined : cell;
  }
  return rates;
}

function begin(name: string, seed: number) {
  const setting = SETTINGS[name] ?? assert.fail(`There is no setting "${name}".`);
  // One hash for each draw would take most of the time, so it only seeds a Lehmer generator.
  let state = 1 + randomFor(seed, name, "", "simulation").below(2 ** 31 - 2);
  const uniform = () => {
    state = (state * 48271) % (2 ** 31 - 1);
    return state / (2 ** 31 - 1);
  };
  return { setting, uniform };
}

/**
 * How often `--until-settled` decides an edge whose effect is exactly the margin, where either verdict is false, at the
 * worse of the two such structures. Rates under 1% take many runs to measure, so this works out the verdicts alone.
 */
export function falseVerdicts(name: string, runs: number, seed: number): { present: number; absent: number } {
  const { setting, uniform } = begin(name, seed);
  const atMargin = Object.values(STRUCTURES).filter(({ corrupt }) => corrupt === RULE.margin);
  const verdicts = atMargin.map((effects) =>
    Array.from({ length: runs }, () => {
      const { verdict } = strictAnalysis(
        stoppedEarly(simulateCell(setting, effects, uniform), Number, setting.exact),
        RULE,
        0,
      );
      return [verdict.reasoning, verdict.instruction];
    }).flat(),
  );
  const worst = (wrong: string) => Math.max(...verdicts.map((all) => all.filter((one) => one === wrong).length));
  return { present: worst("present") / (2 * runs), absent: worst("absent") / (2 * runs) };
}

/** Runs `runs` experiments for each structure. False verdicts are given at their worst structure, the rest pooled. */
export function simulate(name: string, runs: number, seed: number, settle = false): Record<Figure, number> {
  const { setting, uniform } = begin(name, seed);
  const results = Object.values(STRUCTURES).map((effects) =>
    simulateStructure(setting, effects, runs, uniform, settle),
  );
  return byFigure((figure) => {
    const rates = results.map((result) => result[figure]).filter(({ tries }) => tries > 0);
    if (figure === "falsePresent" || figure === "falseAbsent")
      return Math.max(...rates.map(({ hits, tries }) => hits / tries));
    return rates.reduce((sum, { hits }) => sum + hits, 0) / rates.reduce((sum, { tries }) => sum + tries, 0);
  });
}

/** How often two stopped runs with these dependences on the instruction are found to differ, after correction. */
export function differenceFound(sizes: [number, number], runs: number, seed: number): number {
  const { setting, uniform } = begin("500 items", seed);
  const found = new Rate();
  for (let run = 0; run < runs; run++) {
    const cells = sizes.map((bias) => stoppedEarly(simulateCell(setting, { corrupt: 1, bias }, uniform), Number));
    const differences = differencesAlong(cells, [...(cells[0]?.items.keys() ?? [])], RULE.alpha, "sizes");
    found.add(differences.some(({ size, p }) => size === "instruction" && TESTS_OF_A_PAIR * p < RULE.alpha));
  }
  return found.hits / runs;
}
