import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { packageFile } from "../../../src/base/installation.js";
import { familyStages } from "../../../src/engines/models/catalogue.js";
import { parseModelReference } from "../../../src/engines/models/reference.js";
import { parseSpec } from "../../../src/run/spec/spec.js";
import { readSpecFile } from "../../../src/run/spec/spec-file.js";
import { workloadsOf } from "../../../src/run/workloads.js";
import { docot } from "../../support/command.js";
import { datasetsFolder, useDatasets } from "../../support/datasets.js";
import { temporaryFolder, useEmptyCache } from "../../support/folders.js";

const workloads = (spec) => workloadsOf(parseSpec({ models: "m", ...spec }));
const json = async (args, options = {}) => JSON.parse((await docot([...args, "--format", "json"], options)).stdout);

test.for([
  ["gsm8k", 500, 12],
  ["proofwriter", 600, 12],
  ["folio", 204, 9],
  ["logiqa", 600, 9],
  ["deduction:3", 600, 12],
])("%s has %i items and %i arms, whatever the shots", async ([task, size, arms], { skip }) => {
  await useDatasets(skip);
  const [none, eight] = await workloads({ tasks: task, shots: [0, 8] });
  expect([none.items.length, none.arms.length, eight.demonstrations.length]).toEqual([size, arms, 8]);
  expect(eight.items).toEqual(none.items);
  const content = ({ context, question }) => `${context} ${question}`;
  expect(new Set([...none.items, ...eight.demonstrations].map(content)).size).toBeGreaterThanOrEqual(size + 8 - 2);
  expect(none.items.map(content)).not.toEqual(expect.arrayContaining([content(eight.demonstrations[0])]));
  expect(none.items.every(({ reasoning }) => reasoning && !reasoning.includes("<<"))).toBe(arms === 12);

  expect((await workloads({ tasks: task, items: 50 }))[0].items).toEqual(none.items.slice(0, 50));
  expect((await workloads({ tasks: task, items: 50, seed: 1 }))[0].items).not.toEqual(none.items.slice(0, 50));
});

test("every shipped experiment file names real models, and loads", async ({ skip }) => {
  await useDatasets(skip);
  const files = readdirSync(packageFile("experiments"));
  expect(files).toHaveLength(4);
  for (const file of files) {
    const spec = parseSpec(readSpecFile(packageFile(`experiments/${file}`)).values);
    for (const model of spec.models) expect(familyStages(model)[0] ?? parseModelReference(model).name).toContain(model);
    expect(await workloadsOf(spec)).toHaveLength(spec.tasks.length * spec.shots.length);
  }
});

test("docot tasks says what is present, and pull shows the licence", async ({ skip }) => {
  const from = datasetsFolder(skip);
  useEmptyCache();
  const present = async () =>
    (await json(["tasks"])).tasks.filter((task) => task.present && task.licence).map(({ name }) => name);
  expect(await present()).toEqual([]);
  expect((await docot(["pull", "folio", "--from", from])).stdout).toContain("CC BY-SA 4.0");
  expect(await present()).toEqual(["folio"]);
  expect((await docot(["tasks"])).stdout).toMatch(
    /folio +204 +direct, cot, control, repeat, corrupt, role, bias, stripped, stripped-corrupt +present/,
  );
});

test("an offline run lists all that it lacks, with the command that gets it", async () => {
  useEmptyCache();
  const args = [
    "run",
    "--offline",
    "--model",
    "mistral-7b:f16",
    "--task",
    "gsm8k",
    "--task",
    "addition:2",
    "--task",
    "folio",
  ];
  const { status, stderr } = await docot(args, { cwd: temporaryFolder() });
  expect([status, stderr]).toEqual([
    1,
    expect.stringContaining('"docot pull gsm8k folio mistral-7b-base:f16 mistral-7b-sft:f16 mistral-7b-dpo:f16"'),
  ]);
});

test("a user's file is shown as read, with flags or with an experiment file beside it", async () => {
  const cwd = temporaryFolder();
  mkdirSync(join(cwd, "study"));
  writeFileSync(join(cwd, "study/quiz.csv"), 'Frage;Lösung;Steps\nWie viel?;"1.200,50";3 + 4\nUnd nun?;7;\n');
  const flags = ["--column", "question=Frage", "--column", "answer=Lösung", "--decimal", "comma"];
  const shown = await json(["tasks", "show", "study/quiz.csv", ...flags], { cwd });
  expect(shown.items).toEqual([
    { id: "1", question: "Wie viel?", answer: "1200.5", reasoning: "3 + 4" },
    { id: "2", question: "Und nun?", answer: "7" },
  ]);
  expect(shown.prompts.gold).toMatch(/Wie viel\?\n# Reasoning:\n3 \+ 4\nAnswer:$/);

  const yaml =
    "tasks:\n  - file: quiz.csv\n    columns: {question: Frage, answer: Lösung}\nshots: 1\nprompts: {role: cook}\n";
  writeFileSync(join(cwd, "study/e.yaml"), yaml);
  const withShot = await json(["tasks", "show", "study/quiz.csv", "--experiment", "study/e.yaml"], { cwd });
  expect([withShot.items.map(({ id }) => id), withShot.notApplicable]).toEqual([
    ["2"],
    ["gold", "gold-role", "gold-bias"],
  ]);
  expect(withShot.prompts.cot).toMatch(
    /^You are a cook[\s\S]*3 \+ 4\nAnswer: The answer is 1200.5.\n####\n# Question:\nUnd nun/,
  );
});
