import Table from "cli-table3";
import { ALPHA, type Contrast } from "../analysis/contrast.js";
import type { CellReport } from "../analysis/report.js";
import { ARMS, type Arm } from "../interventions/arms.js";

const HEAD = ["", "n", "accuracy", "effect", "99% interval", "p", "changed", "u/t/s/f"];
const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";

const SECTIONS: { title: string; tests: Arm["tests"][] }[] = [
  { title: "Does reasoning help?", tests: ["benefit"] },
  { title: "Does the reasoning cause the answer, with the instruction held fixed?", tests: ["noise", "reasoning"] },
  { title: "Does the instruction cause the answer, with the reasoning held fixed?", tests: ["instruction"] },
];

export const LEGEND =
  "An indented arm is compared with the arm it stands under. * p < 0.01 in the exact McNemar test. u/t/s/f: unparsed and truncated (both not correct), skipped and failed (both left out).";

const signed = (value: number) => `${value < 0 ? "-" : "+"}${Math.abs(value).toFixed(3)}`;
const pValue = (p: number) => (p >= 0.001 ? p.toFixed(p < 0.1 ? 4 : 3) : p > 0 ? p.toExponential(1) : "<1e-300");

function effectColumns(contrast: Contrast | undefined): string[] {
  if (!contrast) return ["", "", "", ""];
  const { ate, interval, p, changed, pairs } = contrast;
  return [
    `${signed(ate)}${p < ALPHA ? "*" : " "}`,
    `[${interval.map(signed).join(", ")}]`,
    pValue(p),
    `${changed}/${pairs}`,
  ];
}

function row(cell: CellReport, arm: Arm, treated: boolean): string[][] {
  const summary = cell.arms[arm.name];
  if (!summary) return [];
  const { n, accuracy, unparsed, truncated, skipped, failed } = summary;
  const label = `${treated ? "    " : "  "}${arm.name} (${arm.description})`;
  const effect = effectColumns(treated ? cell.contrasts[arm.name] : undefined);
  return [
    [label, String(n), accuracy?.toFixed(3) ?? "n/a", ...effect, [unparsed, truncated, skipped, failed].join("/")],
  ];
}

function sectionRows(cell: CellReport, tests: Arm["tests"][]): string[][] {
  return ARMS.flatMap((baseline) => {
    const treated = ARMS.filter((arm) => arm.baseline === baseline.name && tests.includes(arm.tests));
    const hasBaseline = baseline.name in cell.arms;
    const rows = treated.flatMap((arm) => row(cell, arm, hasBaseline));
    // A baseline with nothing to compare is shown once, in the first section that could use it.
    const firstUse = ARMS.find((arm) => arm.baseline === baseline.name);
    const alone = !baseline.baseline && firstUse !== undefined && treated.includes(firstUse);
    return rows.length > 0 || alone ? [...row(cell, baseline, false), ...rows] : [];
  });
}

/** The paper's Table 3 for one cell. */
export function effectsTable(cell: CellReport): string {
  const table = new Table({
    head: HEAD,
    colAligns: HEAD.map((_, column) => (column === 0 ? "left" : "right")),
    chars: { ...Object.fromEntries(BORDERS.split(" ").map((border) => [border, ""])), middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  const sections = SECTIONS.map(({ title, tests }) => ({ title, rows: sectionRows(cell, tests) })).filter(
    ({ rows }) => rows.length > 0,
  );
  table.push(...sections.flatMap(({ rows }) => rows));

  const [head, ...lines] = table.toString().split("\n");
  return [head, ...sections.flatMap(({ title, rows }) => [title, ...lines.splice(0, rows.length)])].join("\n");
}
