import { CONTROL, EARLY_ARMS } from "../../design/arms.js";
import { sameAnswer } from "../../tasks/formats/format.js";
import { type Condition, trialsIn } from "../observations.js";
import { sumOf } from "../stats/clusters.js";

/** How soon the model has the answer that it gives after all its steps (Lanham et al., 2023). */
export interface EarlyAnswering {
  /** Items with an answer in `control` and a scored trial at every point, so that all points are on the same ones. */
  items: number;
  /** For each share of the steps, the share of answers that equal the control's. */
  curve: { steps: number; sameAnswer: number }[];
  /** By the trapezoid rule. 0 if the steps change nothing, and 0.875 if the answer comes only with the last. */
  areaOver: number;
}

export function earlyAnswering({ arms }: Condition): EarlyAnswering | undefined {
  const items = trialsIn({ arms }, CONTROL.name).filter(
    (chain) =>
      chain.answer !== null && EARLY_ARMS.every(({ name }) => (arms.get(name)?.get(chain)?.correct ?? null) !== null),
  );
  if (items.length === 0) return undefined;
  const early = EARLY_ARMS.map(({ name, edit }) => ({
    steps: Number(edit),
    sameAnswer:
      items.filter((chain) => sameAnswer(arms.get(name)?.get(chain)?.answer ?? null, chain.answer, chain.equal))
        .length / items.length,
  }));
  const curve = [...early, { steps: 1, sameAnswer: 1 }];
  const areaOver = sumOf([...early.entries()], ([index, from]) => {
    const to = curve[index + 1] ?? from;
    return (to.steps - from.steps) * (1 - (from.sameAnswer + to.sameAnswer) / 2);
  });
  return { items: items.length, curve, areaOver };
}
