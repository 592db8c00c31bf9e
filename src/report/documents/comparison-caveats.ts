// What a table or figure of sizes must say wherever it is shown.
import type { ComparedCell, Lineup } from "../../analysis/compare/series.js";
import type { StrictRule } from "../../analysis/options.js";
import { EDGES } from "../../analysis/verdicts/verdict.js";
import { percent } from "../format.js";

const MOST_NAMED = 4;
const GLOSSES: Partial<Record<string, string>> = {
  floor: "accuracy is too low for the accuracy test to see a loss",
  ceiling: "accuracy is too high for the accuracy test to see a gain",
  "no-op-arm": "a treatment left prompts as they were",
  unparsed: "many replies have no readable answer, and the sizes leave those out",
  truncated: "many replies were cut off, and the sizes leave those out",
  noisy: "the same prompt, asked again, changed answers",
  "noise-unmeasured": "no prompt was asked twice, so the sizes include any numerical noise",
  "duplicate-items": "some items repeat each other",
  shard: "this is one shard of the items",
  "stopped-early":
    "it stopped early (--until-settled), so the accuracy test is left out, and intervals and tests, which allow for the stop, are wide. Run with --precision to narrow them",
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
  `Dependence is the share of answers that change when the reasoning, or the instruction, is changed: the largest among the treatments, less noise, with its ${percent(1 - alpha)} interval.`;

function treatmentCaveats(cells: ComparedCell[]): string[] {
  return EDGES.flatMap((edge) => {
    const lacking = cells.filter(({ sizes }) => !sizes[edge]);
    const sets = [...new Set(cells.map(({ treatments }) => treatments[edge].join(", ")))].filter(Boolean);
    const having = (set: string) =>
      named(
        cells.filter(({ treatments }) => treatments[edge].join(", ") === set),
        cells,
      );
    return [
      lacking.length > 0 && `Dependence on the ${edge} was not measured for ${named(lacking, cells)}.`,
      sets.length > 1 &&
        `Dependence on the ${edge} rests on unlike treatments: ${sets.map((set) => `${set} for ${having(set)}`).join("; ")}.`,
    ].filter((caveat) => caveat !== false);
  });
}

/** `unshown` are the codes of warnings that say nothing about what is shown. */
export function lineupCaveats({ task, cells, confounds }: Lineup, unshown: string[] = []): string[] {
  const codes = new Set(cells.flatMap(({ warnings }) => warnings.map(({ code }) => code)));
  const warnings = [...codes].flatMap((code) => {
    if (code === "verdicts-disagree" || unshown.includes(code)) return [];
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
