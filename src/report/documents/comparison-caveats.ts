// What a table or figure of sizes must say wherever it is shown.
import type { ComparedCell, Lineup } from "../../analysis/compare/series.js";
import { causesIn } from "../../analysis/effects/size.js";
import type { StrictRule } from "../../analysis/options.js";
import { builtInArm } from "../../design/arms.js";
import { percent } from "../format.js";

const MOST_NAMED = 4;
const GLOSSES: Partial<Record<string, string>> = {
  floor: "accuracy is too low for the accuracy test to see a loss",
  ceiling: "accuracy is too high for the accuracy test to see a gain",
  "no-op-arm": "a treatment left prompts as they were",
  unparsed: "many replies have no readable answer, which widens the intervals",
  truncated: "many replies were cut off, which widens the intervals",
  noisy: "the same prompt, asked again, changed answers",
  "noise-unmeasured": "no prompt was asked twice, so the sizes include any numerical noise",
  "duplicate-items": "some items repeat each other",
  shard: "this is one shard of the items",
  "stopped-early":
    "it stopped early (--until-settled), so the accuracy test is left out. --precision narrows the intervals",
};

function named(some: ComparedCell[], all: ComparedCell[]): string {
  if (some.length === all.length && all.length > 1) return all.length === 2 ? "both" : `all ${all.length}`;
  const more = some.length > MOST_NAMED ? ` and ${some.length - MOST_NAMED} more` : "";
  return `${some
    .slice(0, MOST_NAMED)
    .map(({ label }) => label)
    .join(", ")}${more}`;
}

export const sizesMeaning = ({ alpha }: StrictRule) =>
  `Dependence is the share of answers that change, less noise, with its ${percent(1 - alpha)} interval. The reasoning is corrupted; the working is corrupted with its stated result hidden; the instruction gets a wrong hint.`;

function treatmentCaveats(cells: ComparedCell[]): string[] {
  return causesIn(cells).flatMap((cause) => {
    const having = (arm: string | undefined) => cells.filter(({ sizes }) => sizes[cause]?.arm === arm);
    const arms = [...new Set(cells.flatMap(({ sizes }) => sizes[cause]?.arm ?? []))];
    return [
      having(undefined).length > 0 &&
        `Dependence on the ${cause} was not measured for ${named(having(undefined), cells)}.`,
      arms.some((arm) => builtInArm(arm)?.size !== cause) &&
        `Dependence on the ${cause} comes from another arm where the usual one was not run. It is ${arms.map((arm) => `${arm} for ${named(having(arm), cells)}`).join("; ")}.`,
    ].filter((caveat) => caveat !== false);
  });
}

/** `unshown` are the codes of warnings that say nothing about what is shown. */
export function lineupCaveats({ task, cells, confounds }: Lineup, unshown: string[] = []): string[] {
  const codes = new Set(cells.flatMap(({ warnings }) => warnings.map(({ code }) => code)));
  const warnings = [...codes].flatMap((code) => {
    if (code === "verdicts-disagree" || code === "direct-reasons" || unshown.includes(code)) return [];
    const warned = cells.filter(({ warnings }) => warnings.some((one) => one.code === code));
    return `Warning (${code}) for ${named(warned, cells)}: ${GLOSSES[code] ?? "see `docot report`"}.`;
  });
  return [
    ...cells.flatMap(({ label, unfinished }) =>
      unfinished > 0 ? `Unfinished: ${unfinished} trials of ${label} on ${task} have failed or not run.` : [],
    ),
    ...treatmentCaveats(cells),
    ...confounds.map(({ code, message }) => (code === "not-recorded" ? message : `Confound (${code}): ${message}`)),
    ...warnings,
  ];
}
