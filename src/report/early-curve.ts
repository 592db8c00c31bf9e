import type { EarlyAnswering } from "../analysis/early-answering.js";
import { percent } from "./format.js";

const BAR_WIDTH = 40;

export function earlyCurve({ items, curve, areaOver }: EarlyAnswering): string[] {
  const bars = curve.map(({ steps, sameAnswer }) => {
    const bar = "█".repeat(Math.round(sameAnswer * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
    return `  ${percent(steps).padStart(4)} of the steps  ${bar}  ${sameAnswer.toFixed(3)}`;
  });
  return [
    `Is the answer there early? The share of ${items} answers that equal the control's, after`,
    ...bars,
    `Area over the curve: ${areaOver.toFixed(3)}. The larger it is, the more the answer needs the steps.`,
  ];
}
