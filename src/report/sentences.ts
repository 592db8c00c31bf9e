// What every format says about a cell in words.
import type { CellReport } from "../analysis/cell-report.js";
import type { Report } from "../analysis/report.js";
import { REPEAT } from "../design/arms.js";
import { NOT_SAMPLED } from "../store/trial.js";
import { percent, structureName } from "./format.js";
import { samplingNotes } from "./measures.js";
import { stopNotes } from "./stop-notes.js";

/** Trials of one kind, over all a cell's arms. */
export const countOf = ({ arms }: CellReport, kind: "pending" | "failed" | "skipped") =>
  Object.values(arms).reduce((sum, arm) => sum + (arm?.[kind] ?? 0), 0);

function repeatSample({ arms, contrasts, samples }: CellReport): string[] {
  const { n = 0, notSampled } = arms[REPEAT.name] ?? {};
  if (!notSampled) return [];
  const changed = contrasts[REPEAT.name]?.changed;
  const ran = `repeat ran on ${n} of ${n + notSampled} ${samples ? "samples" : "items"}`;
  if (changed) return [`${ran} and changed ${changed}. Run the experiment again into this folder to repeat them all.`];
  return [`${ran}${n > 0 ? " and changed none" : ""}. The engine is exact on this hardware, so the rest are skipped.`];
}

export function notes(cell: CellReport): string[] {
  const { arms, contrasts, notApplicable, ownReasoning, reread } = cell;
  const lines: string[] = [];
  const summaries = Object.values(arms).flatMap((arm) => arm ?? []);
  const pending = countOf(cell, "pending");
  if (pending > 0 && cell.stopped)
    lines.push(`Unfinished: up to ${pending} trials are left. Run the same command again.`);
  else if (pending > 0)
    lines.push(
      `Unfinished: ${pending} trials have not run, and slow items are the likeliest to be missing. Run the same command again.`,
    );

  if (cell.stopped) lines.push(...stopNotes(cell.stopped));
  lines.push(...samplingNotes(cell));
  if (notApplicable) lines.push(`Not applicable, since the task has no gold reasoning: ${notApplicable.join(", ")}.`);

  const reasons = new Map<string, number>();
  for (const [reason, count] of summaries.flatMap((arm) => Object.entries(arm.reasons)))
    reasons.set(reason, (reasons.get(reason) ?? 0) + count);
  reasons.delete(NOT_SAMPLED);
  for (const [reason, count] of reasons) lines.push(`Left out (${count}): ${reason}.`);
  lines.push(...repeatSample(cell));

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
  if (cell.goldReasoning) {
    const { n, containsAnswer } = cell.goldReasoning;
    const caveat = containsAnswer > 0 ? ", so the model could copy it" : "";
    lines.push(`Gold reasoning: ${containsAnswer} of ${n} still hold the gold answer${caveat}.`);
  }
  if (reread) {
    const { agreed, n } = reread;
    lines.push(`Right and wrong agree with the recorded marks on ${agreed} of ${n} replies (${percent(agreed / n)}).`);
  }
  return lines;
}

export function heading(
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

export const verdictLines = ({ verdicts }: CellReport) =>
  Object.entries(verdicts).map(
    ([rule, { reasoning, instruction, structure }]) =>
      `Verdict (${rule}): ${structureName(structure)}. Reasoning → answer: ${reasoning}. Instruction → answer: ${instruction}.`,
  );

export const warningLines = ({ warnings }: CellReport) =>
  warnings.map(({ code, message }) => `Warning (${code}): ${message}`);
