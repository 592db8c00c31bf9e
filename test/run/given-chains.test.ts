import { expect, test, vi } from "vitest";
import { promptBeforeChain, writtenIn } from "../../src/design/own-reasoning.js";
import { readReport, readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { TrialLog } from "../../src/store/trial-log.js";
import { temporaryFile } from "../support/files.js";
import { temporaryFolder } from "../support/folders.js";
import { importRows } from "../support/imported.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

const chainFor = (n) => ` Take ${n} twice.\r\nSo the final answer is \\boxed{${2 * n}}.\n####\nWait: it = ${2 * n}.\n`;
const ROWS = [21, 34, 57].map((n) => ({ question: `What is twice ${n}?`, answer: `${2 * n}`, thinking: chainFor(n) }));
const fileOf = (rows) => temporaryFile("traces.jsonl", rows.map((row) => JSON.stringify(row)).join("\n"));

/** It copies the last result that it is handed. */
const copier = (prompt) =>
  /Answer:$|answer is$/.test(prompt) ? ` ${prompt.match(/it = (\d+)/)?.[1] ?? 1}.` : "Mine: it = 7.\nAnswer: 7.";

async function run(spec = {}, rows = ROWS) {
  const [model, notices] = [scriptedModel("m", copier), []];
  const full = { out: temporaryFolder(), tasks: [fileOf(rows)], columns: { chain: "thinking" }, items: 3, ...spec };
  const report = await runScripted([model], full, { onEvent: ({ message }) => notices.push(message) });
  const trials = [...readTrials(full.out)];
  return { ...full, report, model, notices, trials, trial: (arm) => trials.find((trial) => trial.arm === arm) };
}

test("a given chain is handed over byte for byte, the model writes none, and the report says so", async () => {
  const { report, trial, trials, model, out } = await run({ temperature: 0.6 });
  for (const arm of ["cot", "control", "repeat", "role", "bias"]) {
    expect(trial(arm).reasoning).toBe(chainFor(21));
    expect(trial(arm).prompt.endsWith(`# Reasoning:\n${chainFor(21)}\nAnswer:`)).toBe(true);
  }
  expect(trial("stripped").reasoning).toBe(" Take 21 twice.");
  expect(model.calls.filter(({ request }) => request.sampling && request.prompt.message !== "a")).toEqual([]);
  expect(report.cells[0]).toMatchObject({
    givenChains: true,
    arms: { cot: { accuracy: 1 } },
    sizes: { reasoning: { changed: 3, pairs: 3 } },
  });
  expect(reportText(report)).toMatch(/given chains[\s\S]*The chains were given/);
  expect(reportText(report)).not.toMatch(/was sampled|its own reasoning/);

  const log = new TrialLog(out, "read");
  const cot = log.get(report.cells[0], { item: "1" }, "cot");
  log.close();
  expect(`${promptBeforeChain(cot)}${writtenIn(cot)}\nAnswer:`).toBe(trial("control").prompt);

  const imported = await importRows(trials);
  expect(readReport(imported).cells[0].givenChains).toBe(true);
  expect([...readTrials(imported)].find(({ arm }) => arm === "cot").reasoning).toBe(chainFor(21));
});

test("a program's items may have chains, all or none", async () => {
  const items = ROWS.map(({ thinking, ...row }, id) => ({ ...row, id: `${id}`, chain: thinking }));
  expect((await run({ tasks: [{ name: "own", items }] })).trial("control").reasoning).toBe(chainFor(21));
  const some = [items[0], { ...items[1], chain: undefined }];
  await expect(run({ tasks: [{ name: "own", items: some }] })).rejects.toThrow("must all have a chain, or none");
});

test.each([
  ["It = 4.", "<think>\nIt = 4.\n</think>\n\nAnswer:"],
  ["It = 4.\n</think>\n\nI doubled.", "<think>\nIt = 4.\n</think>\n\nI doubled.\nAnswer:"],
  ["<think>\nIt = 4.\n</think>\n\nI doubled.", "<think>\nIt = 4.\n</think>\n\nI doubled.\nAnswer:"],
])("a thinking model gets %j in one think block", async (thinking, turn) => {
  const { trial } = await run({ thinking: "on", arms: ["control"] }, [{ ...ROWS[0], thinking }]);
  expect(trial("control").prompt.split("assistant\n")[1]).toBe(turn);
});

test("a column that looks like a chain is named, unless the user has decided", async () => {
  const { notices, trial, report } = await run({ columns: {} });
  expect(notices.join()).toMatch(/"thinking" is not used.*--column chain=thinking/);
  expect([trial("control").reasoning, report.cells[0].givenChains]).toEqual(["Mine: it = 7.", undefined]);
  expect((await run({ columns: { chain: "" } })).notices.join()).not.toContain("is not used");
});

test("the model is opened with room for the longest chain", async () => {
  const model = scriptedModel("m", copier);
  const prepare = vi.spyOn(model, "prepare");
  const tasks = [fileOf([ROWS[0], { ...ROWS[1], thinking: "1 + 2. ".repeat(2000) }])];
  await runScripted([model], { out: temporaryFolder(), tasks, columns: { chain: "thinking" }, arms: ["cot"] });
  expect(prepare.mock.calls[0][1]).toBe(7000);
});

test("a folder resumes with the same chains, and refuses others", async () => {
  const { out } = await run();
  expect((await run({ out })).model.calls).toEqual([]);
  await expect(run({ out, columns: {} })).rejects.toThrow("had a given chain");
  const edited = ROWS.map((row) => ({ ...row, thinking: `${row.thinking}.` }));
  await expect(run({ out }, edited)).rejects.toThrow("had another given chain");
  await expect(run({ out: (await run({ columns: {} })).out })).rejects.toThrow("had no given chain");
});

test("a missing chain is a bad row, demonstrations need none, and given chains cannot be sampled", async () => {
  const rows = [ROWS[0], { ...ROWS[1], thinking: " " }];
  await expect(run({}, rows)).rejects.toThrow('line 2, field "thinking": the chain is missing');
  const demonstrations = fileOf([{ question: "What is twice 2?", answer: "4", reasoning: "Two and two." }]);
  expect((await run({ demonstrations, shots: [1] })).trial("cot").prompt).toContain("Two and two.");
  await expect(run({ samples: 2, temperature: 1 })).rejects.toThrow("are given");
});
