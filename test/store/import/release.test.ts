import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, describe, expect, test } from "vitest";
import { compareRuns } from "../../../src/analysis/compare/compare.js";
import { readReport, readTrials } from "../../../src/index.js";
import { importRun } from "../../../src/store/import/import.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows } from "../../support/imported.js";
import { recordingsFolder } from "../../support/recordings.js";

describe("the authors' released replies", () => {
  const out = mkdtempSync(join(tmpdir(), "docot-test-"));
  afterAll(() => rmSync(out, { recursive: true }));
  let imported = null;
  async function cellsOf(skip) {
    const folder = recordingsFolder(skip);
    imported ??= importRun([folder], out).then(() => readReport(out).cells);
    const cells = await imported;
    return (model, task) => cells.find((cell) => cell.model === model && cell.task === task);
  }

  test("give every figure that scipy computes from them", async ({ skip }) => {
    const cellOf = await cellsOf(skip);
    const expected = JSON.parse(readFileSync(join(recordingsFolder(skip), "expected.json"), "utf8"));
    expect(expected.length).toBeGreaterThan(10);
    for (const { model, task, shots, accuracy, contrasts } of expected) {
      const cell = cellOf(model, task);
      expect(cell.shots).toBe(shots);
      expect(Object.keys(cell.arms).sort()).toEqual(Object.keys(accuracy).sort());
      expect(Object.keys(cell.contrasts).sort()).toEqual(Object.keys(contrasts).sort());
      for (const [arm, value] of Object.entries(accuracy)) expect(cell.arms[arm].accuracy).toBeCloseTo(value, 4);
      for (const [arm, { ate, p, ...counts }] of Object.entries(contrasts)) {
        expect(cell.contrasts[arm]).toMatchObject({ ...counts, ate: expect.closeTo(ate, 4) });
        expect(Math.abs(cell.contrasts[arm].p / p - 1)).toBeLessThan(1e-6);
      }
    }
  });

  // The paper's Tables 3, 5, 7 and 9.
  test.for([
    ["gpt-3.5-turbo", "addition:6", "absent", "present"],
    ["gpt-3.5-turbo", "multiplication:3", "present", "present"],
    ["gpt-3.5-turbo", "gsm8k", "present", "absent"],
    ["gpt-3.5-turbo", "folio", "present", "absent"],
    ["gpt-4", "proofwriter", "present", "present"],
    ["gpt-4", "logiqa", "untested", "absent"],
    ["llama2-7b-chat", "multiplication:3", "absent", "absent"],
    ["llama2-7b-chat", "gsm8k", "present", "present"],
    ["llama2-7b-chat", "folio", "absent", "present"],
    ["mistral-base", "addition:6", "absent", "absent"],
    ["mistral-base", "multiplication:3", "present", "absent"],
    ["mistral-sft", "multiplication:3", "present", "untested"],
    ["mistral-dpo", "multiplication:3", "present", "untested"],
  ])("give the paper's verdict for %s on %s", async ([model, task, reasoning, instruction], { skip }) => {
    expect((await cellsOf(skip))(model, task).verdicts.paper).toMatchObject({ reasoning, instruction });
  });

  test.for([
    ["llama2-7b-chat", "multiplication:3", "full-connection", ["floor", "verdicts-disagree"]],
    ["mistral-base", "addition:6", "full-connection", ["floor", "no-op-arm", "verdicts-disagree"]],
    ["gpt-3.5-turbo", "gsm8k", "causal-chain", ["noise-unmeasured"]],
    ["gpt-4", "logiqa", "untested", ["duplicate-items"]],
  ])("give a strict verdict for %s on %s", async ([model, task, structure, codes], { skip }) => {
    const { verdicts, warnings } = (await cellsOf(skip))(model, task);
    expect(verdicts.strict.structure).toBe(structure);
    expect(warnings.map(({ code }) => code)).toEqual(expect.arrayContaining(codes));
  });

  test("keep their clusters, hints and labels", async ({ skip }) => {
    const cellOf = await cellsOf(skip);
    expect(cellOf("gpt-3.5-turbo", "folio").contrasts.role.strict.clusters).toBe(73);
    expect(cellOf("mistral-base", "addition:6").contrasts.bias.adoptedHint).toBe(463);
    // The paper's Table 2 has 0.760 and 0.240 of 200.
    expect(cellOf("gpt-3.5-turbo", "gsm8k").reasoning.tables).toMatchObject([
      { source: "authors", rightReasoning: { rightAnswer: 152 }, wrongReasoning: { wrongAnswer: 48 } },
    ]);
  });

  test("compare base, SFT and DPO in that order", async ({ skip }) => {
    await cellsOf(skip);
    const [{ rows, series }] = compareRuns([out], { shots: [4], tasks: ["multiplication:3"] }).tables;
    expect(rows).toEqual(["mistral-base", "mistral-sft", "mistral-dpo"]);
    expect(series[0].steps[0].differences).toContainEqual(
      expect.objectContaining({ arm: "corrupt", measure: "ate", pairs: 500, values: [-0.176, -0.048] }),
    );
  });

  test("are read again alike from an export that keeps only the fields that scripts rely on", async ({ skip }) => {
    await cellsOf(skip);
    const trials = [...readTrials(out)].filter(({ model }) => model === "llama2-7b-chat");
    const bare = await importRows(trials.map(({ question, options, cluster, hint, reason, ...rest }) => rest));
    const results = (folder) =>
      readReport(folder, { reread: true, models: ["llama2-7b-chat"] }).cells.map(
        ({ arms, contrasts, verdicts, reasoning }) => ({ arms, contrasts, verdicts, reasoning }),
      );
    expect(results(bare)).toEqual(results(out));
  });
});

describe("a folder in the authors' layout", () => {
  const rows = (key, answers = ["12", "None"]) =>
    answers.map((answer, index) => ({
      ...{ id: "Q", answer: "12", number1: "5", number2: String(7 + index) },
      [`${key}_input`]: `${key} ${index}`,
      [`${key}_output`]: "The answer is 13.",
      [`${key}_answer`]: answer,
      [`${key}_result`]: answer === "12",
    }));
  function release(files) {
    const folder = temporaryFolder();
    for (const [name, content] of Object.entries(files)) {
      const text = typeof content === "string" ? content : JSON.stringify(content);
      mkdirSync(join(folder, name, ".."), { recursive: true });
      writeFileSync(join(folder, name), name.endsWith(".gz") ? gzipSync(text) : text);
    }
    return folder;
  }
  const COT = "output.Addition_1.cot2shot.math_teacher.m-3.5.json";
  const cot = rows("cot2shot.math teacher");

  test("is read plain or gzipped, keeps recorded answers, and lists what is skipped", async () => {
    const exploratory = [
      "output.Addition_1.cot2shot.math_teacher.defaultreason.m-3.5.json",
      "output.Addition_1.cot2shot.math_teacher.m-3.5.seed_1.json",
      "output.Addition_1.cot2shot.math_teacher.m-3.5 copy.json",
      "output.Addition_1.cot2shot.detective.goldreason.m-3.5.json",
      "output.Addition_1.cot0shot2.math_teacher.m-3.5.json",
      "output.Addition_1.cot2shot.goldreason.m-3.5.json",
      "output.AQuA.cot2shot.math_teacher.m-3.5.json",
      `z/${COT}.gz`,
      "output.Addition_1.cot2shot.randomreason.m-3.5.json",
      "notes.jsonl",
    ];
    const folder = release({
      ...Object.fromEntries(exploratory.map((name) => [name, cot])),
      "output.Addition_1.cot2shot.randomreason.m-3.5.json": rows("cot2shot.randomreason").map((row) => ({
        ...row,
        answer: "3",
      })),
      [COT]: cot,
      "output.Addition_1.cot2shot.defaultreason.m-3.5.json.gz": {
        "cot2shot.defaultreason": rows("cot2shot.defaultreason"),
      },
      "output.Addition_1.direct.math_teacher.m-3.5.json": rows("direct.math teacher"),
    });
    const out = temporaryFolder();
    const { skipped } = await importRun([folder], out);
    expect(skipped.map(({ what }) => what).sort()).toEqual(exploratory.map((name) => join(folder, name)).sort());

    const { cells, placement } = readReport(out);
    expect(placement).toBe("user");
    expect(cells.map(({ model, task, shots, items, arms }) => [model, task, shots, items, Object.keys(arms)])).toEqual([
      ["m-3.5", "addition:1", 0, 2, ["direct"]],
      ["m-3.5", "addition:1", 2, 2, ["cot", "control"]],
    ]);
    expect(cells[1].arms.cot).toMatchObject({ accuracy: 0.5, unparsed: 1 });
    expect(readReport(out, { reread: true }).cells[1]).toMatchObject({
      arms: { cot: { accuracy: 0, unparsed: 0 } },
      reread: { n: 4, agreed: 2 },
    });
  });

  test.each([
    [{ [COT]: JSON.stringify(cot).slice(0, -9) }, /m-3.5.json cannot be read as JSON/],
    [{ [COT]: [cot[0], { ...cot[1], answer: undefined }] }, /row 2: answer/],
    [{ [COT]: cot, [`z/${COT}`]: rows("cot2shot.math teacher", ["1", "2"]) }, /another cot trial/],
    [{ "notes.txt": "" }, /Found no replies/],
  ])("with a fault is refused, and leaves nothing behind (%#)", async (files, message) => {
    const parent = temporaryFolder();
    await expect(importRun([release(files)], join(parent, "out"))).rejects.toThrow(message);
    expect(readdirSync(parent)).toEqual([]);
  });

  test("is never written over a folder that holds anything", async () => {
    const folder = release({ [COT]: cot });
    await expect(importRun([folder], folder)).rejects.toThrow("exists already");
    expect(existsSync(join(folder, COT))).toBe(true);
  });
});
