import { MissingOffline } from "../base/download.js";
import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { flagOf } from "../base/fields.js";
import { cachePath } from "../base/installation.js";
import { chatFrame } from "../engines/chat-frame.js";
import type { Engine } from "../engines/engine.js";
import type { StoredModel } from "../store/manifest.js";
import { taskLabel } from "../tasks/entries.js";
import { loadTasks } from "../tasks/registry.js";
import { frameFor, requireAbilities } from "./abilities.js";
import { type ModelUnderTest, modelsOf, type Opener, oneModel } from "./models.js";
import { Rewriter } from "./rewriting.js";
import { RunFolder } from "./run-folder.js";
import { type Described, hasWork, type OpenCondition, openConditions, type Run, runConditions } from "./run-model.js";
import { defaultSampling, samplingNotice } from "./sampling.js";
import { type FullSpec, needsSampling } from "./spec/spec.js";
import { ModelSlot } from "./with-engine.js";
import { chainTokens, workloadsOf } from "./workloads.js";

export type ReadyModel = ModelUnderTest & { open: Opener };

/** Every model is fetched first, so that a bad one is found now and not hours into the run. */
export async function allReady(models: ModelUnderTest[], { spec, workloads }: Run): Promise<ReadyModel[]> {
  const ready: ReadyModel[] = [];
  for (const model of models) {
    const open = await model.prepare((server) => requireAbilities(server, model.name, spec), chainTokens(workloads));
    ready.push({ ...model, open });
  }
  return ready;
}

const described = ({ info, exact }: Engine): Described => ({ ...info, exact });

/** An exact engine's skipped repeats are taken to stand, since its numerics are the same. */
const asRecorded = ({ weightsSha256, numerics, template }: StoredModel): Described => ({
  weightsSha256,
  numerics,
  template,
  exact: true,
  recorded: true,
});

const load = <T>({ folder }: Run, slot: ModelSlot, model: ReadyModel, use: (engine: Engine) => Promise<T>) =>
  slot.use(model.open, use, (weights) => folder.knownModel(model, weights)?.numerics);

/** A known model's conditions, if it has nothing left to run. */
export async function finishedConditions(run: Run, known: StoredModel): Promise<OpenCondition[] | undefined> {
  const conditions = await openConditions(run, known.name, asRecorded(known));
  return hasWork(conditions) ? undefined : conditions;
}

/**
 * Refuses whatever the folder's earlier work does not go with, before any work is done. Gives, for each model that has
 * nothing left to run, its conditions.
 */
async function checkResume(run: Run, slot: ModelSlot, models: ReadyModel[]): Promise<Map<ReadyModel, OpenCondition[]>> {
  const { folder } = run;
  const finished = new Map<ReadyModel, OpenCondition[]>();
  const unfinished: ReadyModel[] = [];
  for (const model of models) {
    const { weightsSha256 } = model.open;
    const known = weightsSha256 === undefined ? undefined : folder.checkModel(model, { weightsSha256 });
    const conditions = known && (await finishedConditions(run, known));
    if (conditions) finished.set(model, conditions);
    else unfinished.push(model);
  }
  // Numerics show only once a model is loaded. The first is checked at its turn, which comes before any work.
  for (const model of unfinished.slice(finished.size > 0 ? 0 : 1).toReversed()) {
    if (!folder.mayHold(model)) continue;
    await load(run, slot, model, async (engine) => {
      const known = folder.checkModel(model, engine.info);
      if (known) await openConditions(run, known.name, described(engine));
    });
  }
  return finished;
}

/** Refuses a setting that only sampling gives a meaning, if a model would be decoded greedily. The first stays loaded. */
async function requireSampled(run: Run, slot: ModelSlot, models: ReadyModel[]): Promise<void> {
  const needing = needsSampling(run.spec);
  if (!needing) return;
  for (const model of models.toReversed()) {
    const info = await load(run, slot, model, async (engine) => engine.info);
    const known = run.folder.knownModel(model, info.weightsSha256);
    if (known ? known.sampling : chatFrame(info, model.name, run.spec).thinking) continue;
    throw new DocotError(
      `${flagOf(needing)} needs a temperature above 0, since ${model.name} is otherwise decoded greedily.`,
      `Add one, such as --temperature 0.6${known ? ", and give another --out" : ""}.`,
    );
  }
}

/** Gives the rewriter's jobs that some trials wait for. */
async function runLoaded(run: Run, model: ReadyModel, engine: Engine): Promise<string[]> {
  const { spec, folder, onEvent } = run;
  const frame = frameFor(engine.info, model.name, spec, run);
  const sampling = defaultSampling(spec, frame, frame.thinking && (await model.recommended?.()));
  const name = folder.admitModel(model, engine.info, { thinking: frame.thinking !== undefined, sampling });
  const settings = Object.entries(engine.info.settings).map((setting) => setting.join(" "));
  onEvent?.({ type: "notice", message: `${name}: ${settings.join(", ")}.` });
  const begun = folder.knownModel(model, engine.info.weightsSha256)?.sampling;
  if (sampling) onEvent?.({ type: "notice", message: samplingNotice(name, begun) });
  return runConditions(run, await openConditions(run, name, described(engine)), engine);
}

export async function runModels(run: Run, slot: ModelSlot, models: ReadyModel[]): Promise<void> {
  await run.rewriter?.check(slot);
  await requireSampled(run, slot, models);
  const finished = await checkResume(run, slot, models);
  for (const model of models) {
    const conditions = finished.get(model);
    if (conditions) {
      run.folder.readmitModel(model, model.open.weightsSha256 ?? "");
      await runConditions(run, conditions);
      continue;
    }
    // The model and the rewriter take turns. A run that stops when settled needs several.
    for (;;) {
      const jobs = await load(run, slot, model, (engine) => runLoaded(run, model, engine));
      if (jobs.length === 0 || !run.rewriter) break;
      await run.rewriter.rewrite(slot, new Set(jobs), run);
    }
  }
}

export const optionsFor = ({ offline }: FullSpec, given: RunOptions) => ({
  ...given,
  offline: given.offline || offline,
});

/** Keeps the run folder open, and one model at a time loaded, while `work` runs. */
export async function withRun(
  spec: FullSpec,
  options: RunOptions,
  chosen: ModelUnderTest[],
  work: (run: Run, slot: ModelSlot) => Promise<void>,
  rewriter?: ModelUnderTest,
): Promise<void> {
  const { signal } = options;
  const writer =
    rewriter ?? (spec.rewriter ? await oneModel(spec.rewriter, { ...spec, thinking: "off" }, options) : undefined);
  const explain = async (error: unknown): Promise<never> => {
    throw error instanceof MissingOffline
      ? await everythingMissing(spec, [chosen, writer ?? []].flat(), options)
      : error;
  };
  const workloads = await workloadsOf(spec, options).catch(explain);
  const run: Run = { ...options, spec, workloads, folder: new RunFolder(spec, writer?.name) };
  const slot = new ModelSlot(signal);
  try {
    run.rewriter = writer && new Rewriter(writer.name, await writer.prepare(), run.folder);
    await work(run, slot);
  } catch (error) {
    await explain(signal?.aborted ? signal.reason : error);
  } finally {
    await slot.close();
    run.rewriter?.close();
    run.folder.close();
  }
}

/** Runs whatever the spec asks for and its folder lacks. */
export async function runExperiment(
  spec: FullSpec,
  given: RunOptions = {},
  models?: ModelUnderTest[],
  rewriter?: ModelUnderTest,
): Promise<void> {
  const options = optionsFor(spec, given);
  const chosen = models ?? (await modelsOf(spec.models, spec, options));
  async function runAll(run: Run, slot: ModelSlot): Promise<void> {
    if (chosen.length !== spec.models.length) run.folder.manifest.spec.modelCount = chosen.length;
    await runModels(run, slot, await allReady(chosen, run));
  }
  await withRun(spec, options, chosen, runAll, rewriter);
}

/** Names all that an offline run lacks, so that one trip to a machine with a network is enough. */
async function everythingMissing(
  spec: FullSpec,
  models: ModelUnderTest[],
  { offline }: RunOptions,
): Promise<DocotError> {
  const needs = [
    ...spec.tasks.map((task) => ({ name: taskLabel(task), get: () => loadTasks([task], spec, { offline }) })),
    ...models.map((model) => ({ name: model.given, get: model.prepare })),
  ];
  const missing: string[] = [];
  for (const { name, get } of needs)
    await get().catch((error) => error instanceof MissingOffline && missing.push(name));
  return new DocotError(
    `${cachePath()} lacks ${missing.join(", ")}, and --offline or HF_HUB_OFFLINE is set.`,
    `Run "docot pull ${missing.join(" ")}" with a network and copy that folder here; a data set can also be added with "docot pull <task> --from FILE_OR_FOLDER".`,
  );
}
