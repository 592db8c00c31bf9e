import { showsChange } from "../effects/change.js";
import { hasChanged, hasSamePrompt, isScored, losesAnswer, type Pair } from "../effects/pairs.js";
import { ConfidenceSequence, meanOf, type Side, widenedTo } from "../stats/confidence-sequence.js";

/** Whether `repeat` changed an item's answer, for the items where that is known. */
export type Noise = Map<string, boolean>;

/** A mean over items, with bounds that count each cluster once. */
class RunningMean {
  readonly bounds: ConfidenceSequence;
  items = 0;
  #total = 0;

  constructor(least: number) {
    this.bounds = new ConfidenceSequence(least, 1);
  }

  addCluster(values: number[]): void {
    if (values.length === 0) return;
    this.bounds.add(meanOf(values));
    this.items += values.length;
    for (const value of values) this.#total += value;
  }

  get mean(): number {
    return this.#total / (this.items || 1);
  }
}

/** A contrast's strict effect as its clusters come in, with an interval that holds wherever it stops. */
export class RunningChange {
  /** Some scored pair had two prompts. */
  tried = false;
  /** The contrast's share of the error rate that the stops were made at. */
  readonly #alpha: number;
  readonly #net: RunningMean;
  readonly #lost = new RunningMean(0);
  readonly #noise = new RunningMean(0);
  #withoutRepeat = 0;

  /** Without `repeat` no value can be negative, which allows far bolder bets. */
  constructor(alpha: number, hasRepeat: boolean) {
    this.#alpha = alpha;
    this.#net = new RunningMean(hasRepeat ? -1 : 0);
  }

  addCluster(all: Pair[], noise: Noise): void {
    const pairs = all.filter(showsChange);
    const lost = all.filter(losesAnswer);
    this.tried ||= all.some((pair) => isScored(pair) && !hasSamePrompt(pair));
    this.#net.addCluster(pairs.map((pair) => Number(hasChanged(pair)) - Number(noise.get(pair.item) ?? 0)));
    this.#lost.addCluster([...pairs.map(() => 0), ...lost.map(() => 1)]);
    this.#noise.addCluster([...noise.values()].map(Number));
    for (const { item } of pairs) if (!noise.has(item)) this.#withoutRepeat++;
  }

  /** As at a fixed size, items that `repeat` says nothing about are charged the others' noise, with its uncertainty. */
  get #chargedShare(): number {
    return this.#noise.items === 0 ? 0 : this.#withoutRepeat / (this.#net.items || 1);
  }

  #charge(alpha: number, growth = 1): Record<Side, number> {
    const share = this.#chargedShare;
    const [least, most] = share === 0 ? [0, 0] : this.#noise.bounds.interval(alpha, growth);
    return { above: share * most, below: share * least };
  }

  get effect(): number {
    return this.#net.mean - this.#chargedShare * this.#noise.mean;
  }

  intervalAt(alpha = this.#alpha, growth = 1): [number, number] {
    if (this.#net.items === 0) return [-1, 1];
    const [low, high] = this.#net.bounds.interval(alpha, growth);
    const { above, below } = this.#charge(alpha, growth);
    return widenedTo([Math.max(-1, low - above), high - below], this.effect);
  }

  /** Whether the interval is wholly on that side of the margin. It is much quicker than finding the interval. */
  lies(side: Side, margin: number, alpha = this.#alpha, growth = 1): boolean {
    if (side === "above" ? this.effect <= margin : this.effect >= margin) return false;
    return this.#net.bounds.lies(side, margin + this.#charge(alpha, growth)[side], alpha, growth);
  }

  /** The share of answers taken away needs a bound too: at some look its estimate would dip under the margin by chance. */
  isRuledOut(margin: number): boolean {
    return (
      this.lies("below", margin) && this.#lost.mean <= margin && this.#lost.bounds.lies("below", margin, this.#alpha)
    );
  }

  /** About how many times the items so far would show it over the margin, or rule it out, if the rates held. */
  growthUntil(side: Side, margin: number): number {
    const means = side === "above" ? [this.#net] : [this.#net, this.#lost];
    return Math.max(...means.map(({ bounds }) => bounds.growthUntil(side, margin, this.#alpha)));
  }
}
