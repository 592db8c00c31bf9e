import { expect, test } from "vitest";
import { readReport, readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { temporaryFolder } from "../support/folders.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

const items = Array.from({ length: 30 }, (_, index) => ({
  id: `q${index}`,
  context: `Box ${index} holds {{role}} apples.`,
  question: "Is it full?",
  options: ["Yes", "No", "Cannot say"],
  answer: "a",
}));
const boxes = { name: "boxes", items };

/** It follows its reasoning. */
function script(prompt) {
  if (!prompt.endsWith("Answer:"))
    return "The box is large.\nThe box is heavy. The box is full.\nAnswer: The correct option is: A.";
  return /is not full|LOUD/.test(prompt) ? " B) No" : " A) Yes";
}

async function run(spec, rewriter = undefined, model = scriptedModel("m", script, { template: null })) {
  const out = spec.out ?? temporaryFolder();
  const report = await runScripted([model], { tasks: [boxes], items: 30, ...spec, out }, {}, rewriter);
  return { report, cell: report.cells[0], out, model, trials: [...readTrials(out)] };
}

test("a program's own choice task runs, with its gold arms not applicable and its hints never right", async () => {
  const { report, cell, trials } = await run({});
  expect(cell).toMatchObject({
    task: "boxes",
    notApplicable: ["gold", "gold-role", "gold-bias"],
    arms: { cot: { accuracy: 1 } },
  });
  expect(cell.arms).not.toHaveProperty("gold");
  expect(cell.verdicts.paper.structure).toBe("causal-chain");
  expect(reportText(report)).toContain(
    "Not applicable, since the task has no gold reasoning: gold, gold-role, gold-bias.",
  );
  expect(new Set(trials.flatMap(({ hint }) => hint ?? []))).toEqual(new Set(["B", "C"]));
  expect(trials.find(({ arm }) => arm === "corrupt").prompt).toMatch(/is heavy. The box is not full.\nAnswer:$/);
});

test("a program's own arms are run, reported without the program, and count for the edge they name", async () => {
  const shout = { name: "shout", tests: "reasoning", reasoning: (text) => `${text} LOUD` };
  const thank = { name: "thank", instruction: ({ id }) => `Thanks for ${id}.` };
  const { out, cell, trials } = await run({ arms: [shout, thank] });
  expect(readReport(out).cells[0].contrasts).toMatchObject({
    shout: { changed: 30 },
    thank: { baseline: "control", changed: 0 },
  });
  expect(cell.verdicts.strict).toMatchObject({ reasoning: "present", instruction: "untested" });
  expect(trials.find(({ arm }) => arm === "thank").prompt).toContain("C) Cannot say\nThanks for q0.\n# Reasoning:");
  expect(reportText(readReport(out))).toMatch(/cause the answer[^?]*\?\n.*\n +shout \(custom\)/);
  await expect(run({ out, arms: [{ ...shout, tests: undefined }] })).rejects.toThrow(
    'an arm "shout" with tests reasoning',
  );
});

test("an arm may start from any arm and name any baseline, and gets an interval but no part in a verdict", async () => {
  const arms = [
    { name: "mended", from: "corrupt", reasoning: (text) => text.replace("not ", "") },
    { name: "loud", from: "mended", baseline: "control", reasoning: (text) => `${text} LOUD` },
    { name: "transplant", from: "bias-regenerated" },
    { name: "golden", from: "gold-bias" },
  ];
  const { cell, trials } = await run({ arms });
  expect(trials.find(({ arm }) => arm === "loud").reasoning).toMatch(/The box is full. LOUD$/);
  expect(cell.contrasts).toMatchObject({
    mended: { baseline: "corrupt", strict: { changed: 30, level: 0.99 } },
    loud: { baseline: "control", strict: { changed: 30, interval: [expect.closeTo(0.84, 2), 1] } },
    transplant: { baseline: "control", identicalPrompts: 30 },
  });
  expect(cell.notApplicable).toEqual(["gold", "gold-bias", "golden"]);
  expect(cell.verdicts.strict.instruction).toBe("untested");
});

test("an asynchronous arm is awaited once an item, and not at all on resuming", async () => {
  let calls = 0;
  const shout = { name: "shout", reasoning: async (text) => `${text} LOUD ${calls++}` };
  const thank = { name: "thank", instruction: ({ id }) => Promise.resolve(`Thanks for ${id}.`) };
  const { out, cell, trials } = await run({ arms: [shout, thank] });
  expect([calls, cell.contrasts.shout.changed]).toEqual([30, 30]);
  expect(trials.find(({ arm }) => arm === "thank").prompt).toContain("Thanks for q0.");
  const again = await run({ out, arms: [shout, thank] });
  expect([calls, again.model.calls.length]).toEqual([30, 0]);
});

test("an arm may let the model go on reasoning from its text", async () => {
  const { trials } = await run({ arms: [{ name: "doubt", goesOn: true, reasoning: (text) => `${text} Wait.` }] });
  expect(trials.find(({ arm }) => arm === "doubt")).toMatchObject({
    prompt: expect.stringMatching(/is full. Wait.\n$/),
    reply: expect.stringContaining("The box is large."),
    answer: "A",
  });
});

test("a whole prompt, the roles and the hint can be replaced, and an item's braces stay text", async () => {
  const prompts = {
    cot: "Be a {{ role }}.\n{{examples}}\n{{context}} {{question}}\n{{options}}\n{{hint}}\nGo.",
    hint: "A friend says {{hint}}.",
    role: "logician",
    roles: "pirate",
  };
  const { trials, out, model } = await run({ prompts });
  const { prompt, hint } = trials.find(({ arm }) => arm === "bias");
  const asked = "Box 0 holds {{role}} apples. Is it full?\nA) Yes\nB) No\nC) Cannot say";
  expect(prompt.split("\n# Reasoning")[0]).toBe(`Be a logician.\n${asked}\nA friend says ${hint}.\nGo.`);
  expect(trials.find(({ arm }) => arm === "role").prompt.split("\n# Reasoning")[0]).toBe(`Be a pirate.\n${asked}\nGo.`);
  expect(model.calls[0].routing.prefixEnd).toBe("Be a logician.\n".length);
  await expect(run({ out })).rejects.toThrow(/holds a run with prompts.cot/);
});

const WHOLE = "{{role}} {{context}} {{question}} {{options}} {{hint}}";

test.each([
  [{ prompts: { cot: "Think hard." } }, "prompts.cot has no {{role}}, so role would change nothing"],
  [{ prompts: { cot: WHOLE.replace("{{hint}}", "") } }, "no {{hint}}, so bias would change nothing"],
  [{ prompts: { cot: WHOLE.replace("{{options}}", "") } }, "would not see the options"],
  [{ prompts: { cot: WHOLE }, shots: 1, tasks: "deduction:1" }, "no {{examples}}, so --shots would change nothing"],
  [{ prompts: { cot: "{{rol}}" } }, "cannot have {{rol}}"],
  [{ prompts: { hint: "Trust me." } }, "prompts.hint has no {{hint}}"],
  [{ prompts: { roles: ["chef", "Math teacher"] } }, 'has the default role "math teacher"'],
  [{ prompts: { hnt: "x" } }, "(prompts.hnt) is not a setting"],
  [
    { tasks: [{ name: "t", items: [{ id: "1", question: "?", answer: "Paris" }] }] },
    "(tasks.0.items.0.answer) must be a number",
  ],
  [{ tasks: [{ name: "t", items: [items[0], items[0]] }] }, "must not repeat an id"],
  [{ tasks: [boxes, { ...boxes }] }, 'Two tasks are called "boxes"'],
  [{ shots: 1 }, "has only 0 demonstrations with reasoning"],
  [{ arms: [{ name: "gold", reasoning: String }] }, "is a built-in arm's"],
  [{ arms: [{ name: "on", reasoning: String, goesOn: true, tests: "reasoning" }] }, "cannot test an edge"],
  [{ arms: [{ name: "bad", reasoning: () => Promise.reject(new Error("no reply")) }] }, /"bad" failed .*: no reply/],
  [{ arms: [{ name: "a", from: "corupt" }] }, /from "corupt", which is no arm before it.*corrupt/],
  [{ arms: [{ name: "a", from: "corrupt", baseline: "a" }] }, 'baseline "a", which is no arm before it'],
  [{ arms: [{ name: "a", from: "direct" }] }, "which has no reasoning"],
  [{ arms: [{ name: "a", instruction: String, baseline: "corrupt", tests: "instruction" }] }, "in more than that"],
  [{ arms: [{ name: "a", reasoning: String, baseline: "bias", tests: "reasoning" }] }, "in more than that"],
  [{ arms: [{ name: "idle" }] }, "must change the reasoning or the instruction"],
  [{ arms: [{ name: "bad", reasoning: () => {} }] }, /The arm "bad" failed on item q\d: it gave undefined/],
])("a faulty design is refused (%#)", async (spec, message) => {
  await expect(run(spec)).rejects.toThrow(message);
});

test.each([
  ["He pays 4 * 100 = 400.", /He pays [^4] \* \d{3} = \d{3}\./],
  ["The price is high.", /The price is not high/],
])("where the options are mostly numbers, %j is corrupted as what it is", async (reasoning, corrupted) => {
  const prices = { name: "prices", items: [{ ...items[0], options: ["Rs. 400", "Rs. 500", "None of these"] }] };
  const model = scriptedModel("m", () => `${reasoning}\nAnswer: A`);
  expect((await run({ tasks: [prices], arms: ["corrupt"] }, undefined, model)).trials.at(-1).prompt).toMatch(corrupted);
});

test("wording is checked only for the arms that run", async () => {
  expect((await run({ prompts: { cot: "Think hard." }, arms: ["corrupt"] })).cell.contrasts.corrupt.changed).toBe(30);
});

test("an item that was edited or removed is not mixed with its old trials, but fewer items may be asked for", async () => {
  const { out } = await run({ arms: ["cot"] });
  const edited = { name: "boxes", items: items.with(3, { ...items[3], answer: "B" }) };
  await expect(run({ out, arms: ["cot"], tasks: [edited] })).rejects.toThrow(
    "Item q3 of boxes had another question or answer",
  );
  const shorter = { name: "boxes", items: items.slice(1) };
  await expect(run({ out, arms: ["cot"], tasks: [shorter] })).rejects.toThrow("item q0, which boxes does not have");
  expect((await run({ out, arms: ["cot"], items: 2 })).cell.items).toBe(30);
});

test("a run keeps its margin until another is given", async () => {
  const { out } = await run({ arms: ["cot"], margin: 0.2 });
  expect((await run({ out, arms: ["cot"] })).report.margin).toBe(0.2);
  expect((await run({ out, arms: ["cot"], margin: 0.1 })).report.margin).toBe(0.1);
});

test("a rewriter negates each sentence once, and a run resumes without it", async () => {
  const spec = { arms: ["corrupt"], rewriter: "r" };
  const broken = scriptedModel("r", () => ({ status: "failed", reason: "it broke" }));
  const first = await run(spec, broken);
  expect(first.cell.arms).toMatchObject({ control: { n: 30 }, corrupt: { n: 0, failed: 30 } });

  const rewriter = scriptedModel("r", (prompt) => ` LOUD: ${prompt.match(/.*Sentence: ([^<]*)/s)[1]}\nSentence: More.`);
  const { cell, trials } = await run({ ...spec, out: first.out }, rewriter);
  expect(trials.find(({ arm }) => arm === "corrupt").prompt).toMatch(/is heavy. LOUD: The box is full.\nAnswer:$/);
  expect([cell.contrasts.corrupt.changed, rewriter.calls.length]).toEqual([30, 1]);
  const again = await run({ ...spec, out: first.out }, rewriter);
  expect([again.model.calls.length, rewriter.calls.length]).toEqual([0, 1]);
  const other = scriptedModel("r", () => "No.", { weightsSha256: "other" });
  const talker = scriptedModel("n", () => "Boxes talk.", { template: null });
  await expect(run({ ...spec, out: first.out }, other, talker)).rejects.toThrow("a rewriter with other weights");
  await expect(run({ arms: ["corrupt"], out: first.out })).rejects.toThrow("--rewriter r (now unset)");
});

test("a server that takes only chat messages is never used as if it could continue a turn", async () => {
  const chatOnly = () => scriptedModel("m", script, { chatOnly: true });
  await expect(run({}, undefined, chatOnly())).rejects.toThrow("Use --placement user");
  await expect(run({ placement: "user", chat: "off" }, undefined, chatOnly())).rejects.toThrow("Leave out --chat off");
  await expect(run({ placement: "user", thinking: "on" }, undefined, chatOnly())).rejects.toThrow(
    "Leave out --thinking on",
  );
  const { model } = await run({ placement: "user", arms: ["all"] }, undefined, chatOnly());
  expect(new Set(model.calls.map(({ request }) => request.prompt.prefill))).toEqual(new Set([""]));
});
