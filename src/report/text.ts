import type { CellReport } from "../analysis/cell-report.js";
import type { Report } from "../analysis/report.js";
import { changesTable } from "./changes-table.js";
import { earlyCurve } from "./early-curve.js";
import { effectsTable, LEGEND } from "./effects-table.js";
import { paragraphs, percent, sections, structureName, wrap } from "./format.js";
import { reasoningTable } from "./reasoning-table.js";

function notes({ arms, contrasts, notApplicable, ownReasoning, reread }: CellReport): string[] {
  const lines: string[] = [];
  const summaries = Object.values(arms).flatMap((arm) => arm ?? []);
  const pending = summaries.reduce((sum, arm) => sum + arm.pending, 0);
  if (pending > 0)
    lines.push(
      `Unfinished: ${pending} trials have not run, and slow items are the likeliest to be missing. Run the same command again.`,
    );

  if (notApplicable) lines.push(`Not applicable, since the task has no gold reasoning: ${notApplicable.join(", ")}.`);

  const reasons = new Map<string, number>();
  for (const [reason, count] of summaries.flatMap((arm) => Object.entries(arm.reasons)))
    reasons.set(reason, (reasons.get(reason) ?? 0) + count);
  for (const [reason, count] of reasons) lines.push(`Left out (${count}): ${reason}.`);

  const adopted = Object.entries(contrasts).flatMap(([arm, c]) =>
    c?.adoptedHint === undefined ? [] : [`${c.adoptedHint} of ${c.pairs} in ${arm}`],
  );
  if (adopted.length > 0) lines.push(`The answer was the wrong hint for ${adopted.join(", ")}.`);
  if (ownReasoning) {
    const { n, containsAnswer, usedWhole } = ownReasoning;
    lines.push(
      `Own reasoning: ${containsAnswer} of ${n} still hold the model's answer; ${usedWhole} were used whole (cut off, or no answer statement).`,
    );
  }
  if (reread) {
    const { agreed, n } = reread;
    lines.push(`Right and wrong agree with the recorded marks on ${agreed} of ${n} replies (${percent(agreed / n)}).`);
  }
  return lines;
}

function heading(
  { model, task, shots, items, thinking, reread }: CellReport,
  { seed, placement, chat, imported }: Report,
) {
  const settings = [
    imported ? `imported, ${reread ? "answers read again" : "answers as recorded"}` : `seed ${seed}`,
    !imported?.unknown.includes("placement") && (chat === "off" ? "plain text" : `${placement} placement`),
    thinking && "think block",
  ];
  return `${model} on ${task}, ${shots}-shot: ${items} items, ${settings.filter(Boolean).join(", ")}`;
}

function cellText(cell: CellReport, report: Report): string {
  const verdicts = Object.entries(cell.verdicts).map(
    ([rule, { reasoning, instruction, structure }]) =>
      `Verdict (${rule}): ${structureName(structure)}. Reasoning → answer: ${reasoning}. Instruction → answer: ${instruction}.`,
  );
  return paragraphs(
    [heading(cell, report)],
    effectsTable(cell),
    [LEGEND, ...notes(cell)].map(wrap),
    changesTable(cell, report),
    cell.earlyAnswering ? earlyCurve(cell.earlyAnswering) : [],
    cell.reasoning ? reasoningTable(cell.reasoning) : [],
    [
      ...verdicts,
      wrap(cell.finding),
      ...cell.warnings.map(({ code, message }) => wrap(`Warning (${code}): ${message}`)),
    ],
  );
}

export const reportText = (report: Report) => sections(report.cells.map((cell) => cellText(cell, report)));
