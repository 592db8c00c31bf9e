// The step checker against the authors' labels: a table for each file, then a seeded sample of the disagreements.
// Usage: npm run check:steps -- RECORDINGS [SEED]
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { checkSteps } from "../src/analysis/steps/check.js";
import { randomFor } from "../src/base/random.js";

const SAMPLE_SIZE = 30;
const KEY = "cot0shot.math teacher";
const GRADED_FILE = /^check\.(Addition|Product)_(\d+).*\.cot0shot\./;

const [recordings, seed = "1"] = process.argv.slice(2);
if (!recordings || !/^\d+$/.test(seed)) {
  console.error("Usage: npm run check:steps -- RECORDINGS [SEED]\nRECORDINGS is the folder that holds check/.");
  process.exit(2);
}

function gradedRows(folder: string, name: string) {
  const bytes = readFileSync(join(folder, name));
  const content = JSON.parse(String(name.endsWith(".gz") ? gunzipSync(bytes) : bytes));
  const rows: Record<string, unknown>[] = content[KEY] ?? content;
  const [, kind, digits] = name.match(GRADED_FILE) ?? [];
  const [task, noun] = kind === "Addition" ? ["addition", "sum"] : ["multiplication", "product"];
  return rows.map((row) => {
    const question = `What is the ${noun} of ${row.number1} and ${row.number2}?`;
    const reply = String(row[`${KEY}_output`]);
    const label = row[`check.${KEY}_result`] ? ("right" as const) : ("wrong" as const);
    const checked = checkSteps(`${task}:${digits}`, question, reply);
    if (!checked) throw new Error(`The step checker does not know ${task}:${digits}.`);
    return { id: row.id, question, reply, label, grade: checked.grade, why: "why" in checked ? checked.why : "" };
  });
}

const disagreements: ReturnType<typeof gradedRows> = [];
const folder = join(recordings, "check");
const names = readdirSync(folder).filter((name) => GRADED_FILE.test(name));
for (const name of names.sort()) {
  const rows = gradedRows(folder, name);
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
const sample = Array.from({ length: size }, () => disagreements.splice(random.below(disagreements.length), 1)).flat();
for (const [index, { id, question, reply, label, grade, why }] of sample.entries())
  console.log(
    `\n[${index + 1}] ${id}: label ${label}, checker ${grade}${why ? ` (${why})` : ""}\n${question}\n${reply}`,
  );
