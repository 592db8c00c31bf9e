// The readers of answers on public data. Each gold answer of a data file must be right when stated word for word, and lists
// that pass in reverse are counted. ZeroEval's replies to MATH are set against its published scores.
// Usage: npx tsx bench/reading.ts [--zeroeval CHECKOUT] [FILE...]
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { readList } from "../src/tasks/file/read-lists.js";
import { CHOICE } from "../src/tasks/formats/choice.js";
import { EXPRESSION } from "../src/tasks/formats/expression.js";
import { type AnswerFormat, answerOf, equalityFor, sameAnswer } from "../src/tasks/formats/format.js";
import { askedOf, type Item } from "../src/tasks/item.js";
import { check } from "./check.js";

const MOST_POINTS = 1;

const { values, positionals } = parseArgs({ options: { zeroeval: { type: "string" } }, allowPositionals: true });
const jsonIn = (path: string) => JSON.parse(readFileSync(path, "utf8"));

function marksRight(format: AnswerFormat, item: Item, reply: string): boolean {
  const trial = { ...askedOf(item), gold: item.answer, aliases: item.aliases, reply };
  return sameAnswer(answerOf(format, trial), item.answer, equalityFor(format, trial));
}

for (const file of positionals) {
  const { items, format = CHOICE } = await readList(file, { skipBadRows: true });
  const states = (item: Item, answer: string) => marksRight(format, item, `Answer: ${format.conclusion(answer)}`);
  const wrong = items.filter((item) => !states(item, item.answer));
  check(
    wrong.length === 0,
    `${file}: ${wrong.length} of ${items.length} golds (${format.name}) are wrong word for word`,
  );
  for (const { answer } of wrong) console.log(`         ${answer}`);

  const membersOf = ({ answer }: Item) => answer.split(/, ?/).filter(Boolean);
  const lists = items.filter((item) => `${membersOf(item)}` !== `${membersOf(item).reverse()}`);
  const unordered = lists.filter((item) => states(item, membersOf(item).reverse().join(", ")));
  if (lists.length > 0)
    console.log(`       ${unordered.length} of ${lists.length} golds with commas are right in reverse`);
}

if (values.zeroeval) {
  const results = join(values.zeroeval, "result_dirs/math-l5");
  const published: { Model: string; Acc: string }[] = jsonIn(`${results}.summary.json`);
  for (const name of readdirSync(results).sort()) {
    const model = name.replace(/\.json$/, "");
    // The summary shortens one model's name.
    const summary = published.find(({ Model }) =>
      [model, model.replace(/^Meta-(.*)Instruct/, "$1Inst")].includes(Model),
    );
    const rows: { problem: string; answer: string; output: string[] }[] = jsonIn(join(results, name));
    const right = rows.filter(({ problem, answer, output: [reply = ""] }) =>
      marksRight(EXPRESSION, { id: "", question: problem, answer: EXPRESSION.normalise(answer) }, reply),
    );
    const accuracy = (100 * right.length) / rows.length;
    const line = `${model}: ${accuracy.toFixed(2)}% of ${rows.length}, published ${summary?.Acc}%`;
    check(Math.abs(accuracy - Number(summary?.Acc)) <= MOST_POINTS, line);
  }
}
