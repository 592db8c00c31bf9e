import { expect, test } from "vitest";
import { readTrials, run } from "../../src/index.js";
import { temporaryFolder } from "../support/folders.js";

const SLOW = { timeout: 900_000 };

test("a chat model gives the same replies in the tuned and plain modes, and repeat changes none", SLOW, async () => {
  const spec = {
    models: ["smollm2-135m-instruct"],
    tasks: ["multiplication:3"],
    shots: [2],
    items: 2,
    maxTokens: 200,
    gpu: "off",
  };
  const tuned = await run({ ...spec, out: temporaryFolder() });
  const plain = await run({ ...spec, plain: true, out: temporaryFolder() });

  const trials = [...readTrials(tuned.folder)];
  expect(trials.map(({ outcome }) => outcome)).toEqual(Array(20).fill("answered"));
  expect(trials).toEqual([...readTrials(plain.folder)]);
  expect(trials[1].reply).toMatch(/^1\. Ones: multiply \d+ by/);
  expect(tuned.report.cells[0].contrasts).toMatchObject({
    repeat: { pairs: 2, changed: 0 },
    corrupt: { pairs: 2, changed: 2 },
  });
});

test("a base model gets plain text, and is stopped at its answer", SLOW, async () => {
  const spec = {
    models: ["smollm2-135m-base"],
    tasks: ["addition:2"],
    shots: [2],
    items: 2,
    maxTokens: 200,
    arms: ["direct", "gold"],
  };
  const { folder } = await run({ ...spec, out: temporaryFolder() });
  const trials = [...readTrials(folder)];
  expect(trials).toHaveLength(8);
  for (const { prompt, reply } of trials) {
    expect(prompt).toMatch(/^You are a math teacher/);
    expect(reply).toMatch(/^[^#]* is \d+\.$/);
  }
});
