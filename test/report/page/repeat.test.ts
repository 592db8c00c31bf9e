import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { parseHTML } from "linkedom";
import { expect, onTestFinished, test, vi } from "vitest";
import { parse } from "yaml";
import { readReport } from "../../../src/index.js";
import { withAnalysedRun } from "../../../src/report/page/analysed-run.js";
import { repeatOf } from "../../../src/report/page/repeat.js";
import { runSection } from "../../../src/report/page/run-section.js";
import { runExperiment } from "../../../src/run/run.js";
import { parseSpec } from "../../../src/run/spec/spec.js";
import { readSpecFile } from "../../../src/run/spec/spec-file.js";
import { readManifest, writeManifest } from "../../../src/store/manifest-file.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted, scriptedModel } from "../../support/scripted.js";

function enterNewFolder() {
  const before = process.cwd();
  const folder = realpathSync(temporaryFolder());
  onTestFinished(() => process.chdir(before));
  process.chdir(folder);
  return folder;
}

const sectionOf = async (folder, options = {}) =>
  parseHTML(await withAnalysedRun(folder, options, (run) => runSection(run).text)).document;

/** Saves what the page's buttons hold, and gives what docot makes of each of its commands. */
function specsIn(section) {
  for (const { dataset } of section.querySelectorAll("button[data-file$=yaml]"))
    writeFileSync(dataset.file, dataset.text);
  const commands = section.querySelector("[data-repeat=command]").textContent;
  return [...commands.matchAll(/^docot run (\S+) --out (\S+)$/gm)].map(([, file, out]) =>
    parseSpec({ ...readSpecFile(file).values, out }),
  );
}

const SMALL = { tasks: "multiplication:2", items: 2, arms: ["corrupt"] };
const CHAINS = "q,a,trace\nWhat is the product of 2 and 3?,6,1. Multiply 2 by 3 = 6.\n";

test.each([
  ["a server", [{ seed: 7, shots: [1], maxTokens: 200, margin: 0.1, title: "/a/title", threads: 9 }], 1],
  ["a run that stops when settled", [{ items: 12, untilSettled: true }], 1],
  ["sampled thinking", [{ thinking: "on", samples: 2 }], 1],
  ["given chains", [{ tasks: "data/chains.csv", columns: { question: "q", answer: "a", chain: "trace" } }], 1],
  ["a run that was resumed and grown", [{}, { workers: 2 }, { items: 3, arms: ["corrupt", "bias"] }], 1],
  ["commands that each added their own", [{ margin: 0.2 }, { tasks: "multiplication:3", arms: ["bias"] }], 2],
])("the page's own files and commands repeat %s", async (_, commands, files) => {
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("DOCOT_API_KEY", "sk-very-secret");
  const { url } = await startFakeServer({ key: "sk-very-secret" });
  const folder = enterNewFolder();
  mkdirSync("data");
  writeFileSync("data/chains.csv", CHAINS);
  for (const more of commands) await runExperiment(parseSpec({ models: url, ...SMALL, ...more, out: "run" }));

  const section = await sectionOf("run");
  expect(section.querySelector("h3").textContent).toBe("To repeat it");
  expect(String(section)).not.toMatch(new RegExp(`very-secret|${folder}|threads:|SHA-256`));
  const specs = specsIn(section);
  expect(specs).toHaveLength(files);
  for (const spec of specs) await runExperiment(spec);
  expect(readReport("runs/repeat")).toEqual(readReport("run"));
  expect(readManifest("runs/repeat").title).toBe(commands[0].title);
});

test("a training folder and a rewriter are repeated by their paths, and nothing of the first run is written to", async () => {
  enterNewFolder();
  for (const path of ["train/sft", "writer"]) mkdirSync(path, { recursive: true });
  const spec = { ...SMALL, models: "SFT=train/sft", every: 2, rewriter: "writer", tensorboard: "logs", out: "run" };
  await runScripted([scriptedModel("a"), scriptedModel("b")], spec, {}, scriptedModel("w"));
  const section = await sectionOf("run");
  expect(section.querySelector("p").textContent).toBe(
    "Save the file below in the folder that holds train and writer. Then run:",
  );
  expect(String(section).match(/Every model|Hardware|Source/g)).toEqual([
    "Every model",
    "Hardware",
    "Source",
    "Source",
  ]);
  const [again] = specsIn(section);
  expect(again).toEqual({
    ...parseSpec({ ...spec, models: `SFT=${resolve("train/sft")}`, rewriter: resolve("writer") }),
    tensorboard: undefined,
    out: "runs/repeat",
  });
});

test.each(["1", "2", "3", "4-stopped", "4-thinking"])("docot takes the file of a folder of format %s", async (name) => {
  const old = resolve(`test/store/format-${name}`);
  enterNewFolder();
  const { seed, maxTokens, tasks } = readManifest(old).spec;
  const section = await sectionOf(old);
  expect(section.querySelector("#run").textContent).toContain("recorded only its last command");
  const { text } = section.querySelector("button[data-file$=yaml]").dataset;
  writeFileSync("repeat.yaml", text);
  // The scripted rewriter of that folder had no name.
  expect(parseSpec({ rewriter: "w", ...readSpecFile("repeat.yaml").values })).toMatchObject({ seed, maxTokens, tasks });
});

test.each([
  ["/home/me/work", ["/home/me/work/out/sft:Q8_0", "onnx:/home/me/work/x"], ["./out/sft:Q8_0", "onnx:./x"]],
  ["/tmp", ["/home/me/planted/sft", "/home/me/planted/dpo/final"], ["./sft", "./dpo/final"]],
  ["/home/me", ["/home/me/sft", "/home/you/dpo/", "C:\\Users\\me\\m.gguf"], ["./sft", "…/dpo/", "…/m.gguf"]],
  ["/", ["/home/me/sft", "/scratch/me/dpo"], ["…/sft", "…/dpo"]],
  ["/srv/me", [{ url: "http://127.0.0.1/v1", model: "/srv/me/m" }], [{ url: "http://127.0.0.1/v1", model: "…/m" }]],
  ["/home/me", ["hf:owner/repo:Q8_0", "~/m.gguf"], ["hf:owner/repo:Q8_0", "~/m.gguf"]],
])("run in %s, %j is shown as %j", (directory, models, shown) => {
  const settings = { models, tasks: ["gsm8k"], arms: ["cot"], prompts: { cot: "/think/hard" } };
  const { files, cutPaths } = repeatOf({ commands: [{ settings, directory }], cells: [] });
  expect(parse(files[0].text)).toEqual({ ...settings, models: shown });
  expect(cutPaths).toEqual(JSON.stringify(shown).match(/…[^"]+/g) ?? []);
});

test("an import is repeated from the folder that holds its files, quoted for a shell", () => {
  expect(repeatOf({ imported: { from: ["/home/me/it's here/$a.jsonl", "/home/me/b"] } })).toMatchObject({
    commands: ["docot import './it'\\''s here/$a.jsonl' ./b --out runs/repeat"],
    cutPaths: [],
  });
});

test("the rate of trials divides, and is not given for a part of what the time went to", async () => {
  const out = temporaryFolder();
  await runScripted([scriptedModel("m")], { ...SMALL, shots: [0, 1], out });
  const manifest = readManifest(out);
  manifest.history[0].work.seconds = 7.339;
  writeManifest(out, manifest);
  const text = async (options) => (await sectionOf(out, options)).querySelector("dl").textContent;
  expect(await text({})).toContain("12 scored trials in 7.34 s: 1.63 a second");
  expect(await text({ shots: [0] })).not.toContain("scored trials");
});
