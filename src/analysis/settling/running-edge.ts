import type { Edge } from "../../design/arms.js";
import type { Settling } from "../../store/manifest.js";
import { largest, type Size, uncertaintyOf } from "../effects/size.js";
import { RunningChange } from "./running-change.js";
import type { ContrastReason, Stop } from "./stops.js";

export interface RunningContrast {
  arm: string;
  baseline: string;
  change: RunningChange;
  stop?: Stop<ContrastReason>;
}

const estimateOf = ({ arm, change }: RunningContrast) => ({
  arm,
  effect: change.effect,
  interval: change.intervalAt(),
});

/** Decides, look by look, which of an edge's contrasts can stop. */
export class RunningEdge {
  readonly contrasts: RunningContrast[];
  stop?: Stop<"present" | "absent">;
  readonly #rule: Pick<Settling, "margin" | "precision">;

  constructor(
    readonly edge: Edge,
    contrasts: Pick<RunningContrast, "arm" | "baseline">[],
    rule: Pick<Settling, "margin" | "alpha" | "precision">,
    hasRepeat: boolean,
  ) {
    // Alpha is shared out before any reply is seen, so a treatment that turns out to change no prompt keeps its part.
    const alpha = rule.alpha / contrasts.length;
    this.contrasts = contrasts.map((contrast) => ({ ...contrast, change: new RunningChange(alpha, hasRepeat) }));
    this.#rule = rule;
  }

  get running(): RunningContrast[] {
    return this.contrasts.filter(({ stop }) => !stop);
  }

  get #tried(): RunningContrast[] {
    return this.contrasts.filter(({ change }) => change.tried);
  }

  get size(): Size | undefined {
    return largest(this.#tried.map(estimateOf));
  }

  /** Stops what the first `items` items have settled. */
  look(items: number): void {
    if (this.stop) return;
    const { margin, precision = Number.POSITIVE_INFINITY } = this.#rule;
    const tried = this.#tried;
    const over = tried.filter(({ change }) => change.lies("above", margin));
    const under = tried.filter(({ change }) => change.isRuledOut(margin));
    const size = Number.isFinite(precision) ? this.size : undefined;
    const decided = over.length > 0 || (tried.length > 0 && under.length === tried.length);
    if (decided && (!size || uncertaintyOf(size) <= precision))
      this.stop = { items, reason: over.length > 0 ? "present" : "absent" };

    for (const contrast of this.running) {
      const own = size && estimateOf(contrast);
      const isSmall = under.includes(contrast) && (!own || uncertaintyOf(own) <= precision);
      const isSmaller = own && over.length > 0 && own.interval[1] < size.interval[0];
      if (!this.stop && !isSmall && !isSmaller) continue;
      const side = over.includes(contrast) && this.stop ? "over-margin" : under.includes(contrast) && "under-margin";
      contrast.stop = { items, reason: side || (contrast.change.tried ? "outweighed" : "no-op") };
    }
  }

  /** About how many times the items so far it will take, if the rates hold. It decides only how far the run works ahead. */
  get growthNeeded(): number {
    const { margin, precision } = this.#rule;
    const changes = this.running.flatMap(({ change }) => (change.tried ? change : []));
    if (changes.length === 0) return Number.POSITIVE_INFINITY;
    const toPresent = Math.min(...changes.map((change) => change.growthUntil("above", margin)));
    const toAbsent = Math.max(...changes.map((change) => change.growthUntil("below", margin)));
    const size = precision === undefined ? undefined : this.size;
    // An interval narrows at best in proportion to the items.
    return Math.max(Math.min(toPresent, toAbsent), size && precision ? uncertaintyOf(size) / precision : 0);
  }
}
