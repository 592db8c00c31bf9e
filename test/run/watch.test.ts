import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { basename, join, relative } from "node:path";
import { beforeEach, expect, test, vi } from "vitest";
import { identityOf } from "../../src/engines/llama/adapted.js";
import { GrowingPage } from "../../src/report/page/growing-page.js";
import { writePage } from "../../src/report/page/page.js";
import { repeatOf } from "../../src/report/page/repeat.js";
import { lineUp } from "../../src/run/lineup.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { readSpecFile } from "../../src/run/spec/spec-file.js";
import { watchExperiment } from "../../src/run/watch.js";
import { readManifest } from "../../src/store/manifest-file.js";
import { writeAdapter } from "../support/adapter.js";
import { writeCheckpoint } from "../support/checkpoint.js";
import { writeFiles } from "../support/checkpoint-files.js";
import { temporaryFolder, useCacheOfKernels } from "../support/folders.js";
import { scriptedModel } from "../support/scripted.js";
import { tinyModel } from "../support/tiny-model.js";

// Checkpoints are really converted, and then a script answers for them.
const llama = vi.hoisted(() => ({ loads: 0, paths: [], onTurn: () => {} }));
async function scriptedLlama(loaded) {
  llama.loads++;
  const engine = await (await scriptedModel("").prepare())();
  function engineFor(weights) {
    llama.paths.push(weights.adapter?.path ?? weights.path);
    llama.onTurn();
    const adapter = weights.adapter && { sha256: weights.adapter.sha256, baseSha256: weights.sha256 };
    const switchTo = (next) => (adapter && next.sha256 === weights.sha256 ? engineFor(next) : undefined);
    return { ...engine, info: { ...engine.info, weightsSha256: identityOf(weights), adapter }, switchTo };
  }
  return engineFor(loaded);
}
vi.mock("../../src/engines/llama/engine.js", () => ({ openLlamaEngine: (weights) => scriptedLlama(weights) }));

const base = tinyModel({ layers: 1 });
const TENSORS = { "model.layers.0.self_attn.q_proj.weight": { shape: [128, 128] } };
let [root, series, out, home] = ["", "", "", ""];

beforeEach(() => {
  [home, root] = [useCacheOfKernels(), temporaryFolder()];
  [series, out] = [join(root, "dpo"), join(root, "run")];
  Object.assign(llama, { loads: 0, paths: [], onTurn: () => {} });
});

const at = (step) => join(series, `checkpoint-${step}`);
const save = (step, { seed = step, folder = at(step), ...more } = {}) =>
  writeAdapter(folder, TENSORS, { seed, config: { base_model_name_or_path: base.path }, ...more });
const remove = (step) => rmSync(at(step), { recursive: true });
const stepsIn = (file) =>
  readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).step);

/** `training` goes on beside the watcher, and can wait for one of its notices. The watch ends when it returns. */
async function watch(training = async (_said) => {}, { onResults = async (_folder) => {}, signal, ...settings } = {}) {
  const notices = [];
  const said = (text) => vi.waitFor(() => expect(notices.join("\n")).toContain(text), { timeout: 60_000, interval: 5 });
  const spec = { models: series, tasks: "multiplication:2", items: 2, arms: ["corrupt"], out, ...settings };
  const onEvent = ({ message }) => message && notices.push(message);
  let ended = false;
  const trained = training(said).finally(() => {
    ended = !signal;
  });
  const hooks = { onResults, trainingHasEnded: () => ended, lookMs: 20 };
  const [watched] = await Promise.all([watchExperiment(parseSpec(spec), { onEvent, signal }, hooks), trained]);
  const order = notices.flatMap((notice) => notice.match(/^dpo\/(?:checkpoint-)?(\w+): \.$/)?.[1] ?? []);
  return { ...watched, notices, order: order.join(" ") };
}

test("a watcher waits for the folder and for each file, takes the newest first, and loads the base once", async () => {
  const files = { "chat_template.jinja": "{{ messages[0].content }}" };
  const { order, notices, ...watched } = await watch(async (said) => {
    await said("Watching");
    mkdirSync(at(10), { recursive: true });
    await said("dpo/checkpoint-10 is not whole yet: it has no weights.");
    save(10, { files });
    truncateSync(join(at(10), "adapter_model.safetensors"), 500);
    await said("is not whole yet: its adapter_model.safetensors is cut short.");
    save(10, { files });
    await said("dpo/checkpoint-10: .");
    save(20);
    await said("dpo/checkpoint-20 is not whole yet: it lacks chat_template.jinja.");
    writeFiles(at(20), files);
    for (const step of [30, 40]) save(step, { files });
  });
  expect([order, llama.loads, watched]).toEqual(["10 40 30 20", 1, { caughtUp: true, refused: 0 }]);
  expect(readManifest(out).models.map(({ step }) => step)).toEqual([10, 20, 30, 40]);
  expect(stepsIn(join(out, "metrics.jsonl"))).toEqual([10, 20, 30, 40]);
});

test("a checkpoint that is deleted in its turn is finished, and one that is deleted before is named", async () => {
  for (const step of [1, 2, 3]) save(step, { files: { "generation_config.json": {} } });
  llama.onTurn = () => {
    remove(3);
    rmSync(join(at(1), "adapter_model.safetensors"));
    // A deletion that has only begun.
    rmSync(join(at(2), "generation_config.json"));
  };
  const { order, notices, refused } = await watch();
  expect([order, refused, stepsIn(join(out, "metrics.jsonl"))]).toEqual(["3", 1, [3]]);
  expect(notices.slice(-2)).toEqual([
    "Deleted before they could be tested: dpo/checkpoint-1.",
    "Not tested: dpo/checkpoint-2.",
  ]);
});

test("verl's checkpoint is tested once its shards have a whole model beside them", async () => {
  const actor = join(series, "global_step_5", "actor");
  mkdirSync(join(actor, "huggingface"), { recursive: true });
  writeFiles(actor, { "model_world_size_1_rank_0.pt": "shard" });
  const watched = await watch(async (said) => {
    await said("verl.model_merger");
    writeCheckpoint(join(actor, "huggingface"), { layers: 1 });
  });
  expect([watched.order, watched.refused, stepsIn(join(out, "metrics.jsonl"))]).toEqual(["global_step_5", 0, [5]]);
});

test("--every holds though only one checkpoint is kept, and the last and the final model come at the end", async () => {
  const { order } = await watch(
    async (said) => {
      for (const step of [10, 20, 30, 40, 45]) {
        save(step, { files: { "trainer_state.json": { save_steps: 10 } } });
        if (step % 20 === 0) await said(`checkpoint-${step}: .`);
        if (step < 45) remove(step);
      }
      save(99, { folder: series });
    },
    { every: 2 },
  );
  expect(order).toBe("20 40 final 45");
});

test("a checkpoint that has diverged is named, and the watch goes on", async () => {
  save(1);
  const values = new Float32Array(512).fill(Number.NaN);
  save(2, { more: { "base_model.model.model.layers.0.self_attn.q_proj.lora_A.weight": { shape: [4, 128], values } } });
  const { order, refused, notices } = await watch();
  expect([order, refused]).toEqual(["1", 1]);
  expect(notices).toContainEqual(expect.stringMatching(/^dpo\/checkpoint-2 cannot be tested\. .*diverge/));
});

test("the page's file tests a watched training again, though its final model now stands for the folder", async () => {
  await watch(
    async (said) => {
      await said("Watching");
      for (const folder of [at(1), series]) mkdirSync(folder, { recursive: true });
      writeCheckpoint(at(1), { layers: 1 });
      await said("checkpoint-1: .");
      writeCheckpoint(series, { layers: 2 });
    },
    { models: relative(".", series) },
  );
  const file = join(root, "repeat.yaml");
  writeFileSync(file, repeatOf(readManifest(out)).files[0].text);
  const { models, every } = parseSpec(readSpecFile(file).values);
  const names = (await lineUp(models, every, {})).map(({ name }) => name);
  expect([names, readManifest(out).models.map(({ name }) => name)]).toEqual(
    Array(2).fill(["dpo/checkpoint-1", "dpo/final"]),
  );
});

test("a whole model's copy is deleted after its turn, and is not made again when the watch resumes", async () => {
  mkdirSync(at(1), { recursive: true });
  writeCheckpoint(at(1), { layers: 1 });
  await watch();
  expect(basename(llama.paths[0])).toMatch(/-Q8_0\.gguf$/);
  expect(readdirSync(join(home, "converted"))).toEqual([]);
  rmSync(join(home, "converted"), { recursive: true });
  expect(await watch()).toMatchObject({ order: "", caughtUp: true });
  expect(existsSync(join(home, "converted"))).toBe(false);
});

test("a signal keeps what is finished, and another training in the same folder is refused before any work", async () => {
  save(1);
  const stop = new AbortController();
  llama.onTurn = () => save(2);
  const onResults = async ({ manifest }) => void (manifest.models.length > 0 && stop.abort());
  const { caughtUp, notices } = await watch(undefined, { signal: stop.signal, onResults });
  expect([caughtUp, notices.at(-1)]).toEqual([false, "Not tested: dpo/checkpoint-2."]);
  save(1, { seed: 7 });
  await expect(watch()).rejects.toThrow("holds trials of dpo/checkpoint-1 with weights");
  expect(stepsIn(join(out, "metrics.jsonl"))).toEqual([1]);
});

test("the page is there from the start, and after each model shows all that a page made afresh does", async () => {
  for (const step of [1, 2, 3, 4]) save(step);
  const file = join(out, "report.html");
  const [sections, present] = [[], []];
  let page: GrowingPage;
  async function onResults(folder) {
    if (page) present.push(existsSync(file));
    page ??= new GrowingPage(folder);
    await page.write();
    sections.push(readFileSync(file, "utf8").match(/<section id="cell-/g)?.length ?? 0);
  }
  await watch(undefined, { models: [series, `SFT=${base.path}`], onResults, untilSettled: true });
  page.close();
  expect([sections, new Set(present)]).toEqual([[0, 1, 2, 3, 4, 5], new Set([true])]);
  const grown = readFileSync(file, "utf8");
  expect(grown).toContain('data-figure="sizes"');
  await writePage(out);
  const evidence = (html) => html.slice(html.indexOf('<section id="cell-0"'));
  expect(evidence(grown) === evidence(readFileSync(file, "utf8"))).toBe(true);
  expect(readManifest(out).models.at(-1).name).toBe("SFT");
  expect(readdirSync(out).filter((name) => name.endsWith(".part"))).toEqual([]);
});

test("a watch of no training, or of one that saved nothing, is refused", async () => {
  await expect(watch(undefined, { models: [base.path, "olmo-2-1b"] })).rejects.toThrow("--watch needs the folder");
  await expect(watch()).rejects.toThrow(`Training has ended, and no checkpoint in ${series} could be tested.`);
});
