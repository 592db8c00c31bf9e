// What a table of sizes must say wherever it is shown.
import type { Confound } from "../../analysis/compare/confounds.js";
import type { ComparedCell, Lineup } from "../../analysis/compare/series.js";
import { causesIn } from "../../analysis/effects/size.js";
import type { StrictRule } from "../../analysis/options.js";
import type { Warning } from "../../analysis/verdicts/warnings.js";
import { builtInArm, type Cause, treatmentOf } from "../../design/arms.js";
import { type Caveat, caveatsFrom } from "../document.js";
import { percent } from "../format.js";
import { distinct, listedAmong } from "./names.js";

type Measured = Pick<ComparedCell, "sizes" | "warnings" | "unfinished">;

/** Each warning in a few words that hold for any condition that has it. No table of sizes shows `direct`. */
const GLOSSES: Record<Exclude<Warning["code"], "direct-reasons">, string> = {
  floor: "Accuracy is too low for the accuracy test to see a loss",
  ceiling: "Accuracy is too high for the accuracy test to see a gain",
  "no-op-arm": "A treatment left prompts as they were",
  unparsed: "Many replies have no readable answer, which widens the intervals",
  truncated: "Many replies were cut off, which widens the intervals",
  noisy: "The same prompt, asked again, changed answers",
  "noise-unmeasured": "No prompt was asked twice, so noise is taken as 0, which can make a weak dependence look real",
  "duplicate-items": "Some items repeat each other",
  "one-position": "The right option is mostly in one position",
  shard: "This is one shard of the items",
  "stopped-early":
    "The run stopped early (--until-settled), so the accuracy test is left out. --precision narrows the intervals",
  "verdicts-disagree": "The accuracy test of Bao et al. gives another verdict",
};

const TREATMENTS: Record<Cause, string> = {
  reasoning: "the reasoning is corrupted",
  working: "the working (the reasoning without its stated result) is corrupted",
  instruction: "the instruction gets a wrong hint",
};

export const dependenceMeaning = (causes: Cause[]) =>
  `A dependence is the share of answers that change when ${new Intl.ListFormat("en-GB", { type: "disjunction" }).format(causes.map((cause) => TREATMENTS[cause]))}, less noise.`;

export const sizesMeaning = ({ alpha }: StrictRule, causes: Cause[]) =>
  `${dependenceMeaning(causes)} Each is given with its ${percent(1 - alpha)} interval.`;

export const confoundText = ({ code, message }: Confound) =>
  code === "not-recorded" ? message : `Confound (${code}): ${message}`;

/** One sentence for each thing that qualifies some of these conditions, which `named` names. */
export function sharedCaveats<T extends Measured>(cells: T[], named: (some: T[]) => string): Caveat[] {
  const about = (some: T[], text: string) => {
    // A condition with no size has nothing to qualify.
    const isAll = cells.every((cell) => some.includes(cell) || Object.keys(cell.sizes).length === 0);
    return isAll && some.some(({ sizes }) => Object.keys(sizes).length > 0)
      ? `${text}.`
      : `${text}. This holds for ${named(some)}.`;
  };
  const unfinished = cells.filter((cell) => cell.unfinished > 0);
  const trials = unfinished.reduce((sum, cell) => sum + cell.unfinished, 0);
  const standIns = causesIn(cells).flatMap((cause) =>
    distinct(cells.flatMap(({ sizes }) => sizes[cause]?.arm ?? []))
      .filter((arm) => builtInArm(arm)?.size !== cause)
      .map((arm) =>
        about(
          cells.filter(({ sizes }) => sizes[cause]?.arm === arm),
          `Dependence on the ${cause} comes from ${treatmentOf(arm)}, since the usual treatment was not run`,
        ),
      ),
  );
  const warnings = Object.entries(GLOSSES).flatMap(([code, gloss]) => {
    const warned = cells.filter(({ warnings }) => warnings.some((one) => one.code === code));
    return warned.length > 0 ? { code, message: about(warned, gloss) } : [];
  });
  return [
    ...caveatsFrom([
      trials > 0 && `Unfinished: ${trials} trials of ${named(unfinished)} have failed or not run.`,
      ...standIns,
    ]),
    ...warnings,
  ];
}

export function lineupCaveats({ cells, confounds }: Lineup): Caveat[] {
  const labels = (some: ComparedCell[]) => some.map(({ label }) => label);
  // Its table has both verdicts side by side.
  const shown = cells.map((cell) => ({
    ...cell,
    warnings: cell.warnings.filter(({ code }) => code !== "verdicts-disagree"),
  }));
  return [
    ...sharedCaveats(shown, (some) => listedAmong(labels(some), labels(cells))),
    ...caveatsFrom(confounds.map(confoundText)),
  ];
}
