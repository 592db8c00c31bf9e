import { expect, test } from "vitest";
import { packageFile } from "../../src/base/installation.js";
import { readReport, readTrials, run } from "../../src/index.js";
import { docot } from "../support/command.js";
import { temporaryFolder } from "../support/folders.js";

const SLOW = { timeout: 900_000 };

test("a chat model gives the same replies in the tuned and plain modes, and repeat changes none", SLOW, async () => {
  const spec = {
    models: ["smollm2-135m-instruct"],
    tasks: ["multiplication:3"],
    shots: [2],
    items: 2,
    maxTokens: 200,
    arms: ["repeat", "corrupt", "bias", "gold", "stripped-corrupt"],
    gpu: "off",
  };
  const tuned = await run({ ...spec, out: temporaryFolder() });
  const plain = await run({ ...spec, plain: true, out: temporaryFolder() });

  const trials = [...readTrials(tuned.folder)];
  expect(trials.map(({ outcome }) => outcome)).toEqual(Array(16).fill("answered"));
  expect(trials).toEqual([...readTrials(plain.folder)]);
  expect(trials[0].reply).toMatch(/^1\. Ones: multiply \d+ by/);
  expect(tuned.report.cells[0].contrasts).toMatchObject({
    repeat: { pairs: 2, changed: 0 },
    corrupt: { pairs: 2, changed: 2 },
  });
});

test("one command runs a family and compares it, and its base model is stopped at its answer", SLOW, async () => {
  const out = temporaryFolder();
  const design = [
    "--task",
    "addition:2",
    "--shots",
    "2",
    "--items",
    "2",
    "--max-tokens",
    "200",
    "--arms",
    "direct,gold",
  ];
  const { status, stdout } = await docot(["run", "--model", "smollm2-135m", ...design, "--out", out]);
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /From smollm2-135m-base to smollm2-135m-instruct, no difference[\s\S]*Confound \(chat-template\)/,
  );
  expect(stdout).not.toMatch(/Confound \((prompts|quantisation)|Not recorded/);

  const trials = [...readTrials(out)].filter(({ model }) => model === "smollm2-135m-base");
  expect(trials).toHaveLength(8);
  for (const { arm, prompt, reply } of trials) {
    expect(prompt).toMatch(/^You are a math teacher/);
    expect(reply).toMatch(arm === "direct" ? /^ \d+\.$/ : /^[^#]* is \d+\.$/);
  }
});

test("the planted adapters, run on one base, each answer as they were trained to", SLOW, async () => {
  const out = temporaryFolder();
  const models = ["sft", "dpo/checkpoint-40", "common-cause", "isolated"];
  const { status } = await docot([
    ...["run", packageFile("models/planted/experiment.yaml"), "--items", "4", "--arms", "corrupt,bias", "--out", out],
    ...models.flatMap((folder) => ["--model", packageFile(`models/planted/${folder}`)]),
  ]);
  expect(status).toBe(0);
  const changed = readReport(out).cells.map(({ contrasts }) => [contrasts.corrupt.changed, contrasts.bias.changed]);
  expect(changed).toEqual([
    [4, 0],
    [4, 4],
    [0, 4],
    [0, 0],
  ]);
});
