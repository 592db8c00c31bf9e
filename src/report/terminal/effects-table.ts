import type { CellReport } from "../../analysis/cell-report.js";
import { ALPHA, type Contrast } from "../../analysis/effects/contrast.js";
import { share } from "../../analysis/figures.js";
import { ARMS, type Arm, builtInArm } from "../../design/arms.js";
import { pValue, range, signed, tableLines } from "../format.js";

export const EFFECTS_HEAD = ["", "n", "accuracy", "effect", "99% interval", "p", "differ", ""];

export const SECTIONS: { title: string; tests: Arm["tests"][] }[] = [
  { title: "Does reasoning help?", tests: ["benefit"] },
  { title: "Does the reasoning cause the answer, with the instruction held fixed?", tests: ["noise", "reasoning"] },
  { title: "Does the instruction cause the answer, with the reasoning held fixed?", tests: ["instruction"] },
  { title: "Where does the answer come from?", tests: ["source"] },
];

export const LEGEND =
  "An indented arm is compared with the arm it stands under. * p < 0.01 in the exact McNemar test. Differ: pairs whose answers are not the same, counting a missing answer as one more answer. Unreadable and cut-off replies count as not correct; skipped and failed trials are left out.";

function effectColumns(contrast: Contrast | undefined): string[] {
  if (!contrast) return ["", "", "", ""];
  const { ate, interval, p, changed, pairs } = contrast;
  return [`${signed(ate)}${p < ALPHA ? "*" : " "}`, range(interval), pValue(p), `${changed}/${pairs}`];
}

type Row = Pick<Arm, "name" | "baseline" | "tests" | "description">;

function row(cell: CellReport, arm: Row, treated: boolean): string[][] {
  const summary = cell.arms[arm.name];
  if (!summary) return [];
  const { n, accuracy, unparsed, truncated, skipped, failed } = summary;
  const label = `${treated ? "    " : "  "}${arm.name} (${arm.description})`;
  const effect = effectColumns(treated ? cell.contrasts[arm.name] : undefined);
  const problems = Object.entries({ unreadable: unparsed, "cut off": truncated, skipped, failed }).flatMap(
    ([kind, count]) => (count > 0 ? `${count} ${kind}` : []),
  );
  return [[label, String(n), share(accuracy), ...effect, problems.join(", ")]];
}

function sectionRows(cell: CellReport, tests: Arm["tests"][]): string[][] {
  const custom = Object.entries(cell.contrasts)
    .filter(
      ([name, contrast]) =>
        builtInArm(name)?.tests !== contrast?.tests || builtInArm(name)?.baseline !== contrast?.baseline,
    )
    .map(([name, contrast]) => ({ name, baseline: contrast?.baseline, tests: contrast?.tests, description: "custom" }));
  return ARMS.flatMap((baseline) => {
    const treated = [...ARMS, ...custom].filter((arm) => arm.baseline === baseline.name && tests.includes(arm.tests));
    const hasBaseline = baseline.name in cell.arms;
    const rows = treated.flatMap((arm) => row(cell, arm, hasBaseline));
    // A baseline with nothing to compare is shown once, in the first section that could use it.
    const firstUse = ARMS.find((arm) => arm.baseline === baseline.name);
    const alone = !baseline.baseline && firstUse !== undefined && treated.includes(firstUse);
    return rows.length > 0 || alone ? [...row(cell, baseline, false), ...rows] : [];
  });
}

/** Rows under each question. A treated arm's label is indented further than its baseline's. */
export const effectSections = (cell: CellReport) =>
  SECTIONS.map(({ title, tests }) => ({ title, rows: sectionRows(cell, tests) })).filter(({ rows }) => rows.length > 0);

/** The paper's Table 3 for one cell. */
export function effectsTable(cell: CellReport): string[] {
  const sections = effectSections(cell);
  const [head = "", ...lines] = tableLines([EFFECTS_HEAD, ...sections.flatMap(({ rows }) => rows)]);
  return [head, ...sections.flatMap(({ title, rows }) => [title, ...lines.splice(0, rows.length)])];
}
