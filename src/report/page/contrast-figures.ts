import type { CellReport } from "../../analysis/cell-report.js";
import { ALPHA } from "../../analysis/effects/contrast.js";
import { percent, range, rangeBeside, signed } from "../../analysis/figures.js";
import { ARMS, COT, DIRECT } from "../../design/arms.js";
import { pValue } from "../format.js";
import { benefitPlot } from "../plots/benefit.js";
import { changesPlot } from "../plots/changes.js";
import { effectsPlot } from "../plots/effects.js";
import { markup } from "../plots/markup.js";
import { groupedContrasts, type NamedContrast } from "../plots/rows.js";
import { noiseText } from "../sentences.js";
import { itemsLink, type View } from "./data.js";
import { cellName, figure, table } from "./pieces.js";
import { unanswered, warningsAt } from "./warnings.js";

export const describeArm = (arm: string) => ARMS.find(({ name }) => name === arm)?.description ?? "custom";

/** The text begins with a count. No list is offered for 0. */
const link = (cell: number, arm: string, view: View, text: string) =>
  text.startsWith("0")
    ? text
    : markup`<a href="${itemsLink(cell, arm, view)}" title="List these items of ${arm}">${text}</a>`;
const armLabel = ({ arm, baseline }: NamedContrast) =>
  markup`${arm} <small>${describeArm(arm)}, against ${baseline}</small>`;
const stressed = (text: string, yes: boolean) => (yes ? markup`<b>${text}*</b>` : text);

export function effectsFigure(cell: CellReport, index: number) {
  const rows = groupedContrasts(cell.contrasts).map((one) => [
    armLabel(one),
    link(index, one.arm, "changed", `${one.changed} of ${one.pairs}`),
    stressed(signed(one.ate), one.p < ALPHA),
    range(one.interval),
    pValue(one.p),
  ]);
  return figure({
    kind: "effects",
    about: cellName(cell),
    title: "Does accuracy move?",
    caption:
      "What the accuracy test rests on: each arm against its baseline, on the same items. Pairs differ if their answers do, or only one has an answer. *\u00a0p\u00a0<\u00a00.01 in the exact McNemar test.",
    plots: [
      effectsPlot(cell.contrasts, (arm) => itemsLink(index, arm, cell.contrasts[arm]?.changed ? "changed" : "all")),
    ],
    beside: table(
      `${cellName(cell)}: effects on accuracy`,
      ["Arm", "Pairs that differ", "Effect", "99% interval", "p"],
      rows,
    ),
    warnings: warningsAt("effects", cell),
  });
}

export function changesFigure(cell: CellReport, index: number, margin: number) {
  const rows = groupedContrasts(cell.contrasts).flatMap((one) => {
    if (!one.strict) return [];
    const { changed, pairs, noise, effect, interval, level } = one.strict;
    const excess = effect === null ? "n/a" : stressed(signed(effect), interval[0] > margin);
    const bounds = markup`${rangeBeside(interval, margin)} <small>${percent(level)}</small>`;
    return [
      [armLabel(one), link(index, one.arm, "strict", `${changed} of ${pairs}`), noiseText(cell, noise), excess, bounds],
    ];
  });
  return figure({
    kind: "changes",
    about: cellName(cell),
    title: "Do the answers change?",
    caption: `What the changed-answer test rests on: the answers that a treatment changes, less those that change when the same prompt is sent again. *\u00a0The interval is above the margin of ${percent(margin)}. Pairs with identical prompts, or without two answers, are left out.`,
    plots: [
      changesPlot(cell.contrasts, margin, (arm) =>
        itemsLink(index, arm, cell.contrasts[arm]?.strict?.changed ? "strict" : "all"),
      ),
    ],
    beside: table(`${cellName(cell)}: changed answers`, ["Arm", "Changed", "Noise", "Dependence", "Interval"], rows),
    warnings: warningsAt("changes", cell),
  });
}

export function benefitFigure(cell: CellReport, index: number) {
  const cot = cell.contrasts[COT.name];
  if (!cot) return undefined;
  return figure({
    kind: "benefit",
    about: cellName(cell),
    title: "Does reasoning help?",
    caption: "Accuracy when the model answers at once (direct), and when it writes its reasoning first (cot).",
    plots: [benefitPlot(cell)],
    beside: markup`<p>Of ${cot.pairs} items, reasoning makes ${link(index, COT.name, "gained", `${cot.gained} correct`)}
      and ${link(index, COT.name, "lost", `${cot.lost} wrong`)}: an effect of ${signed(cot.ate)} ${range(cot.interval)}, p ${pValue(cot.p)}.</p>`,
    warnings: unanswered(cell, [DIRECT.name, COT.name]),
  });
}
