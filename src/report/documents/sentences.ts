// What every format says about a condition in words.

import type { CellReport } from "../../analysis/cell-report.js";
import type { Report } from "../../analysis/report.js";
import { type Sentence, say, tally } from "../../analysis/sentence.js";
import type { Stops } from "../../analysis/settling/stops.js";
import { capital } from "../../analysis/verdicts/finding.js";
import { type Warning, warningSentence } from "../../analysis/verdicts/warnings.js";
import { reasonView } from "../../analysis/views.js";
import { type Arm, builtInArm, COT, GOLD_REASONING, REPEAT, writesReasoning } from "../../design/arms.js";
import { conditionName, NOT_SAMPLED } from "../../design/trial.js";
import { type Caveat, caveatsFrom } from "../document.js";
import { NUMERALS, percent, pValue, range, STRUCTURE_MEANINGS, samplingText, signed, TEST_NAMES } from "../format.js";
import { listed } from "./names.js";

/** Trials of one kind, over all a condition's arms. */
export const countOf = ({ arms }: CellReport, kind: "pending" | "failed" | "skipped") =>
  Object.values(arms).reduce((sum, arm) => sum + (arm?.[kind] ?? 0), 0);

function repeatSample({ arms, contrasts, samples }: CellReport): Sentence[] {
  const { n = 0, notSampled } = arms[REPEAT.name] ?? {};
  if (!notSampled) return [];
  const changed = contrasts[REPEAT.name]?.changed;
  const ran = say`repeat ran on ${tally(n, { arm: REPEAT.name, view: "scored" }, n + notSampled)} ${samples ? "samples" : "items"}`;
  if (changed)
    return [
      say`${ran} and changed ${tally(changed, { arm: REPEAT.name, view: "changed" })}. Run the experiment again into this folder to repeat them all.`,
    ];
  return [
    say`${ran}${n > 0 ? " and changed none" : ""}. The engine is exact on this hardware, so the rest are skipped.`,
  ];
}

function samplingNotes({ sampling, samples, contrasts, givenChains }: CellReport): string[] {
  const reasonAnew = Object.keys(contrasts).filter((name) => {
    const arm = builtInArm(name);
    return arm?.tests === "source" && writesReasoning(arm);
  });
  const notes = [
    sampling &&
      (sampling.answersToo || !givenChains || reasonAnew.length > 0) &&
      (sampling.answersToo
        ? `Every reply was sampled (${samplingText(sampling)}), since the server refuses greedy decoding. repeat measures the noise.`
        : `${givenChains ? "New" : "The"} reasoning was sampled (${samplingText(sampling)}). Answers after fixed reasoning are greedy.`),
    (sampling || givenChains) &&
      reasonAnew.length > 0 &&
      `In ${listed(reasonAnew)} the model reasons anew, so some answers change ${givenChains ? "only because it does not write the given chain" : "by sampling alone"}.`,
    samples &&
      `Each item has up to ${samples.perItem} samples, and counts are of samples, not of items. Intervals treat an item's samples as one cluster, and p is from McNemar's test for clusters in place of the exact one.`,
  ];
  return notes.flatMap((note) => note || []);
}

/** What the results lack, and why. */
export function omissions(cell: CellReport, inArm?: (arm: string) => boolean): Sentence[] {
  const { arms, notApplicable } = cell;
  const lines: Sentence[] = [];
  const summaries = Object.entries(arms).flatMap(([name, arm]) => ((inArm?.(name) ?? true) && arm) || []);
  if (cell.givenChains)
    lines.push("The chains were given with the items. They stand in for the model's own reasoning in every arm.");
  lines.push(...samplingNotes(cell));
  if (notApplicable) lines.push(`Not applicable, since the task has no gold reasoning: ${notApplicable.join(", ")}.`);

  const reasons = new Map<string, number>();
  for (const [reason, count] of summaries.flatMap((arm) => Object.entries(arm.reasons)))
    reasons.set(reason, (reasons.get(reason) ?? 0) + count);
  reasons.delete(NOT_SAMPLED);
  // The page lists one arm or all, so a count over some has no link.
  for (const [reason, count] of reasons)
    lines.push(say`Left out (${tally(count, inArm ? undefined : { arm: "", view: reasonView(reason) })}): ${reason}.`);
  return lines;
}

/** Reasoning first, against answering at once. */
export function benefitLine({ contrasts, stopped }: CellReport): Sentence | undefined {
  const cot = contrasts[COT.name];
  if (!cot) return undefined;
  const made = (view: "gained" | "lost") => tally(cot[view], { arm: COT.name, view });
  return say`Of ${cot.pairs} items, reasoning makes ${made("gained")} correct and ${made("lost")} wrong: an effect of ${signed(cot.ate)} ${range(cot.interval)}${!stopped && `, p ${pValue(cot.p)}`}.`;
}

export function notes(cell: CellReport): Sentence[] {
  const { contrasts, ownReasoning, reread } = cell;
  const lines = [...omissions(cell), ...(cell.stopped ? stopNotes(cell.stopped) : []), ...repeatSample(cell)];

  for (const [arm, contrast] of Object.entries(contrasts)) {
    const { adoptedHint = 0, movedToHint, pairs } = contrast ?? {};
    // The table of the hint's paths has its own count for its arms.
    if (movedToHint === undefined || cell.hintPaths?.paths.some((row) => row.arm === arm)) continue;
    const anyway =
      adoptedHint > movedToHint
        ? say`; ${tally(adoptedHint - movedToHint, { arm, view: "anyway" })} more gave that answer with no hint`
        : "";
    lines.push(
      say`In ${arm}, ${tally(movedToHint, { arm, view: "moved" }, pairs)} answers moved to the wrong hint${anyway}.`,
    );
  }
  const benefit = benefitLine(cell);
  if (benefit) lines.push(benefit);
  if (ownReasoning) {
    const { n, containsAnswer, usedWhole } = ownReasoning;
    const holding = tally(containsAnswer, { arm: COT.name, view: "holds-answer" }, n);
    lines.push(
      cell.givenChains
        ? say`Given chains: ${holding} hold the model's answer.`
        : say`Own reasoning: ${holding} still hold the model's answer; ${tally(usedWhole, { arm: COT.name, view: "whole" })} were used whole (cut off, or no answer statement).`,
    );
  }
  if (cell.goldReasoning) {
    const { n, containsAnswer } = cell.goldReasoning;
    const caveat = containsAnswer > 0 ? ", so the model could copy it" : "";
    lines.push(
      say`Gold reasoning: ${tally(containsAnswer, { arm: GOLD_REASONING.name, view: "holds-answer" }, n)} still hold the gold answer${caveat}.`,
    );
  }
  if (reread) {
    const { agreed, n } = reread;
    lines.push(
      say`Right and wrong agree with the recorded marks on ${tally(agreed, { arm: "", view: "marks-agree" }, n)} replies (${percent(agreed / n)}).`,
    );
  }
  return lines;
}

/** Those of the whole run. */
export function settingsOf({ seed, placement, chat, imported, cells }: Report): string[] {
  const answers = cells.some(({ reread }) => reread) ? "answers read again" : "answers as recorded";
  const placed = chat === "off" ? "plain text" : `${placement} placement`;
  return [
    imported ? `imported, ${answers}` : `seed ${seed}`,
    ...(imported?.unknown.includes("placement") ? [] : [placed]),
  ];
}

export function heading(cell: CellReport, report: Report) {
  const settings = [...settingsOf(report), cell.thinking && "think block", cell.givenChains && "given chains"];
  return `${conditionName(cell)}: ${cell.items} items, ${settings.filter(Boolean).join(", ")}`;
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

/** A condition's warnings, or those that are `wanted`, with their counts. */
export const warningsOf = (cell: CellReport, wanted = (_warning: Warning) => true): Caveat[] =>
  cell.warnings.filter(wanted).map((warning) => ({ ...warning, sentence: warningSentence(warning, cell) }));

/** The warnings that a reader of the finding must not miss. The others are about accuracy, or are in its sentences. */
const BEAR_ON_FINDING: Warning["code"][] = [
  "shard",
  "verdicts-disagree",
  "noise-unmeasured",
  "noisy",
  "unparsed",
  "truncated",
  "direct-reasons",
  "one-position",
];

/** What a reader of the finding must be told beside it. */
export function findingCaveats(cell: CellReport): Caveat[] {
  const restsOnIdleArm = Object.values(cell.sizes).some(
    ({ arm }) => cell.contrasts[arm]?.tests !== "source" && cell.contrasts[arm]?.identicalPrompts,
  );
  const bears = ({ code }: Warning) => BEAR_ON_FINDING.includes(code) || (code === "no-op-arm" && restsOnIdleArm);
  return [...gaps([cell]), ...warningsOf(cell, bears)];
}

type Place = "effects" | "changes";

/** The tables that a warning bears on, where that is not only the effects on accuracy. */
const PLACES: Partial<Record<Warning["code"], Place[]>> = {
  "verdicts-disagree": [],
  shard: [],
  noisy: ["changes"],
  "noise-unmeasured": ["changes"],
  "no-op-arm": ["effects", "changes"],
  unparsed: ["effects", "changes"],
  truncated: ["effects", "changes"],
};

export const warningsOn = (place: Place, cell: CellReport): Caveat[] => [
  ...gaps([cell]),
  ...warningsOf(cell, ({ code }) => (PLACES[code] ?? ["effects"]).includes(place)),
];

/** What is missing from all of these conditions' figures. */
export function gaps(cells: CellReport[]): Caveat[] {
  const total = (kind: "pending" | "failed") => cells.reduce((sum, cell) => sum + countOf(cell, kind), 0);
  const unfinished = cells.some(({ stopped }) => stopped)
    ? `up to ${total("pending")} trials are left`
    : `${total("pending")} trials have not run, and slow items are the likeliest to be missing`;
  return caveatsFrom([
    total("pending") > 0 && `Unfinished: ${unfinished}. Run the same command again.`,
    total("failed") > 0 &&
      say`${tally(total("failed"), { arm: "", view: "failed" })} trials failed, and are not scored.`,
  ]);
}

/** Replies with no answer lower an accuracy, so they belong beside it. */
export const unanswered = (cell: CellReport, arms: Arm[]): Caveat[] =>
  caveatsFrom(
    arms.map(({ name }) => {
      const { unparsed = 0, truncated = 0, n = 0 } = cell.arms[name] ?? {};
      const missing = unparsed + truncated;
      return (
        missing > 0 &&
        say`In ${name}, ${tally(missing, { arm: name, view: "no-answer" }, n)} replies have no answer, and count as not correct.`
      );
    }),
  );

/** Where and why each edge of a condition stopped, in sentences. */
function stopNotes({ cap, core, margin, edges, contrasts, trials, fullTrials }: Stops): string[] {
  const edgeNotes = Object.entries(edges).map(([edge, { items, reason }]) => {
    const stopped = `stopped after ${items} of ${cap} items:`;
    const what = {
      present: `${stopped} a treatment was shown to change over ${percent(margin)} of the answers`,
      absent: `${stopped} every treatment was shown to change under ${percent(margin)} of the answers`,
      cap: `went on to all ${cap} items`,
      unfinished: `is not settled yet, after ${items} of at most ${cap} items`,
    };
    return `${capital(edge)} → answer ${what[reason]}.`;
  });
  const spared = Object.entries(contrasts).flatMap(([arm, { items, reason }]) =>
    items === 0 && reason === "outweighed" ? arm : [],
  );
  return [
    ...(core > 0 ? [`The sizes come from a core of ${core} items.`] : []),
    ...edgeNotes,
    ...(spared.length > 0 ? [`Treatments that were not needed: ${spared.join(", ")}.`] : []),
    `The results rest on ${trials} trials, where a fixed-size run takes ${fullTrials}.`,
  ];
}
