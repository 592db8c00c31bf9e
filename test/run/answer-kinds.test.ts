import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readReport, readTrials } from "../../src/index.js";
import { temporaryFolder } from "../support/folders.js";
import { importRows } from "../support/imported.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

function understand(prompt) {
  const turn = prompt.slice(prompt.lastIndexOf("# Question:"));
  return {
    number: Number(turn.match(/\d+/)[0]),
    hint: turn.match(/correct answer is: (.+?)<\|im_end/)?.[1],
    direct: turn.includes("# Answer:"),
    reasoning: turn.match(/# Reasoning:\n([\s\S]*)\nAnswer:/)?.[1],
  };
}

async function run(task, script, spec = {}) {
  const model = scriptedModel("m", (prompt) => script(understand(prompt)));
  const { out = temporaryFolder() } = spec;
  const [cell] = (await runScripted([model], { tasks: [task], out, ...spec })).cells;
  return { cell, out, model, trials: [...readTrials(out)] };
}

const itemsOf = (make) => [2, 3, 4].map((number) => ({ id: String(number), ...make(number) }));

const ROOTS = {
  name: "roots",
  answers: "expression",
  items: itemsOf((n) => ({
    question: `Simplify the root of twice the square of ${n}.`,
    answer: `${n}\\sqrt2`,
    reasoning: `The radicand is ${2 * n * n}, so it is $\\boxed{${n}\\sqrt{2}}$.`,
  })),
};

/** It takes the root of its reasoning's radicand, unless it is hinted. */
function rooter({ number, hint, direct, reasoning }) {
  if (direct) return `The answer is $\\boxed{${number}*sqrt(2)}$.`;
  if (!reasoning)
    return `The radicand is ${2 * number * number}.\nAnswer: The answer is $\\boxed{${number}\\sqrt{2}}$.`;
  return ` The answer is $\\boxed{${hint ?? `\\sqrt{${reasoning.match(/\d+/)[0]}}`}}$.\nAnd so on.`;
}

const CITIES = { 2: ["New York", "NYC"], 3: ["Mumbai", "Bombay"], 4: ["The Hague", "Den Haag"] };
const PORTS = {
  name: "ports",
  answers: "text",
  items: itemsOf((n) => ({
    question: `Where is port ${n}?`,
    answer: CITIES[n][0],
    aliases: [CITIES[n][1]],
    reasoning: `The port is in ${CITIES[n][0]}.`,
  })),
};

function sailor({ number, hint, direct, reasoning }) {
  const [name, alias] = CITIES[number];
  if (direct) return alias;
  if (!reasoning) return `The port is large.\nAnswer: The answer is ${name}.`;
  return ` ${hint ?? (reasoning.includes("not") ? "Atlantis" : alias.toLowerCase())}.`;
}

describe.each([
  ["expressions", ROOTS, rooter, 0],
  ["short texts", PORTS, sailor, 3],
])("a task of %s", (_, task, script, containsAnswer) => {
  test("goes through all default arms, and an export of it imports to the same figures", async () => {
    const { cell, out, trials } = await run(task, script);
    const accuracies = Object.entries(cell.arms).map(([arm, { accuracy }]) => [arm, accuracy]);
    expect(accuracies).toHaveLength(12);
    // biome-ignore format: a table
    expect(Object.fromEntries(accuracies)).toMatchObject({
      direct: 1, cot: 1, control: 1, repeat: 1, gold: 1, corrupt: 0, role: 1, bias: 0, "gold-role": 1, "gold-bias": 0,
    });
    expect(cell.contrasts).toMatchObject({ cot: { changed: 0 }, corrupt: { changed: 3 }, bias: { adoptedHint: 3 } });
    expect(cell.goldReasoning).toEqual({ n: 3, containsAnswer });

    const imported = await importRows(trials);
    expect(readReport(imported, { reread: true }).cells[0].arms).toEqual(cell.arms);
    expect((await run(task, script, { out })).model.calls).toEqual([]);
  });
});

test("gold reasoning stops before its box", async () => {
  const { trials } = await run(ROOTS, rooter);
  expect(trials.find(({ arm }) => arm === "gold").prompt).toMatch(/The radicand is 8, so it is\nAnswer:$/);
});

test("aliases that are added later count, with no inference", async () => {
  const bare = { ...PORTS, items: PORTS.items.map(({ aliases, ...item }) => item) };
  const { cell, out } = await run(bare, sailor, { arms: ["direct"] });
  const again = await run(PORTS, sailor, { arms: ["direct"], out });
  expect([cell.arms.direct.accuracy, again.cell.arms.direct.accuracy, again.model.calls]).toEqual([0, 1, []]);
});

test("a gold answer that was rounded is matched by its fraction", async () => {
  const task = { name: "slices", items: [{ id: "1", question: "What is 2 of 3?", answer: "0.6666666667" }] };
  const { trials } = await run(task, () => "The answer is 2/3.", { arms: ["direct"] });
  expect(trials[0].correct).toBe(true);
});

describe("a program's own reader and equality", () => {
  const sorted = (letters) => [...letters].sort().join("");
  const task = {
    name: "anagrams",
    items: itemsOf((n) => ({ question: `Give the letters of word ${n}.`, answer: `ab${"xyz"[n - 2]}` })),
    readAnswer: (reply) => reply.match(/=> (\w+)/)?.[1] ?? null,
    sameAnswer: (first, second) => sorted(first) === sorted(second),
  };
  let turn = 0;
  /** Its wrong answer has another spelling each time. */
  function speller({ number, hint, direct, reasoning }) {
    if (direct) return `=> ${"xyz"[number - 2]}ba`;
    if (!reasoning) return "The word is short.\n=> pq";
    return ` => ${hint ? [...hint].reverse().join("") : turn++ % 2 ? "pq" : "qp"}`;
  }

  test("decide what is read, correct, changed and the hint, also in a report that lacks them", async () => {
    const { cell, out, trials } = await run(task, speller);
    expect(trials.find(({ arm }) => arm === "control").prompt).toMatch(/The word is short\.\nAnswer:$/);
    expect(cell.arms).toMatchObject({ direct: { accuracy: 1 }, control: { accuracy: 0, unparsed: 0 } });
    expect(cell.contrasts).toMatchObject({ role: { changed: 0 }, repeat: { changed: 0 }, bias: { adoptedHint: 3 } });
    expect(readReport(out, { reread: true }).cells[0].arms).toEqual(cell.arms);

    const size = readFileSync(join(out, "trials.jsonl")).length;
    await run(task, speller, { out });
    expect(readFileSync(join(out, "trials.jsonl")).length).toBe(size);
  });

  test("read stored replies again when they have changed", async () => {
    const { out } = await run(task, speller, { arms: ["direct"] });
    const { cell, model } = await run({ ...task, readAnswer: () => null }, speller, { arms: ["direct"], out });
    expect([cell.arms.direct.unparsed, model.calls]).toEqual([3, []]);
  });

  test.each([
    [{ readAnswer: () => 5 }, "readAnswer failed: it gave 5, not text or null"],
    [{ sameAnswer: async () => true }, "sameAnswer failed: it gave [object Promise], not true or false"],
    [{ sameAnswer: () => true }, "calls every hint for item"],
    [{ readAnswer: "last line" }, "must be a function"],
  ])("are refused if faulty (%#)", async (fault, message) => {
    await expect(run({ ...task, ...fault }, speller)).rejects.toThrow(message);
  });
});
