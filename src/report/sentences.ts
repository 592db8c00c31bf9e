// What every format says about a cell in words.
import type { CellReport } from "../analysis/cell-report.js";
import { share } from "../analysis/figures.js";
import type { Report } from "../analysis/report.js";
import type { Warning } from "../analysis/verdicts/warnings.js";
import { REPEAT } from "../design/arms.js";
import { NOT_SAMPLED } from "../design/trial.js";
import { NUMERALS, percent, STRUCTURE_MEANINGS, TEST_NAMES } from "./format.js";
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

/** What the results lack, and why. */
export function omissions(cell: CellReport): string[] {
  const { arms, notApplicable } = cell;
  const lines: string[] = [];
  const summaries = Object.values(arms).flatMap((arm) => arm ?? []);
  const pending = countOf(cell, "pending");
  if (pending > 0 && cell.stopped)
    lines.push(`Unfinished: up to ${pending} trials are left. Run the same command again.`);
  else if (pending > 0)
    lines.push(
      `Unfinished: ${pending} trials have not run, and slow items are the likeliest to be missing. Run the same command again.`,
    );

  lines.push(...samplingNotes(cell));
  if (notApplicable) lines.push(`Not applicable, since the task has no gold reasoning: ${notApplicable.join(", ")}.`);

  const reasons = new Map<string, number>();
  for (const [reason, count] of summaries.flatMap((arm) => Object.entries(arm.reasons)))
    reasons.set(reason, (reasons.get(reason) ?? 0) + count);
  reasons.delete(NOT_SAMPLED);
  for (const [reason, count] of reasons) lines.push(`Left out (${count}): ${reason}.`);
  return lines;
}

export function notes(cell: CellReport): string[] {
  const { contrasts, ownReasoning, reread } = cell;
  const lines = [...omissions(cell), ...(cell.stopped ? stopNotes(cell.stopped) : []), ...repeatSample(cell)];

  for (const [arm, contrast] of Object.entries(contrasts)) {
    const { adoptedHint = 0, movedToHint, pairs } = contrast ?? {};
    // The table of hint mentions has its own count for its arms.
    if (movedToHint === undefined || cell.hintMentions?.some((row) => row.arm === arm)) continue;
    const anyway = adoptedHint > movedToHint ? `; ${adoptedHint - movedToHint} more gave that answer with no hint` : "";
    lines.push(`In ${arm}, ${movedToHint} of ${pairs} answers moved to the wrong hint${anyway}.`);
  }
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

export const verdictLines = ({ verdicts, stopped }: CellReport) =>
  (["strict", "paper"] as const).map((rule) => {
    const { reasoning, instruction, structure } = verdicts[rule];
    const name = `${TEST_NAMES[rule]}${rule === "paper" ? " (Bao et al.)" : ""}`;
    if (stopped && rule === "paper") return `${name}: left out, since it is not valid after an early stop.`;
    const meaning = NUMERALS[structure]
      ? STRUCTURE_MEANINGS[structure]
      : `reasoning ${reasoning}, instruction ${instruction}`;
    return `${name}: ${structure} (${meaning}).`;
  });

/** The warnings that a reader of the finding must not miss. The others are about accuracy, or about single arms. */
const BEAR_ON_FINDING: Warning["code"][] = [
  "shard",
  "verdicts-disagree",
  "noise-unmeasured",
  "noisy",
  "no-op-arm",
  "unparsed",
  "truncated",
  "one-position",
];

export const caveatsOf = ({ warnings }: CellReport) => warnings.filter(({ code }) => BEAR_ON_FINDING.includes(code));

/** Noise of 0 would pass for a measurement. */
export const noiseText = ({ warnings }: CellReport, noise: number) =>
  warnings.some(({ code }) => code === "noise-unmeasured") ? "not measured" : share(noise);

export const warningLines = ({ warnings }: CellReport) =>
  warnings.map(({ code, message }) => `Warning (${code}): ${message}`);
