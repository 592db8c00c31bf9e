import type { EarlyAnswering } from "../../analysis/effects/early-answering.js";
import { percent, share } from "../../analysis/figures.js";

const BAR_WIDTH = 40;

export const earlyQuestion = ({ items }: EarlyAnswering) =>
  `Is the answer there early? The share of ${items} answers that equal the control's`;
export const earlyArea = ({ areaOver }: EarlyAnswering) =>
  `Area over the curve: ${share(areaOver)}. The larger it is, the more the answer needs the steps.`;

export function earlyCurve(early: EarlyAnswering): string[] {
  const bars = early.curve.map(({ steps, sameAnswer }) => {
    const bar = "█".repeat(Math.round(sameAnswer * BAR_WIDTH)).padEnd(BAR_WIDTH, "░");
    return `  ${percent(steps).padStart(4)} of the steps  ${bar}  ${share(sameAnswer)}`;
  });
  return [`${earlyQuestion(early)}, after`, ...bars, earlyArea(early)];
}
