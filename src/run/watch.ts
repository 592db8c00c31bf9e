import { existsSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { digest } from "../base/digest.js";
import { MissingOffline } from "../base/download.js";
import { DocotError } from "../base/errors.js";
import type { RunOptions } from "../base/events.js";
import { cachePath } from "../base/installation.js";
import { savedIn } from "../engines/models/saving.js";
import { isFinal, outputFolderOf, repeatsCheckpoint } from "../engines/models/trainer.js";
import type { StoredModel } from "../store/manifest.js";
import { CheckpointQueue, isTraining, type Sighting } from "./checkpoint-queue.js";
import { isLabelled, type LabelledModel, type LinedUp, labelled, lineUp, unlabelled } from "./lineup.js";
import { type ModelUnderTest, modelsFor } from "./models.js";
import { allReady, finishedConditions, optionsFor, type ReadyModel, runModels, withRun } from "./run.js";
import type { RunFolder } from "./run-folder.js";
import { type Run, runConditions } from "./run-model.js";
import type { FullSpec } from "./spec/spec.js";
import type { ModelSlot } from "./with-engine.js";

export interface Watch {
  /** Called at the start, and after each model. */
  onResults(folder: RunFolder): Promise<void>;
  /** Without it, only the signal ends the watch. */
  trainingHasEnded?(): boolean;
  /** The time between two looks at the folders. Polling also sees what another machine writes. */
  lookMs?: number;
}

export interface Watched {
  /** Nothing that was there at the end is left to test. */
  caughtUp: boolean;
  /** How many checkpoints could not be tested, though they were not deleted. */
  refused: number;
}

const LOOK_MS = 2000;
const namesOf = (checkpoints: Sighting[]) => checkpoints.map(({ member }) => member.name).join(", ");
const hasChanged = ({ folder }: Sighting, stamp: string) => savedIn(folder).stamp !== stamp;

/** Takes from a checkpoint all that its turn needs, so that the trainer may delete it. Gives the fault that prevents that, if any. */
async function copied(run: Run, model: ModelUnderTest): Promise<ReadyModel | DocotError> {
  try {
    const [ready] = (await allReady([model], run)) as [ReadyModel];
    const recommended = await model.recommended?.();
    return { ...ready, recommended: async () => recommended };
  } catch (error) {
    if (error instanceof DocotError && !(error instanceof MissingOffline)) return error;
    throw error;
  }
}

/** Gives nothing if its files changed as they were read. */
async function test(
  run: Run,
  slot: ModelSlot,
  one: Sighting,
  stamp: string,
  scratch: string,
): Promise<Sighting["turn"]> {
  const { folder, spec, onEvent } = run;
  const [found] = (await modelsFor([one.member], { ...spec, scratch }, run)) as [ModelUnderTest];
  const model = { ...found, place: { ...found.place, stamp } };
  const record = () => folder.manifest.models.find(({ source }) => source === model.source);
  const known = record();
  const finished = known?.stamp === stamp && (await finishedConditions(run, known));
  if (known && finished) {
    folder.readmitModel(model, known.weightsSha256);
    await runConditions(run, finished);
    return { stamp };
  }

  const ready = await copied(run, model);
  if (hasChanged(one, stamp)) return undefined;
  if (ready instanceof DocotError) {
    onEvent?.({ type: "notice", message: `${model.name} cannot be tested. ${ready.message}` });
    return { stamp, refused: true };
  }
  await runModels(run, slot, [ready]);
  // The next adapter needs the same base. A whole model's memory is better left to the trainer.
  if (!record()?.adapter) await slot.close();
  return { stamp };
}

/** Its converted copy goes in a folder of its own, which is emptied afterwards. */
async function takeTurn(run: Run, slot: ModelSlot, one: Sighting, beside: Sighting[]): Promise<void> {
  const { stamp } = one.saved;
  const scratch = cachePath("converted", `watch-${digest(resolve(run.spec.out))}`);
  one.underWay = true;
  try {
    const isCopy = await repeatsCheckpoint(one, beside, run);
    one.turn = (isCopy ? { stamp } : await test(run, slot, one, stamp, scratch)) ?? one.turn;
  } catch (error) {
    // The trainer has deleted it, or is writing it again. The next look tells which.
    if (run.signal?.aborted || !hasChanged(one, stamp)) throw error;
  } finally {
    one.underWay = false;
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** The names of the models that come from the user's list, in its order, and each folder's by step. */
function inListedOrder(models: StoredModel[], listed: string[]): string[] {
  const rank = ({ source, series = "" }: StoredModel) => listed.indexOf(listed.includes(source) ? source : series);
  const step = ({ step = Number.MAX_SAFE_INTEGER }: StoredModel) => step;
  return models
    .filter((model) => rank(model) >= 0)
    .sort((a, b) => rank(a) - rank(b) || step(a) - step(b))
    .map(({ name }) => name);
}

/** The spec that tests the same checkpoints once training is over, for the folder to record. */
function afterTraining(spec: FullSpec): FullSpec {
  const models = spec.models.map((entry) => {
    if (!isTraining(labelled(entry))) return entry;
    const { series, quant } = outputFolderOf(String(unlabelled(entry)));
    return isLabelled(entry) ? { ...entry, model: series + quant } : series + quant;
  });
  return { ...spec, models, every: spec.every ?? 1 };
}

/** Runs the spec's other models, and then each checkpoint of its training folders as it appears. */
export async function watchExperiment(spec: FullSpec, given: RunOptions, watch: Watch): Promise<Watched> {
  const options = optionsFor(spec, given);
  const { signal } = options;
  const { onResults, trainingHasEnded, lookMs = LOOK_MS } = watch;
  const notify = (message: string) => options.onEvent?.({ type: "notice", message });

  const entries = spec.models.map(labelled);
  const trainings = entries.filter(isTraining);
  if (trainings.length === 0)
    throw new DocotError(
      "--watch needs the folder that a training saves its checkpoints in, and each --model is one model.",
      "Give the trainer's output folder. It need not be there yet.",
    );
  const members: LinedUp[][] = [];
  for (const entry of entries)
    members.push(trainings.includes(entry) ? [] : await lineUp([entry], spec.every, options));
  const others = await modelsFor(members.flat(), spec, options);
  const sources = others.map(({ source }) => source);
  const seriesOf = ({ model }: LabelledModel) => outputFolderOf(String(model)).series;
  const listed = entries.flatMap((entry, at) =>
    trainings.includes(entry) ? seriesOf(entry) : sources.splice(0, members[at]?.length),
  );
  const folders = trainings.map(seriesOf);

  const queue = new CheckpointQueue(trainings, spec.every, lookMs, notify);
  let begun = false;
  async function follow(run: Run, slot: ModelSlot): Promise<void> {
    const { folder } = run;
    folder.watchedOrder = () => inListedOrder(folder.manifest.models, listed);
    queue.recorded = folder.manifest.models;
    await onResults(folder);
    await runModels(run, slot, await allReady(others, run));
    await onResults(folder);
    begun = true;
    for (const path of folders)
      notify(`Watching for checkpoints in ${path}${existsSync(path) ? "" : ", which is not there yet"}.`);
    for (;;) {
      const ended = trainingHasEnded?.() ?? false;
      queue.look();
      const next = await queue.next(ended);
      if (next) {
        await takeTurn(run, slot, next, queue.beside(next));
        await onResults(folder);
      } else if (ended) return;
      else await sleep(lookMs, undefined, { signal });
    }
  }

  // A checkpoint can come and go during another's turn. A fault is left for the loop's own look to meet.
  const look = async () => queue.look();
  const looking = setInterval(() => look().catch(() => {}), lookMs);
  try {
    await withRun(afterTraining(spec), options, others, follow);
  } catch (error) {
    if (!signal?.aborted) throw error;
  } finally {
    clearInterval(looking);
  }

  queue.look();
  const [waiting, refused] = [queue.waiting(true).reverse(), queue.seen.filter(({ turn }) => turn?.refused)];
  if (queue.missed.length > 0) notify(`Deleted before they could be tested: ${namesOf(queue.missed)}.`);
  const untested = [...new Set([...refused, ...waiting])];
  if (untested.length > 0) notify(`Not tested: ${namesOf(untested)}.`);
  if (signal?.aborted && waiting.some((one) => !one.picked && !isFinal(one)))
    notify(
      "--every keeps the last checkpoint only once training is known to have ended: give --pid, or leave out --watch.",
    );
  const tested = queue.seen.some(({ turn }) => turn && !turn.refused);
  if (signal?.aborted) return { caughtUp: begun && tested && waiting.length === 0, refused: refused.length };
  if (!tested)
    throw new DocotError(
      `Training has ended, and no checkpoint in ${folders.join(" or ")} could be tested.`,
      "Check that --model is the trainer's output folder.",
    );
  return { caughtUp: true, refused: untested.length };
}
