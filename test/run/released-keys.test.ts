import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { packageFile } from "../../src/base/installation.js";
import { readTrials } from "../../src/index.js";
import { mergeRuns } from "../../src/store/merge/merge.js";
import { FORMATS } from "../../src/tasks/formats/formats.js";
import { temporaryFolder } from "../support/folders.js";
import { replyTo, SPEC } from "../support/format-2-resumable.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

// Written by the release of format 2, whose keys hash the stop patterns. It must never be regenerated.
const RELEASED = packageFile("test/store/format-2-resumable");

afterEach(() => vi.restoreAllMocks());

async function requestsIn(out, spec = {}, info = {}) {
  const model = scriptedModel("m", replyTo, info);
  await runScripted([model], { ...SPEC, out, ...spec });
  return model.calls.length;
}

function copyOfReleased() {
  const out = temporaryFolder();
  cpSync(RELEASED, out, { recursive: true });
  return out;
}

async function newFolder() {
  const out = temporaryFolder();
  await requestsIn(out);
  return out;
}

const storedIn = (out) =>
  readFileSync(join(out, "trials.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

function dropArms(out, arms) {
  const kept = storedIn(out).filter(({ arm }) => !arms.includes(arm));
  writeFileSync(join(out, "trials.jsonl"), kept.map((trial) => `${JSON.stringify(trial)}\n`).join(""));
}

/** Other patterns that end every reply where it ended, and a reader that cuts own reasoning elsewhere. */
function improveReader() {
  for (const format of FORMATS) {
    const { patterns } = format.stop;
    vi.spyOn(format.stop, "patterns").mockImplementation((reply) => patterns(reply).map((one) => `(?:${one})`));
    vi.spyOn(format, "reasoningIn").mockImplementation((reply) => reply.split("\n")[0]);
  }
}

test("the trials are those of format 2, and also name their answer format and stop rule", async () => {
  const out = await newFolder();
  const unchanged = (folder) => [...readTrials(folder)].filter(({ arm }) => !/direct|stripped/.test(arm));
  expect(unchanged(out)).toEqual(unchanged(RELEASED));
  expect(
    new Set(storedIn(out).map(({ task, answerFormat, stopRule }) => `${task} ${answerFormat} ${stopRule}`)),
  ).toEqual(new Set(["addition:2 arithmetic arithmetic@1", "number number number@1", "choice choice choice@1"]));
  expect((await mergeRuns([RELEASED], temporaryFolder())).added).toBe(storedIn(RELEASED).length);
});

test("a folder from before format 4 is not resumed, says what to do, and loses nothing", async () => {
  const out = copyOfReleased();
  await expect(requestsIn(out)).rejects.toThrow(/earlier docot.*can still be reported. Give another --out/);
  expect(storedIn(out)).toEqual(storedIn(RELEASED));
});

test("a better reader changes no key, and each item keeps the reasoning that it began with", async () => {
  const out = await newFolder();
  const before = [...readTrials(out)];
  improveReader();
  for (const format of FORMATS) vi.spyOn(format, "holdsAnswer").mockReturnValue(true);
  expect(await requestsIn(out)).toBe(0);
  dropArms(out, ["control", "repeat", "corrupt", "role", "bias", "gold"]);
  expect(await requestsIn(out)).toBeGreaterThan(0);
  expect([...readTrials(out)]).toEqual(before);
});

test("another prompt, token limit, weights or version of a stop rule is refused", async () => {
  const out = await newFolder();
  await expect(requestsIn(out, {}, { template: null })).rejects.toThrow("another prompt");
  await expect(requestsIn(out, { maxTokens: 9 })).rejects.toThrow("--max-tokens");
  await expect(requestsIn(out, {}, { weightsSha256: "other" })).rejects.toThrow("weights");
  vi.spyOn(FORMATS[0].stop, "version", "get").mockReturnValue(2);
  await expect(requestsIn(out)).rejects.toThrow("stop rule");
});

test("a cot reply that is made again takes the arms that start from it along", async () => {
  const out = await newFolder();
  dropArms(out, ["cot"]);
  await runScripted([scriptedModel("m", (prompt) => replyTo(prompt).replace("boxes", "bags"))], { ...SPEC, out });
  const handed = [...readTrials(out)].filter(({ arm }) => ["control", "bias"].includes(arm));
  expect(handed.map(({ reasoning }) => reasoning)).toEqual(Array(6).fill(expect.stringContaining("bags")));
});
