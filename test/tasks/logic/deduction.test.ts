import fc from "fast-check";
import { expect, test } from "vitest";
import { DocotError } from "../../../src/base/errors.js";
import { deductionItem, MOST_DEPTH } from "../../../src/tasks/logic/deduction.js";

const itemsOf = (seed, depth, count) =>
  Array.from({ length: count }, (_, index) => deductionItem(seed, depth, String(index + 1), index));

// The oracle shares no code with the prover. It reads "does not see the owl" as "-see the owl", about one subject.
const signed = (phrase) =>
  (/\bnot\b/.test(phrase) ? "-" : "+") + phrase.replace(/\b(is|are|does|do|not) /g, "").replace(/s the /, " the ");
const flipped = (literal) => (literal[0] === "+" ? "-" : "+") + literal.slice(1);

function read({ context, question }) {
  const [, subject, said] = question.toLowerCase().match(/\? ((?:the )?\w+) (.*)\.$/);
  const sentences = context.toLowerCase().slice(0, -1).split(". ");
  const facts = sentences.filter((each) => each.startsWith(`${subject} `));
  const rules = sentences.flatMap((each) => {
    const parts = each.match(/^if (.*) then (.*)/) ?? each.match(/^(?:all )?(.*) (?:things|people) (.*)/);
    if (!parts) return [];
    const [from, to] = parts.slice(1).map((part) => part.replace(/\b(someone|something|they|it) /g, ""));
    return { from: from.split(/ and |, /).map(signed), to: signed(to) };
  });
  return { goal: signed(said), facts: facts.map((each) => signed(each.slice(subject.length + 1))), rules, sentences };
}

function roundsToReach({ facts, rules }) {
  const reached = new Map(facts.map((fact) => [fact, 0]));
  for (let round = 1; round <= rules.length; round++) {
    const ready = rules.filter(({ from, to }) => !reached.has(to) && from.every((each) => reached.has(each)));
    for (const { to } of ready) reached.set(to, round);
  }
  return reached;
}

function satisfiable(clauses) {
  if (clauses.length === 0) return true;
  const shortest = clauses.reduce((best, each) => (each.length < best.length ? each : best));
  return shortest.some((literal) =>
    satisfiable(
      clauses.filter((each) => !each.includes(literal)).map((each) => each.filter((one) => one !== flipped(literal))),
    ),
  );
}

function forEveryDepth(check) {
  for (let depth = 1; depth <= MOST_DEPTH; depth++) {
    const property = fc.property(fc.nat(), (seed) => {
      for (const item of itemsOf(seed, depth, 3)) check(item, read(item), depth);
    });
    fc.assert(property, { numRuns: 5, seed: depth });
  }
}

test("labels agree with classical logic, so contraposition and cases give no other answer", () => {
  forEveryDepth((item, { goal, facts, rules }) => {
    const clauses = [...facts.map((fact) => [fact]), ...rules.map(({ from, to }) => [...from.map(flipped), to])];
    const possible = [goal, flipped(goal)].map((literal) => satisfiable([...clauses, [literal]]));
    expect(possible).toEqual({ A: [true, false], B: [false, true], C: [true, true] }[item.answer]);
  });
});

test("the shortest proof has `depth` steps, and the reasoning is that proof", () => {
  forEveryDepth((item, theory, depth) => {
    const reached = roundsToReach(theory);
    const rounds = [reached.get(theory.goal), reached.get(flipped(theory.goal))];
    expect(rounds).toEqual({ A: [depth, undefined], B: [undefined, depth], C: [undefined, undefined] }[item.answer]);

    const derived = [...item.reasoning.matchAll(/follows that (?:the )?\w+ (.*)\./g)].map((step) => signed(step[1]));
    expect(derived.map((literal) => reached.get(literal))).toEqual(derived.map((_, index) => index + 1));
    for (const [, rule] of item.reasoning.matchAll(/the rule "(.*?)"/g)) expect(item.context).toContain(`${rule}.`);
    if (item.answer === "C") expect(item.reasoning.split("\n").length).toBeLessThanOrEqual(depth + 3);
    else expect(derived).toHaveLength(depth);
  });
});

test("what an Unknown item says is lacking cannot be derived", () => {
  forEveryDepth((item, theory) => {
    const lacking = [...item.reasoning.matchAll(/(?:needs|back to) "(?:the )?\w+ (.*?)"/g)];
    expect(lacking.length > 0).toBe(item.answer === "C");
    for (const [, said] of lacking) expect(roundsToReach(theory).has(signed(said))).toBe(false);
  });
});

test('each run of three has every label, in no fixed order, and each run of six balances "not"', () => {
  const kinds = itemsOf(3, 1, 120).map((item) => item.answer + read(item).goal[0]);
  const runs = (size) => Array.from({ length: 120 / size }, (_, run) => kinds.slice(run * size, (run + 1) * size));
  const orders = new Set(runs(3).map((run) => run.map((kind) => kind[0]).join("")));
  expect([...orders].sort()).toEqual(["ABC", "ACB", "BAC", "BCA", "CAB", "CBA"]);
  for (const run of runs(6)) expect(run.sort()).toEqual(["A+", "A-", "B+", "B-", "C+", "C-"]);
});

const concluding = ({ goal, rules }) => rules.filter(({ to }) => to.slice(1) === goal.slice(1));
const SURFACE_FEATURES = {
  '"not" in the statement': ({ goal }) => goal[0],
  "polarity matches the first rule that concludes it": (theory) => concluding(theory)[0]?.to === theory.goal,
  "rules that conclude its attribute": (theory) => concluding(theory).length,
  "number of sentences": ({ sentences }) => sentences.length,
  'count of "not"': ({ sentences }) => sentences.join(" ").split(" not ").length,
  "facts about the subject": ({ facts }) => facts.map((fact) => fact[0]).join(""),
  "given conditions of the rule that would prove it": ({ goal, facts, rules }) =>
    rules.find(({ to }) => to === goal).from.filter((each) => facts.includes(each)).length,
};

test.each([1, 2, 5])("no surface feature predicts the label at depth %i", (depth) => {
  const items = itemsOf(1, depth, 1200).map((item) => ({ answer: item.answer, theory: read(item) }));
  // At depth 1 the last feature is the proof itself.
  for (const [name, feature] of Object.entries(SURFACE_FEATURES).slice(0, depth === 1 ? -1 : undefined)) {
    const votes = {};
    for (const { answer, theory } of items.slice(0, 600)) {
      votes[feature(theory)] ??= { A: 0, B: 0, C: 0 };
      votes[feature(theory)][answer]++;
    }
    const guess = (theory) => Object.entries(votes[feature(theory)] ?? { A: 0 }).sort((x, y) => y[1] - x[1])[0][0];
    const right = items.slice(600).filter(({ answer, theory }) => guess(theory) === answer).length;
    // Chance is 200, with a standard deviation of 11.5.
    expect(right, name).toBeLessThan(235);
  }
});

test("an item depends on its arguments alone, and no theory repeats", () => {
  expect(deductionItem(1, 3, "7", 6)).toEqual(itemsOf(1, 3, 7)[6]);
  const others = [deductionItem(2, 1, "1", 0), deductionItem(1, 1, "demonstration 1", 0)];
  const theories = [...itemsOf(1, 1, 1000), ...others].map((item) => read(item).sentences.sort().join());
  expect(new Set(theories).size).toBe(1002);
});

test.each([0, 1.5, MOST_DEPTH + 1])("depth %d is refused", (depth) => {
  expect(() => deductionItem(1, depth, "1", 0)).toThrow(DocotError);
});
