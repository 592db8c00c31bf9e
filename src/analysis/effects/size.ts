/** How much the answer depends on an edge's cause: the largest strict effect among its contrasts. */
export interface Size {
  /** The contrast that has it. */
  arm: string;
  effect: number;
  /** For the largest true effect, at 1 less alpha: the contrasts' intervals share alpha, so they hold all at once. */
  interval: [number, number];
}

export function largest(
  changes: { arm: string; effect: number | null; interval: [number, number] }[],
): Size | undefined {
  const effect = Math.max(...changes.flatMap((change) => change.effect ?? []));
  // Of equal effects, 16 of 16 stands for the edge before 1 of 1.
  const arm = changes
    .filter((change) => change.effect === effect)
    .sort((a, b) => b.interval[0] - a.interval[0])[0]?.arm;
  const highest = (end: 0 | 1) => Math.max(...changes.map(({ interval }) => interval[end]));
  return arm === undefined ? undefined : { arm, effect, interval: [highest(0), highest(1)] };
}

/** The W for which the estimate ± W holds the whole interval. */
export const uncertaintyOf = ({ effect, interval: [low, high] }: Pick<Size, "effect" | "interval">) =>
  Math.max(effect - low, high - effect);
