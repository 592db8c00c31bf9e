// The search for the steps that decide a chain's answer. v(j) is the chance that the model ends on that answer when it
// samples on from boundary j, which comes after the first j steps. The search sends nothing and reads no file: it is a
// function of the rollouts' outcomes, so a simulation, a resumed command and a report all replay it.
import type { RolloutId } from "../../design/rollouts.js";
import type { StrictRule } from "../options.js";
import { ConfidenceSequence, type Side } from "../stats/confidence-sequence.js";
import { jumpChances, type Tally } from "./jumps.js";

/** It looks for moves of this much beyond the margin. Smaller ones would take hundreds of pairs to confirm. */
const SOUGHT = 0.2;
/** Chances of a jump. A step gets rollouts above `look`, times what they cost beside the chain's dearest. */
const CHANCE = { look: 0.022, test: 0.55, giveUp: 0.07 };
/** No rollout counts as cheaper than this share of the dearest. */
const LEAST_COST = 0.04;
/** Rollouts from a boundary: before a step is tested, in one round, and in all but for tests. */
const EACH = { least: 8, inRound: 4, most: 80 };
const PAIRS = { inRound: 12, most: 300 };
const ROUND = 32;
const GAMBLERS = [
  { stake: 0.8, capital: 0.3 },
  { stake: 0.5, capital: 0.45 },
  { stake: 0.3, capital: 0.25 },
];

/** Whether v moves at one step by more than the margin, by bets on pairs of rollouts that nothing has looked at yet. */
export class StepTest {
  pairs = 0;
  pairsAsked = 0;
  decides = false;
  #sum = 0;
  #bounds: [number, number] = [-1, 1];
  readonly #bets = new ConfidenceSequence(-1, 1, GAMBLERS);

  constructor(
    readonly side: Side,
    readonly rule: StrictRule,
  ) {}

  add(differences: number[]): void {
    for (const difference of differences) {
      this.#bets.add(difference);
      this.#sum += difference;
    }
    this.pairs += differences.length;
    // The bounds hold at all sample sizes at once, so the tightest so far stand.
    const [low, high] = this.#bets.interval(2 * this.rule.alpha);
    this.#bounds = [Math.max(low, this.#bounds[0]), Math.min(high, this.#bounds[1])];
    this.decides = this.side === "above" ? this.#bounds[0] > this.rule.margin : this.#bounds[1] < -this.rule.margin;
  }

  get effect(): number {
    return this.#sum / this.pairs;
  }

  get interval(): [number, number] {
    return [Math.min(this.#bounds[0], this.effect), Math.max(this.#bounds[1], this.effect)];
  }
}

export interface Round {
  rollouts: RolloutId[];
  /** Those from before a tested step and from after it. They are among `rollouts`. */
  pairs: Map<StepTest, [RolloutId, RolloutId][]>;
}

/** Whether a rollout ended on the chain's answer. Nothing if it has not been run. */
export type OutcomeOf = (rollout: RolloutId) => boolean | undefined;

export class StepSearch {
  /** For each boundary. */
  readonly tallies: Tally[];
  /** By step, from 0. Step j lies between boundaries j and j + 1. */
  readonly tests = new Map<number, StepTest>();
  /**
   * What is due, and none once the search is over. The second round is planned without the first's outcomes, so that it
   * can fill the batch while the first's last rollouts end.
   */
  readonly rounds: Round[] = [];
  readonly #asked: number[];
  readonly #givenUp = new Set<StepTest>();

  /** `costs` has the expected length of a rollout from each boundary. */
  constructor(
    readonly costs: number[],
    readonly rule: StrictRule,
  ) {
    this.tallies = costs.map(() => ({ same: 0, rollouts: 0 }));
    this.#asked = costs.map(() => 0);
    this.#plan();
  }

  /** Goes on for as long as the outcomes of whole rounds are known. */
  advance(outcomeOf: OutcomeOf): this {
    for (let [round] = this.rounds; round; [round] = this.rounds) {
      const outcomes = new Map(round.rollouts.map((rollout) => [rollout, outcomeOf(rollout)]));
      if ([...outcomes.values()].includes(undefined)) break;
      for (const [{ boundary }, same] of outcomes) {
        const tally = this.tallies[boundary] as Tally;
        tally.rollouts++;
        tally.same += Number(same);
      }
      for (const [test, pairs] of round.pairs)
        test.add(pairs.map(([before, after]) => Number(outcomes.get(after)) - Number(outcomes.get(before))));
      this.rounds.shift();
      this.#plan();
    }
    return this;
  }

  #plan(): void {
    const doubtful = this.#review();
    while (this.rounds.length < 2) {
      const round = this.#nextRound(doubtful);
      if (round.rollouts.length === 0) return;
      this.rounds.push(round);
    }
  }

  /** Opens and gives up tests, and gives the boundaries of the other steps that may still hide a jump. */
  #review(): Set<number> {
    const { margin, alpha } = this.rule;
    const doubtful = new Set<number>();
    const chances = jumpChances(this.tallies, Math.min(margin + SOUGHT, (1 + margin) / 2));
    for (const [step, { rise, fall }] of chances.entries()) {
      const test = this.tests.get(step);
      const fewest = Math.min(...this.tallies.slice(step, step + 2).map(({ rollouts }) => rollouts));
      const cost = LEAST_COST + (this.costs[step] as number) / (this.costs[0] as number);
      if (test) {
        if ((test.side === "above" ? rise : fall) < CHANCE.giveUp) this.#givenUp.add(test);
      } else if (fewest >= EACH.least && Math.max(rise, fall) > CHANCE.test / (fewest >= EACH.most ? 2 : 1)) {
        // 1/3, 1/6, 1/10 and so on, which add up to 1 however many steps are tested.
        const share = 2 / ((this.tests.size + 2) * (this.tests.size + 3));
        this.tests.set(step, new StepTest(rise > fall ? "above" : "below", { margin, alpha: share * alpha }));
      } else if (rise + fall > CHANCE.look * cost) doubtful.add(step).add(step + 1);
    }
    return doubtful;
  }

  #nextRound(doubtful: Set<number>): Round {
    const round: Round = { rollouts: [], pairs: new Map() };
    const ask = (boundary: number) => {
      const rollout = { boundary, index: (this.#asked[boundary] as number)++ };
      round.rollouts.push(rollout);
      return rollout;
    };
    for (const [step, test] of this.tests) {
      if (test.decides || this.#givenUp.has(test) || test.pairsAsked >= PAIRS.most) continue;
      test.pairsAsked += PAIRS.inRound;
      round.pairs.set(
        test,
        Array.from({ length: PAIRS.inRound }, () => [ask(step), ask(step + 1)]),
      );
    }
    const wanted = this.#asked.flatMap((asked, boundary) =>
      asked === 0 || (doubtful.has(boundary) && asked < EACH.most) ? boundary : [],
    );
    const times = Math.min(EACH.inRound, Math.max(1, Math.ceil((ROUND - round.rollouts.length) / wanted.length)));
    for (let time = 0; time < times; time++) for (const boundary of wanted) ask(boundary);
    return round;
  }
}

/** A whole search of a chain whose v is known, and what its rollouts cost. `draw` gives numbers from 0 to 1. */
export function simulatedSearch(curve: number[], costs: number[], rule: StrictRule, draw: () => number) {
  const search = new StepSearch(costs, rule).advance(({ boundary }) => draw() < (curve[boundary] as number));
  const tokens = search.tallies.reduce((sum, { rollouts }, boundary) => sum + rollouts * (costs[boundary] ?? 0), 0);
  return { search, tokens };
}
