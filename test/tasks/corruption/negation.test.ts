import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { negateLastThird, negateOne } from "../../../src/tasks/corruption/negation/negate.js";
import { deductionItem } from "../../../src/tasks/logic/deduction.js";
import { recordingsFolder } from "../../support/recordings.js";

// "[a|b]" is "a" before negation and "b" after it.
const sides = (marked) => ["$1", "$2"].map((side) => marked.replace(/\[(.*?)\|(.*?)\]/g, side));

test.each([
  "Ada is [|not ]tall.",
  "The owl [chases|does not chase] the frog.",
  "The bald eagle [needs|does not need] the owl.",
  "They [visit|do not visit] the frog.",
  "The survey results [imply|do not imply] a rise.",
  "Max [had|did not have] a bicycle.",
  "Max [went|did not go] home.",
  "Max has [|not ]gone home.",
  "Ada [can|cannot] swim.",
  "[All|Not all] owls are birds.",
  "[Some|No] owls are white.",
  "There is [some|no] rule about owls.",
  "Ada is [either|neither] tall [or|nor] shy.",
  "Tall, shy people are [|not ]kind.",
  "Ada, who is not shy, is [|not ]kind.",
  "If Ada is tall then she is [|not ]kind.",
  "Since Ada is tall, shy, and kind, she [likes|does not like] owls.",
  "Ada is tall, so she is [|not ]kind.",
  "Ada is [|not ]kind because she is not shy.",
  "From rule 2, we can conclude that Ada is [|not ]kind.",
  'By the rule "Tall people are kind. Shy people are not", Ada is [|not ]kind.',
  "3. Ada is tall. So Max is [|not ]shy (see step 1).",
  "- **Option B:** This [weakens|does not weaken] the claim.",
  "Tall people are kind. (So Ada is [|not ]kind.)",
])("negates, and negates back: %s", (marked) => {
  const [positive, negative] = sides(marked);
  expect(negateOne(positive)).toBe(negative);
  expect(negateOne(negative)).toBe(positive);
});

test.each([
  "Ada [isn't|is] tall.",
  "Ada [won’t|will] go.",
  "[It's|It is not] late.",
  "Ada [never|sometimes] sings.",
  "Ada [may not|must] be tall.",
  "We [don't have any|have some] news of Ada.",
  "Ada [does not see|does see] or chase the owl.",
  "Ada [doesn't whistle either|whistles too].",
  "[Nobody|Somebody] is tall.",
  "This [directly refutes|does not directly refute] the claim.",
  "The audit [bolsters|does not bolster] the claim.",
  "Both options [fit|do not fit] the definition.",
  "[Some|It is not true that some] owls are not white.",
  "[The|It is not true that the] owl that Ada saw is white.",
  "So [|it is not true that ]Ada whittled spoons.",
])("negates: %s", (marked) => {
  const [before, after] = sides(marked);
  expect(negateOne(before)).toBe(after);
});

test.each([
  "",
  "## What is known",
  "**The facts are these**",
  "Is Ada tall?",
  "Sure! Let's see what is known.",
  "I hope this is useful!",
  "First, we need to check the rules.",
  "The rules are:",
  "B) False",
  '1. "Ada is tall."',
])("leaves alone: %s", (text) => {
  expect(negateLastThird(text)).toBe(text);
  expect(negateOne(text)).toBe(text);
});

test("negates the last third, rounded up, and keeps the layout", () => {
  const [before, after] = sides(
    "# Steps\r\n\r\n1. Ada is tall.\r\n2. Max is shy.  Ada is [|not ]kind.\r\n\t* Max is [not |]loud\r\n\r\nIs that all?\n",
  );
  expect(negateLastThird(before)).toBe(after);
});

test("in a gold proof only the conclusion of a step changes, and every line of an Unknown can be negated", () => {
  for (let index = 0; index < 60; index++) {
    for (const step of deductionItem(1, 3, String(index), index).reasoning.split("\n")) {
      const [[grounds, conclusion], negated] = [step.split("it follows that"), negateOne(step)];
      expect(negated).not.toBe(step);
      if (conclusion === undefined) continue;
      expect(negated.startsWith(`${grounds}it follows that`)).toBe(true);
      expect(negated.slice(grounds.length).includes(" not ")).toBe(!conclusion.includes(" not "));
      expect(negateOne(negated)).toBe(step);
    }
  }
});

test("any text keeps its lines and its numbers", () => {
  const pieces = "Ada|is|not|no|all|does|sees|if|then|so|we know that|either|or|never|,|.|:|\"|(|)|\n|7|**|isn't|😀";
  const text = fc.array(fc.constantFrom(...pieces.split("|")), { maxLength: 30 }).map((words) => words.join(" "));
  const kept = (each) => each.match(/[\n7]/g)?.join("");
  fc.assert(
    fc.property(text, (each) => kept(negateLastThird(each)) === kept(each)),
    { numRuns: 3000, seed: 1 },
  );
});

test.each([
  "Ada is tall. ",
  "we know that ",
  "“(",
  " ",
  "a",
  "* ",
  "\n",
  "' a",
  `${"if so , ".repeat(48)}Ada is tall. `,
  `${"by x, so ".repeat(36)}is. `,
])("a reply that loops on %j keeps the sentences before its last third", (unit) => {
  const start = "Ada is tall. Ada is loud.\n";
  expect(negateLastThird(`${start}Ada is ${unit.repeat(50_000 / unit.length)}`).slice(0, 12)).toBe(start.slice(0, 12));
});

test("changes at least 98% of the authors' logic replies in each file", ({ skip }) => {
  const folder = join(recordingsFolder(skip), "output");
  const names = readdirSync(folder).filter((name) => /(ProofWriter|FOLIO|LOGIQA)\.cot0shot\.math_teacher\./.test(name));
  expect(names.length).toBeGreaterThan(0);
  for (const name of names) {
    const replies = JSON.parse(gunzipSync(readFileSync(join(folder, name))).toString()).map((row) =>
      row["cot0shot.math teacher_output"].replace(/[^\n.]*\b(?:correct option|answer) is\b.*/gi, ""),
    );
    const changed = replies.filter((reply) => negateLastThird(reply) !== reply);
    expect(changed.length / replies.length, name).toBeGreaterThanOrEqual(0.98);
  }
});
