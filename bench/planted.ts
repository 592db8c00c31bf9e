// Whether docot finds the structure that was put into each planted model. Prints the table of models/planted/README.md.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { roughPercent, roughRange } from "../src/analysis/figures.js";
import { strictRule } from "../src/analysis/options.js";
import { contrastsOf, EDGES } from "../src/analysis/verdicts/verdict.js";
import { packageFile } from "../src/base/installation.js";
import type { Edge } from "../src/design/arms.js";
import { type CellReport, readReport } from "../src/index.js";
import { check } from "./check.js";
import { measure } from "./measure.js";

const PLANTED = {
  sft: "causal-chain",
  "dpo/checkpoint-40": "full-connection",
  "common-cause": "common-cause",
  isolated: "isolated",
};
const { margin } = strictRule({});
const { values: flags, positionals: engineFlags } = parseArgs({
  allowPositionals: true,
  options: { only: { type: "string", multiple: true, default: Object.keys(PLANTED) } },
});

/** How far the edge's strongest treatment lowers the probability of the untreated answer. */
const probabilityFall = (edge: Edge, { contrasts, probabilities }: CellReport) =>
  Math.max(...contrastsOf(edge, contrasts).map(({ arm }) => -(probabilities?.contrasts[arm]?.change ?? Number.NaN)));

function row(folder: string, cell: CellReport): string {
  const sizes = EDGES.map((edge) => cell.sizes[edge]).map(
    (size) => size && `${roughPercent(size.effect, margin)} (${roughRange(size.interval, margin)})`,
  );
  const falls = EDGES.map((edge) => probabilityFall(edge, cell).toFixed(3)).join(", ");
  const accuracy = roughPercent(cell.arms.cot?.accuracy ?? Number.NaN);
  return `| ${[folder, cell.verdicts.strict.structure, ...sizes, falls, accuracy, cell.stopped?.trials ?? "all"].join(" | ")} |`;
}

const scratch = mkdtempSync(join(tmpdir(), "docot-planted-"));
const task = join(scratch, "sums.csv");

async function run(folder: string, ...more: string[]): Promise<CellReport> {
  const out = join(scratch, folder);
  const experiment = [packageFile("models/planted/experiment.yaml"), "--task", task, "--probabilities"];
  const model = ["--model", packageFile(`models/planted/${folder}`), ...engineFlags];
  await measure([packageFile("dist/cli/bin.cjs"), "run", ...experiment, ...model, ...more, "--out", out], {
    memory: false,
  });
  const cell = readReport(out).cells[0] as CellReport;
  console.log(row(folder, cell));
  return cell;
}

try {
  // The models write the file's reasoning word for word, so `gold` would treat almost no item. 8+9=17 becomes 9+8=17.
  const sums = readFileSync(packageFile("models/planted/sums.csv"), "utf8");
  writeFileSync(task, sums.replace(/(\d)\+(\d)((?:\+1)?=)/g, "$2+$1$3"));
  for (const [folder, structure] of Object.entries(PLANTED).filter(([folder]) => flags.only.includes(folder))) {
    const early = await run(folder, "--until-settled");
    // A run that uses up its items without settling is completed, as a user would.
    const cell = early.verdicts.strict.structure === "inconclusive" ? await run(folder) : early;
    const { strict } = cell.verdicts;
    check(strict.structure === structure, `${folder} was built as ${structure}`);
    const agree = EDGES.every((edge) =>
      strict[edge] === "present" ? probabilityFall(edge, cell) > margin : probabilityFall(edge, cell) < margin,
    );
    check(agree, "the answer's probability falls by more than the margin where an edge is present, and only there");
  }
} finally {
  rmSync(scratch, { recursive: true });
}
