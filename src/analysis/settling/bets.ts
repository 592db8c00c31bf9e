import { CONTROL, REPEAT } from "../../design/arms.js";
import { isNotSampled } from "../../design/trial.js";
import type { Settling } from "../../store/manifest.js";
import { isChanged, isLost, whyLeftOut } from "../effects/change.js";
import { bothAnswered, hasChanged, hasSamePrompt, type Observed, type Pair } from "../effects/pairs.js";
import { sumOf } from "../stats/clusters.js";
import { ConfidenceSequence, type Side } from "../stats/confidence-sequence.js";

const UP = [0.9, 0.5, 0.25, 0.1].map((stake) => ({ stake, capital: 1 / 4 }));
const DOWN = [
  { stake: 1, capital: 1 / 2 },
  { stake: 0.8, capital: 1 / 4 },
  { stake: 0.6, capital: 1 / 4 },
];

/** One-sided parts of alpha. Those for `above` are then shared among an edge's treatments. */
const FOR_BETS = { above: 1 / 2, below: 3 / 4 };
export const FOR_THE_CAP = { above: 1 / 2, below: 1 / 4 };

/** A repeat with no answer may have changed it. */
function mayBeNoise(pair: Pair, observed: Observed): boolean {
  const [before, after] = [observed(CONTROL.name, pair), observed(REPEAT.name, pair)];
  if (hasSamePrompt(pair) || isNotSampled(after)) return false;
  const repeated = before && after && { ...pair, before, after };
  return !repeated || !bothAnswered(repeated) || hasChanged(repeated);
}

/** The bets that a treatment changes more answers than the margin, and fewer. They hold wherever it stops. */
export class Bets {
  readonly #sequences: Record<Side, ConfidenceSequence>;
  /** Over pairs. The bets count each cluster once, and must not part from these. */
  readonly #totals = { above: 0, below: 0 };
  #pairs = 0;

  /** Without noise no value is negative, which allows far bolder bets. */
  constructor(
    readonly treatment: { name: string; share: number },
    readonly noiseless: boolean,
  ) {
    const above = new ConfidenceSequence(noiseless ? 0 : -1, 1, UP);
    this.#sequences = { above, below: new ConfidenceSequence(0, 1, DOWN) };
  }

  addCluster(all: Pair[], observed: Observed): void {
    const pairs = all.filter((pair) => !whyLeftOut(this.treatment.name, pair));
    if (pairs.length === 0) return;
    const noise = this.noiseless ? 0 : sumOf(pairs, (pair) => Number(mayBeNoise(pair, observed)));
    const changed = pairs.filter(isChanged).length;
    const totals = { above: changed - noise, below: changed + pairs.filter(isLost).length };
    for (const side of ["above", "below"] as const) {
      this.#sequences[side].add(totals[side] / pairs.length);
      this.#totals[side] += totals[side];
    }
    this.#pairs += pairs.length;
  }

  /** As the alpha of a two-sided interval. */
  #alpha = (side: Side, alpha: number) => 2 * alpha * FOR_BETS[side] * (side === "above" ? this.treatment.share : 1);
  #mean = (side: Side) => this.#totals[side] / (this.#pairs || 1);

  bounds(alpha: number): [number, number] {
    const bound = (side: Side) => this.#sequences[side].bound(side, this.#alpha(side, alpha));
    return [Math.max(0, Math.min(bound("above"), this.#mean("above"))), Math.max(bound("below"), this.#mean("below"))];
  }

  /** The same as asking the bounds, and much quicker. */
  lies(side: Side, { margin, alpha }: Settling): boolean {
    if (side === "above" ? this.#mean(side) <= margin : this.#mean(side) >= margin) return false;
    return this.#sequences[side].lies(side, margin, this.#alpha(side, alpha));
  }

  /** About how many times the items so far would win this bet, if the rates held. */
  growthUntil(side: Side, { margin, alpha }: Settling): number {
    return this.#sequences[side].growthUntil(side, margin, this.#alpha(side, alpha));
  }
}
