// Checks the targets of --until-settled, and prints the tables of docs/statistics.md. It loads no model.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { median, sum } from "simple-statistics";
import { type CellReport, reportCondition } from "../src/analysis/cell-report.js";
import { type Condition, observeRun } from "../src/analysis/observations.js";
import { strictRule } from "../src/analysis/options.js";
import { EDGES } from "../src/analysis/verdicts/verdict.js";
import { shuffleKey } from "../src/run/repeat-sample.js";
import { importRun } from "../src/store/import/import.js";
import { differenceFound, falseVerdicts, SETTINGS, simulate, stoppedEarly } from "./simulated-cells.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "1000" }, seeds: { type: "string", default: "5" } },
});
const RULE = strictRule({});
const scratch = mkdtempSync(join(tmpdir(), "docot-settled-"));
const printRow = (...cells: (string | number)[]) => console.log(`| ${cells.join(" | ")} |`);
const percent = (share: number) => `${(100 * share).toFixed(2)}%`;

function printHead(...cells: string[]): void {
  console.log();
  printRow(...cells);
  printRow(...cells.map(() => "---"));
}

function target(met: boolean): string {
  if (!met) process.exitCode = 1;
  return met ? "met" : "MISSED";
}

async function scripted(): Promise<void> {
  // By its URL, since the tests' code has no types to check.
  const { runScripted, withSizes } = await import(new URL("../test/support/scripted.ts", import.meta.url).href);
  printHead(
    "Scripted sizes, 500 items at most",
    "Items at once",
    "Verdict",
    "Trials run",
    "Reasoning",
    "Instruction",
    "Target",
  );
  const cases = [
    { instruction: 0.7, most: 550 },
    { instruction: 0.4, most: 1500, precision: 0.1 },
    { instruction: 0, most: 1500 },
  ];
  for (const { instruction, most, precision } of cases) {
    for (const capacity of [1, 32, 256]) {
      const model = withSizes("scripted", 1, instruction, { capacity });
      const spec = { items: 500, untilSettled: true, precision, out: join(scratch, `${instruction}-${capacity}`) };
      const { verdicts, sizes }: CellReport = (await runScripted([model], spec)).cells[0];
      const both = EDGES.flatMap((edge) => sizes[edge] ?? []);
      const reach = Math.max(...both.map(({ interval: [low, high] }) => (high - low) / 2));
      const isNarrow = (both[0]?.interval[0] ?? 0) > 0.85 && reach <= (precision ?? 1);
      const shown = both.map(({ effect, interval }) => `${percent(effect)} (${interval.map(percent).join(" to ")})`);
      const name = `1.0 and ${instruction}${precision ? `, to ±${precision}` : ""}`;
      const trials = model.calls.length;
      printRow(
        name,
        capacity,
        verdicts.strict.structure,
        trials,
        ...shown,
        `${most}: ${target(isNarrow && trials <= most)}`,
      );
    }
  }
}

async function differences(): Promise<void> {
  printHead("Two stopped runs", "Found to differ", "Target");
  const found = differenceFound([0.2, 0.7], Number(values.runs), 0);
  printRow("Sizes 0.2 and 0.7", percent(found), target(found >= 0.99));
}

const trialsIn = ({ arms }: Condition) => sum([...arms.values()].map(({ size }) => size));

async function recordings(): Promise<void> {
  const data = process.env.DOCOT_TEST_DATA;
  if (!data) return console.log("\nThe replay is skipped: set DOCOT_TEST_DATA to the folder that holds recordings/.");
  const out = join(scratch, "recordings");
  await importRun([join(data, "recordings", "output")], out);
  const { conditions: cells, log } = observeRun(out);
  log.close();
  const full = cells
    .map((cell) => ({ cell, verdict: reportCondition(cell, RULE).verdicts.strict }))
    .filter(({ verdict }) => EDGES.some((edge) => verdict[edge] !== "untested"));
  const edgeColumns = ["Edges", "Same verdict", "Only the full run decides", "Only the stopped run", "Contradictions"];
  printHead("Recordings: seed", ...edgeColumns, "Cells with both edges", "Times fewer: median", "In all", "Targets");
  for (let seed = 0; seed < Number(values.seeds); seed++) {
    const replays = full.map(({ cell, verdict }) => {
      const stopped = stoppedEarly(cell, (item) => shuffleKey(seed, cell.id.task, item));
      const early = reportCondition(stopped, RULE).verdicts.strict;
      const edges = EDGES.flatMap((edge) => (verdict[edge] === "untested" ? [] : [[verdict[edge], early[edge]]]));
      return { edges, before: trialsIn(cell), after: trialsIn(stopped) };
    });
    const edges = replays.flatMap((replay) => replay.edges);
    const differing = edges.filter(([whole, early]) => whole !== early);
    const undecided = (side: number) => differing.filter((verdicts) => verdicts[side] === "inconclusive").length;
    const contradictions = differing.length - undecided(0) - undecided(1);
    const both = replays.filter((replay) => replay.edges.length === EDGES.length);
    const typical = median(both.map(({ before, after }) => before / after));
    const overall = sum(both.map(({ before }) => before)) / sum(both.map(({ after }) => after));
    const counts = [edges.length, edges.length - differing.length, undecided(1), undecided(0), contradictions];
    const met = target(contradictions === 0);
    printRow(seed, ...counts, both.length, typical.toFixed(1), overall.toFixed(1), met);
  }
}

async function errors(): Promise<void> {
  printHead("Effects at the margin", "False `present`", "False `absent`", "Target");
  for (const name of Object.keys(SETTINGS)) {
    const { present, absent } = falseVerdicts(name, Number(values.runs), 0);
    printRow(name, percent(present), percent(absent), target(Math.max(present, absent) <= RULE.alpha));
  }
}

async function power(): Promise<void> {
  const columns = ["Effect of 0.3 `present`", "No effect `absent`", "Size's interval covers", "False difference"];
  printHead("All six structures", ...columns, "Trials run");
  for (const name of Object.keys(SETTINGS)) {
    const found = simulate(name, Math.ceil(Number(values.runs) / 10), 0, true);
    const { strongFound, noneFound, changeCoverage, falseDifference, trialsRun } = found;
    printRow(name, ...[strongFound, noneFound, changeCoverage, falseDifference, trialsRun].map(percent));
  }
}

try {
  for (const [name, part] of Object.entries({ scripted, differences, recordings, errors, power }))
    if (positionals.length === 0 || positionals.includes(name)) await part();
} finally {
  rmSync(scratch, { recursive: true });
}
