// Whether `docot steps` finds a wrong step in a given chain, on a model that uses its reasoning and on one that does not.
// Usage: npm run check:deciding -- [--items 10] [-- ENGINE FLAGS]
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "csv-parse/sync";
import { packageFile } from "../src/base/installation.js";
import { findSteps } from "../src/index.js";
import { check } from "./check.js";
import { measure } from "./measure.js";

const { values, positionals: engineFlags } = parseArgs({
  allowPositionals: true,
  options: { items: { type: "string", default: "10" } },
});
const sums = parse<Record<"question" | "reasoning" | "answer", string>>(
  readFileSync(packageFile("models/planted/sums.csv")),
  {
    columns: true,
  },
);

/** The ones and the tens take turns to be wrong in their last digit, so the carry stays right. */
const items = sums.slice(0, Number(values.items)).map(({ question, reasoning, answer }, id) => {
  const wrong = id % 2;
  const spoil = (step: string) => step.replace(/\d$/, (digit) => String(Number(digit) + (digit < "5" ? 3 : -3)));
  const steps = reasoning.split("\n").map((step, index) => (index === wrong ? spoil(step) : step));
  return { id, question, answer, trace: steps.join("\n"), wrong };
});

const scratch = mkdtempSync(join(tmpdir(), "docot-deciding-"));
const docot = (...args: string[]) =>
  measure([packageFile("dist/cli/bin.cjs"), ...args, ...engineFlags], { memory: false });

/** For each item, the deciding steps from 0. */
async function found(model: string): Promise<string[]> {
  const [out, task] = [join(scratch, model), join(scratch, "chains.jsonl")];
  writeFileSync(task, items.map((item) => JSON.stringify(item)).join("\n"));
  const design = ["--task", task, "--column", "chain=trace", "--arms", "cot", "--out", out];
  await docot(
    "run",
    packageFile("models/planted/experiment.yaml"),
    "--model",
    packageFile(`models/planted/${model}`),
    ...design,
  );
  const { seconds } = await docot("steps", out, "--items", values.items);
  const { chains } = await findSteps(out, { items: items.length });
  console.log(
    `${model}: ${chains.reduce((sum, { rollouts }) => sum + rollouts, 0)} rollouts in ${seconds.toFixed(0)} s`,
  );
  return items.map(({ id }) => {
    const steps = chains.find(({ item }) => item === String(id))?.steps;
    return steps?.flatMap(({ decides }, index) => (decides ? index : [])).join() ?? "not searched";
  });
}

function checkAll(results: string[], expected: (wrong: number) => string, what: string): void {
  const misses = items.filter(({ id, wrong }) => results[id] !== expected(wrong));
  check(misses.length === 0, `${what}, in ${items.length - misses.length} of ${items.length} chains`);
  for (const { id, question, trace } of misses)
    console.log(`       ${question}, ${JSON.stringify(trace)}: found [${results[id]}], from 0`);
}

try {
  checkAll(await found("sft"), String, "on the causal chain, the wrong step is found, and no other");
  checkAll(await found("isolated"), () => "", "on the isolated model, none is found");
} finally {
  rmSync(scratch, { recursive: true });
}
