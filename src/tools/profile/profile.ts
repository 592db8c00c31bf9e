import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DocotError, OutOfMemory } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { DOCOT_VERSION } from "../../base/installation.js";
import { describeHardware } from "../../base/machine.js";
import { saveNativeConfig } from "../../engines/local/choose-config.js";
import { requireAbilities } from "../../run/abilities.js";
import { unlabelled } from "../../run/lineup.js";
import { type ModelEntry, oneModel } from "../../run/models.js";
import { chainTokens, type Workload, workloadsOf } from "../../run/workloads.js";
import { kindOf, pinsOf, widthToFill } from "./axes.js";
import { Budget, Stopped } from "./budget.js";
import { type Candidate, candidateFor, type Profiler, problemOf } from "./candidate.js";
import { bestOf } from "./choice.js";
import { notesOn } from "./notes.js";
import type { ProfileRequest } from "./request.js";
import { type Profile, type Row, rowOf } from "./result.js";
import { localSession } from "./session.js";
import { type Sized, size } from "./sizing.js";
import { type Swept, sweep } from "./sweep.js";
import { REAL_CLOCK } from "./watch.js";

export function itemSupply({ task, demonstrations }: Workload): Profiler["hasItems"] {
  return (count) => {
    try {
      return task.items(count, demonstrations.length).length >= count;
    } catch (error) {
      if (error instanceof DocotError) return false;
      throw error;
    }
  };
}

async function sizeAndSweep(profiler: Profiler, request: ProfileRequest): Promise<Swept & { sized?: Sized }> {
  let sized: Sized;
  try {
    sized = await size(profiler, request);
  } catch (error) {
    if (error instanceof DocotError && !(error instanceof OutOfMemory)) throw error;
    const problem = error instanceof Stopped ? undefined : problemOf(error);
    const reason = problem ? "the default must run first" : profiler.budget.interrupted ? "interrupted" : "out of time";
    return {
      candidates: [{ ...candidateFor(pinsOf(request.given)), problem }],
      notReached: [{ change: "every other setting", reason }],
    };
  }
  const limited = sized.limit < sized.maxTokens ? `, with replies of at most ${sized.limit} tokens` : "";
  profiler.notify(`Items in each round: ${sized.items}${limited}.`);
  return { sized, ...(await sweep(profiler, request, sized)) };
}

function save({ info, setting, asked }: Candidate): string | null {
  if (!info || kindOf(info) === "server") return null;
  // Unless they were chosen, these are left to follow the memory that is free and the kind of cache.
  const { gpuLayers, cacheTokens, sequences } = asked;
  return saveNativeConfig(info, { ...setting, gpuLayers, cacheTokens, sequences });
}

function experimentAt(rows: Row[], items: number, sized?: Sized): Profile["experiment"] {
  const best = rows.find((row) => row.best);
  if (!best?.warm?.seconds || !sized) return null;
  return { items, seconds: (best.loadSeconds?.median ?? 0) + (items * best.warm.seconds.median) / sized.items };
}

/** Sizes the workload, sweeps, and sums up. An interruption gives what was measured, and saves nothing. */
export async function profileOn(
  profiler: Profiler,
  request: ProfileRequest & { save?: boolean },
  model: string,
  { task, demonstrations, arms, items: usualItems }: Workload,
): Promise<Profile> {
  const { sized, candidates, notReached } = await sizeAndSweep(profiler, request);
  const { seconds, used, interrupted } = profiler.budget;
  const best = bestOf(candidates);
  const rows = candidates.map((candidate) => rowOf(candidate, candidates[0] as Candidate, best));
  const widths = candidates.flatMap(({ setting, warm, info }) =>
    info && warm.length > 0 ? widthToFill(setting, info, request.given) : [],
  );
  const { maxTokens, seed, samples = 1, probabilities = false } = request.spec;
  const { temperature = 0, topP = null, topK = null } = sized?.sampling ?? request.spec;
  const isCut = candidates.some(({ warm }) => warm.some(({ cutOff }) => cutOff > 0));
  const workload = {
    task: task.name,
    shots: demonstrations.length,
    arms: arms.map(({ name }) => name),
    maxTokens: sized?.maxTokens ?? maxTokens,
    shortenedTo: sized && sized.limit < sized.maxTokens && isCut ? sized.limit : null,
    ...{ temperature, topP, topK, samples, probabilities, seed },
    items: sized?.items ?? null,
    widestBatch: widths.length > 0 ? Math.max(...widths) : null,
  };
  const { experimentItems } = request;
  const items = experimentItems && profiler.hasItems(experimentItems) ? experimentItems : usualItems.length;
  return {
    model,
    quantisation: sized?.info.quantisation ?? null,
    engine: sized?.info.numerics ?? null,
    hardware: describeHardware(),
    versions: { docot: DOCOT_VERSION, node: process.versions.node },
    workload,
    budget: { seconds, usedSeconds: used, repeats: request.repeats, interrupted },
    experiment: workload.shortenedTo ? null : experimentAt(rows, items, sized),
    rows,
    notReached,
    notes: notesOn({ workload, rows }, candidates, request.given, sized),
    savedTo: request.save && best && !interrupted ? save(best) : null,
  };
}

/** The budget begins once the model and the task are at hand. */
export async function profile(request: ProfileRequest & { save?: boolean }, given: RunOptions): Promise<Profile> {
  // The profiler chooses the items of each round itself.
  const spec = { ...request.spec, items: undefined };
  const options = { ...given, offline: given.offline || spec.offline };
  const entry = spec.models[0] as ModelEntry;
  const model = await oneModel(entry, spec, options);
  const [workload] = (await workloadsOf(spec, options)) as [Workload];
  await model.prepare((server) => requireAbilities(server, model.name, spec));

  const folder = mkdtempSync(join(tmpdir(), "docot-bench-"));
  const profiler: Profiler = {
    async start({ concurrency, ...tuning }, signal) {
      const bare = unlabelled(entry);
      const tuned = typeof bare === "string" || !concurrency ? entry : { ...bare, concurrency };
      // All that is needed has been fetched.
      const tunedModel = await oneModel(tuned, { ...spec, tuning }, { offline: true, signal });
      const open = await tunedModel.prepare(undefined, chainTokens([workload]));
      return localSession({ ...model, open, spec, workload, folder, clock: REAL_CLOCK });
    },
    budget: new Budget(request.budgetSeconds, REAL_CLOCK, options.signal),
    cores: describeHardware().cores,
    trialsPerItem: workload.arms.length * (spec.samples ?? 1),
    hasItems: itemSupply(workload),
    notify: (message) => options.onEvent?.({ type: "notice", message }),
  };
  try {
    profiler.notify(
      `Profiling ${model.name}. Nothing else should run meanwhile; Ctrl-C prints what has been measured.`,
    );
    return await profileOn(profiler, request, model.name, workload);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
