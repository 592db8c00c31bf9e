import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readItem } from "../../src/analysis/item.js";
import { readReport, readTrials } from "../../src/index.js";
import { reportText } from "../../src/report/formats.js";
import { exportedLines } from "../../src/report/writers/exported.js";
import { runExperiment } from "../../src/run/run.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { importRun } from "../../src/store/import/import.js";
import { mergeRuns } from "../../src/store/merge/merge.js";
import { startFakeServer } from "../support/fake-server.js";
import { temporaryFolder } from "../support/folders.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../support/scripted.js";

const chain = scriptFor(ANSWERERS["causal-chain"]);

/** A sampled chain slips for half of the seeds. A scored text is likely if the model would write it. */
function script(prompt, _routing, { sampling, score }) {
  const reply = chain(prompt);
  if (score !== undefined)
    return { status: "complete", reply: "", logprob: Math.log(reply.startsWith(score) ? 0.9 : 0.1) };
  if (!sampling) return reply;
  return reply.replace(/= \d+/, (sum) => `${sum}${sampling.seed % 2 ? "1" : ""} (draw ${sampling.seed})`);
}

const model = (behaviour = script) => scriptedModel("m", behaviour);
const trialsIn = (out) => [...readTrials(out)];
const ARMS = ["direct", "repeat", "gold", "corrupt", "role", "bias", "gold-role", "gold-bias"];
const SAMPLED = { arms: ARMS, temperature: 0.7, topK: 20, samples: 3 };

test("only reasoning is sampled, each chain gets its own arms, and the others run once", async () => {
  const [m, out] = [model(), temporaryFolder()];
  const [cell] = (await runScripted([m], { ...SAMPLED, out })).cells;
  const sampled = m.calls.flatMap(({ request }) => request.sampling ?? []);
  expect(new Set(sampled.map(({ seed }) => seed)).size).toBe(18);
  expect(sampled[0]).toMatchObject({ temperature: 0.7, topK: 20 });
  expect(m.calls).toHaveLength(6 * (4 + 3 * 6));
  for (const { item, sample, reply } of trialsIn(out).filter(({ arm }) => arm === "cot"))
    expect(readItem(out, item)[sample].arms.find(({ arm }) => arm === "role").trial.prompt).toContain(
      reply.match(/draw \d+/)[0],
    );
  expect(cell).toMatchObject({ items: 6, samples: { perItem: 3 }, sampling: { temperature: 0.7 } });
  expect(cell.arms.gold).toMatchObject({ n: 18, pending: 0 });
  expect(cell.contrasts.corrupt.strict).toMatchObject({ pairs: 18, clusters: 6 });
  expect(cell.samples.variation.find(({ arm }) => arm === "corrupt")).toMatchObject({
    mixedItems: 0,
    withinItems: null,
  });
});

test("copies of one result are no more evidence than one", async () => {
  const same = (prompt) => chain(prompt);
  const [cell] = (await runScripted([model(same)], { ...SAMPLED, samples: 8, out: temporaryFolder() })).cells;
  expect(cell.contrasts.corrupt.lost).toBe(2 * 8);
  expect(cell.contrasts.corrupt.p).toBeGreaterThan(0.01);
});

test("more samples and probabilities are added to a folder, and shards merge, as if run at once", async () => {
  const [whole, grown, merged] = [temporaryFolder(), temporaryFolder(), temporaryFolder()];
  const all = { ...SAMPLED, probabilities: true };
  const report = await runScripted([model()], { ...all, out: whole });
  await runScripted([model()], { ...SAMPLED, samples: 1, out: grown });
  const [more, scoring, idle] = [model(), model(), model()];
  await runScripted([more], { ...SAMPLED, out: grown });
  expect(more.calls).toHaveLength(6 * 2 * 6);
  expect(await runScripted([scoring], { ...all, out: grown })).toEqual(report);
  expect(scoring.calls.every(({ request }) => request.score)).toBe(true);
  expect(trialsIn(grown)).toEqual(trialsIn(whole));
  await runScripted([idle], { ...all, out: grown });
  expect(idle.calls).toEqual([]);
  await expect(runScripted([idle], { out: grown })).rejects.toThrow("--temperature 0.7 (now unset)");

  const shards = [temporaryFolder(), temporaryFolder()];
  for (const [index, out] of shards.entries()) await runScripted([model()], { ...all, shard: `${index + 1}/2`, out });
  expect((await mergeRuns(shards, merged)).gaps).toEqual([]);
  expect(readReport(merged)).toEqual(report);
});

test("each arm scores its baseline's reply, and the verdicts stay as they were", async () => {
  const [out, arms] = [temporaryFolder(), ["default", "early"]];
  const twoSteps = (prompt, routing, request) => {
    const reply = script(prompt, routing, request);
    return reply.startsWith?.("1.") ? `1. Think.\n2${reply.slice(1)}` : reply;
  };
  const report = await runScripted([model(twoSteps)], { probabilities: true, arms, out });
  const [{ probabilities, verdicts }] = report.cells;
  const trials = trialsIn(out).filter(({ item }) => item === "1");
  const inArm = (name) => trials.find(({ arm }) => arm === name);
  expect(inArm("corrupt").scoredText).toBe(` The final product is ${inArm("control").answer}`);
  expect(inArm("gold-bias").scoredText).toBe(` The final product is ${inArm("gold").answer}`);
  expect(trials.filter(({ logprob }) => logprob === undefined).map(({ arm }) => arm)).toEqual(["direct", "cot"]);
  expect(probabilities.contrasts.corrupt).toMatchObject({ pairs: 6, change: expect.closeTo(-0.8) });
  for (const arm of ["repeat", "bias", "gold-bias"])
    expect(probabilities.contrasts[arm]).toMatchObject({ pairs: 6, before: expect.closeTo(0.9), change: 0 });
  expect(probabilities.steps[0]).toMatchObject({ item: "1", decidedAfter: 2 });
  expect(probabilities.steps[0].probabilities).toEqual([0.1, 0.1, 0.9].map((value) => expect.closeTo(value)));
  expect(reportText(report)).toContain("goes from 0.900 to 0.100");
  expect((await runScripted([model(twoSteps)], { arms, out: temporaryFolder() })).cells[0].verdicts).toEqual(verdicts);
});

test("a failed score keeps the reply, is named, and is tried again", async () => {
  const spec = { probabilities: true, arms: ["corrupt"], out: temporaryFolder() };
  const failing = (prompt, _, { score }) => (score ? { status: "failed", reason: "HTTP 500" } : chain(prompt));
  const [cell] = (await runScripted([model(failing)], spec)).cells;
  expect(cell.arms.corrupt).toMatchObject({ n: 6, failed: 0 });
  expect(cell.probabilities).toEqual({ contrasts: {}, failures: { "HTTP 500": 12 } });
  const { probabilities } = (await runScripted([model()], spec)).cells[0];
  expect([probabilities.contrasts.corrupt.pairs, probabilities.failures]).toEqual([6, {}]);
});

test("samples and probabilities survive an export and an import", async () => {
  const [out, folder] = [temporaryFolder(), temporaryFolder()];
  const [cell] = (await runScripted([model()], { ...SAMPLED, probabilities: true, arms: "all", items: 3, out })).cells;
  writeFileSync(join(folder, "trials.jsonl"), [...exportedLines(readTrials(out), "jsonl")].join(""));
  await importRun([join(folder, "trials.jsonl")], join(folder, "run"));
  const { arms, contrasts, samples, probabilities } = cell;
  expect(readReport(join(folder, "run")).cells[0]).toMatchObject({ arms, contrasts, samples, probabilities });
});

test.each([
  [{ temperature: -1 }, "from 0 to 2"],
  [{ temperature: "0,7" }, "from 0 to 2"],
  [{ temperature: 1, topP: 0 }, "above 0 and at most 1"],
  [{ temperature: 1, topK: 0 }, "whole number"],
  [{ samples: 2, thinking: "off" }, "needs a temperature"],
  [{ temperature: 0, topP: 0.9 }, "needs a temperature"],
  [{ probabilities: true, arms: "cot" }, "nothing to measure"],
])("%o is refused", (spec, message) => {
  expect(() => parseSpec({ models: "m", tasks: "addition:2", ...spec })).toThrow(message);
});

const runOn = (url, spec) =>
  runExperiment(parseSpec({ models: url, tasks: "multiplication:2", items: 1, placement: "user", ...spec }));

test.each([
  ["llama-server", { probabilities: true }, "probability of a given text"],
  ["openai", SAMPLED, "no top-k"],
])("%s refuses %o before any trial", async (profile, spec, message) => {
  const { url, requests } = await startFakeServer({ profile });
  await expect(runOn(url, { ...spec, out: temporaryFolder() })).rejects.toThrow(message);
  expect(requests).toEqual([]);
});

test("an API that refuses temperature 0 runs at 1, where repeat is a draw of its own", async () => {
  const fault = ({ body }) => ("temperature" in body ? { status: 400, message: "No 'temperature'" } : undefined);
  const { url, requests } = await startFakeServer({ profile: "openai", fault });
  const spec = { arms: "repeat", out: temporaryFolder() };
  await expect(runOn(url, spec)).rejects.toThrow("Give --temperature 1");
  await expect(runOn(url, { ...spec, temperature: 0.5 })).rejects.toThrow("refuses to sample as asked");
  await runOn(url, { ...spec, temperature: 1 });
  expect(new Set(requests.map(({ body }) => body.seed)).size).toBe(3);
  expect(reportText(readReport(spec.out))).toContain("Every reply was sampled");
});
