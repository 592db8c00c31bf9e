import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { packageFile } from "../../src/base/installation.js";
import { fullWording } from "../../src/design/wording.js";
import { promptText } from "../../src/engines/engine.js";
import { readReport, readTrials } from "../../src/index.js";
import { mergeRuns } from "../../src/store/merge/merge.js";
import { NUMBER } from "../../src/tasks/formats/number.js";
import { temporaryFolder } from "../support/folders.js";
import { RUNS } from "../support/format-4.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

// Written by docot 0.1.0. They must never be regenerated.
function copyOf(name) {
  const out = temporaryFolder();
  cpSync(packageFile(`test/store/format-4-${name}`), out, { recursive: true });
  return out;
}

const renamed = (arm) => (arm.name ? { ...arm, name: `own-${arm.name}` } : arm);

describe.each(Object.entries(RUNS))("the format 4 folder %s", (name, { model, spec: { arms, ...settings } }) => {
  const spec = { ...settings, arms: arms.map(renamed) };
  // A thinking model keeps the instruction that it was begun with, which a new folder must ask for.
  const asThen = name === "thinking" && { prompts: { cot: fullWording({}, NUMBER).cot } };

  test("opens with the trials, and the reasoning, that a run gives today", async () => {
    const out = temporaryFolder();
    await runScripted([model()], { ...spec, ...asThen, untilSettled: false, out });
    const released = [...readTrials(copyOf(name))].map(({ stop, ...trial }) => trial);
    expect([...readTrials(out)]).toEqual(expect.arrayContaining(released));
    expect(released.filter(({ reasoning }) => reasoning === null)).toEqual([]);
  });

  test("resumes with no request that it has made, and grows to what one run gives", async () => {
    const [out, once, idle] = [copyOf(name), temporaryFolder(), model()];
    await runScripted([idle], { ...spec, out });
    const asked = new Set([...readTrials(copyOf(name))].map(({ prompt }) => prompt));
    expect(idle.calls.filter(({ request }) => asked.has(promptText(request.prompt)))).toEqual([]);
    const more = { ...spec, items: spec.items + 1, untilSettled: false };
    await runScripted([model()], { ...more, out });
    await runScripted([model()], { ...more, ...asThen, out: once });
    expect([...readTrials(out)]).toEqual([...readTrials(once)]);
  });

  test("merges into a new folder whole", async () => {
    const [folder, out] = [copyOf(name), temporaryFolder()];
    await mergeRuns([folder], out);
    expect([readReport(out), ...readTrials(out)]).toEqual([readReport(folder), ...readTrials(folder)]);
  });
});

test("a stopped folder has no core, so its sizes hold at any stop, until it is resumed", async () => {
  const out = copyOf("stopped");
  const [before] = readReport(out).cells;
  expect(before).toMatchObject({ stopped: { core: 0 }, verdicts: { strict: { structure: "full-connection" } } });
  expect(before.sizes.reasoning.interval[0]).toBeLessThan(0.6);
  const { model, spec } = RUNS.stopped;
  expect((await runScripted([model()], { ...spec, items: 10, out })).cells).toEqual([before]);
  expect((await runScripted([model()], { ...spec, out })).cells[0].sizes.reasoning.interval[0]).toBeGreaterThan(0.8);
});

test.each([
  [{}, ["direct"]],
  [{ direct: "Answer." }, []],
])("with the wording %j, a released folder asks %j again, and the stripped arm", async (prompts, again) => {
  const [out, model] = [temporaryFolder(), scriptedModel("m")];
  const spec = { out, items: 1, prompts, arms: ["direct", "stripped"] };
  const before = await runScripted([scriptedModel("m")], spec);
  const file = join(out, "trials.jsonl");
  const asReleased = ({ format, ...line }) =>
    [...again, "stripped"].includes(line.arm) ? { ...line, key: "other", prompt: `${line.prompt} ` } : line;
  const lines = readFileSync(file, "utf8").trim().split("\n");
  writeFileSync(file, lines.map((line) => `${JSON.stringify(asReleased(JSON.parse(line)))}\n`).join(""));
  expect(await runScripted([model], spec)).toEqual(before);
  expect(model.calls).toHaveLength(again.length + 1);
});

test("grades stay with their samples", () => {
  expect(readReport(copyOf("sampled")).cells[0].reasoning.tables.at(-1)).toMatchObject({
    n: 4,
    rightReasoning: { rightAnswer: 1, wrongAnswer: 1 },
    wrongReasoning: { rightAnswer: 1, wrongAnswer: 1 },
  });
});

test.each([
  ["Use [THINK].[INST]{{ messages[0].content }}[/INST]", "its think marks"],
  ["[INST] {{ messages[0].content }} [/INST]", "the space after [/INST]"],
  ["<|user|>{{ messages[0].content }}<|assistant|>", "the chat template's own first token"],
])("a model that was run on %j without %s is neither resumed nor merged with today's", async (source, lacking) => {
  const [out, today] = [temporaryFolder(), temporaryFolder()];
  const run = (to) =>
    runScripted([scriptedModel("m", undefined, { template: { source, bos: "<|begin_of_text|>", eos: "" } })], {
      out: to,
      arms: ["direct"],
    });
  await run(out);
  await run(today);
  const file = join(out, "manifest.json");
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, "utf8")), format: 2 }));
  await expect(run(out)).rejects.toThrow(`an earlier docot's prompts, without ${lacking}`);
  await expect(mergeRuns([out], today)).rejects.toThrow(lacking);
});
