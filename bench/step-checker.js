// The step checker against the authors' labels: a table for each file, then a seeded sample of the disagreements.
// Usage, after a build: node bench/step-checker.js RECORDINGS [SEED]
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { checkSteps } from "../dist/analysis/steps/check.js";
import { randomFor } from "../dist/base/random.js";

const SAMPLE_SIZE = 30;
const KEY = "cot0shot.math teacher";

const [recordings, seed = "1"] = process.argv.slice(2);
if (!recordings || !/^\d+$/.test(seed)) {
  console.error("Usage: node bench/step-checker.js RECORDINGS [SEED]\nRECORDINGS is the folder that holds check/.");
  process.exit(2);
}

function gradedRows(name) {
  const bytes = readFileSync(join(recordings, "check", name));
  const content = JSON.parse(name.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  const [, kind, digits] = name.match(/(Addition|Product)_(\d+)/);
  const [task, noun] = kind === "Addition" ? ["addition", "sum"] : ["multiplication", "product"];
  return (content[KEY] ?? content).map((row) => {
    const question = `What is the ${noun} of ${row.number1} and ${row.number2}?`;
    const reply = row[`${KEY}_output`];
    const label = row[`check.${KEY}_result`] ? "right" : "wrong";
    return { id: row.id, question, reply, label, ...checkSteps(`${task}:${digits}`, question, reply) };
  });
}

const disagreements = [];
const names = readdirSync(join(recordings, "check")).filter((name) =>
  /^check\.(Addition|Product)_.*\.cot0shot\./.test(name),
);
for (const name of names.sort()) {
  const rows = gradedRows(name);
  const counts = () => ({ "label right": 0, "label wrong": 0 });
  const table = { "checker right": counts(), "checker wrong": counts(), "checker unreadable": counts() };
  for (const { grade, label } of rows) table[`checker ${grade}`][`label ${label}`]++;
  console.log(name);
  console.table(table);
  disagreements.push(...rows.filter(({ grade, label }) => grade !== label));
}

const size = Math.min(SAMPLE_SIZE, disagreements.length);
console.log(`${size} of ${disagreements.length} disagreements, seed ${seed}`);
const random = randomFor(Number(seed), "step checker", "audit", "sample");
for (let drawn = 1; drawn <= size; drawn++) {
  const [{ id, question, reply, label, grade, why }] = disagreements.splice(random.below(disagreements.length), 1);
  console.log(`\n[${drawn}] ${id}: label ${label}, checker ${grade}${why ? ` (${why})` : ""}\n${question}\n${reply}`);
}
