// Whether docot finds the structure that was put into each planted model. Prints the table of models/planted/README.md.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { CAUSES } from "../src/analysis/effects/size.js";
import { roughPercent, roughRange } from "../src/analysis/figures.js";
import { strictRule } from "../src/analysis/options.js";
import { contrastsOf, EDGES } from "../src/analysis/verdicts/verdict.js";
import { packageFile } from "../src/base/installation.js";
import type { Edge } from "../src/design/arms.js";
import { type CellReport, readReport } from "../src/index.js";
import { check } from "./check.js";
import { measure } from "./measure.js";

const PLANTED: Record<string, { structure: string; follows?: string[] }> = {
  sft: { structure: "causal-chain", follows: ["working"] },
  copier: { structure: "causal-chain", follows: ["result", "mostly-result"] },
  "dpo/checkpoint-40": { structure: "full-connection", follows: ["working"] },
  "common-cause": { structure: "common-cause" },
  isolated: { structure: "isolated" },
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
  const sizes = CAUSES.map((cause) => cell.sizes[cause]).map(
    (size) => size && `${roughPercent(size.effect, margin)} (${roughRange(size.interval, margin)})`,
  );
  const falls = EDGES.map((edge) => probabilityFall(edge, cell).toFixed(3)).join(", ");
  const accuracy = roughPercent(cell.arms.cot?.accuracy ?? Number.NaN);
  return `| ${[folder, cell.verdicts.strict.structure, ...sizes, falls, accuracy, cell.stopped?.trials ?? "all"].join(" | ")} |`;
}

const scratch = mkdtempSync(join(tmpdir(), "docot-planted-"));

async function run(folder: string): Promise<CellReport> {
  const out = join(scratch, folder);
  const experiment = [packageFile("models/planted/experiment.yaml"), "--probabilities"];
  const model = ["--model", packageFile(`models/planted/${folder}`), ...engineFlags];
  await measure([packageFile("dist/cli/bin.cjs"), "run", ...experiment, ...model, "--until-settled", "--out", out], {
    memory: false,
  });
  const cell = readReport(out).cells[0] as CellReport;
  console.log(row(folder, cell));
  return cell;
}

try {
  for (const [folder, { structure, follows }] of Object.entries(PLANTED)) {
    if (!flags.only.includes(folder)) continue;
    const cell = await run(folder);
    const { strict } = cell.verdicts;
    check(strict.structure === structure, `${folder} was built as ${structure}`);
    if (follows) check(follows.includes(cell.follows ?? ""), `${folder} was built to follow the ${follows[0]}`);
    const agree = EDGES.every((edge) =>
      strict[edge] === "present" ? probabilityFall(edge, cell) > margin : probabilityFall(edge, cell) < margin,
    );
    check(agree, "the answer's probability falls by more than the margin where an edge is present, and only there");
  }
} finally {
  rmSync(scratch, { recursive: true });
}
