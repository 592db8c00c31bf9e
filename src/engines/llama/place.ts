import { DocotError, OutOfMemory } from "../../base/errors.js";
import type { EngineOptions } from "../engine.js";
import { gpuFlag, wantedBackend } from "../local/choose-config.js";
import { HostFailure } from "../local/host/failure.js";
import { USE_LESS_MEMORY } from "../local/start-failure.js";
import { gpuList, likeDevices, singleDevices } from "./devices.js";
import type { Hardware, ModelFacts } from "./inspect.js";
import { type Plan, planFor, recordedOn, type Weights } from "./plan.js";
import type { Station } from "./station.js";

export interface Placing {
  weights: Weights;
  model: ModelFacts;
  options: EngineOptions;
  /** Starts another host on the same backend. */
  open(env?: Record<string, string>): Promise<Station>;
}

/** Every station runs the whole plan, with the same layers on its GPU. */
export interface Placement {
  stations: Station[];
  plan: Plan;
  gpuLayers: number;
}

const fit = ({ host }: Station, { demand }: Plan, { weights }: Placing) => host.call(0, "fit", weights.path, demand);
const wantedLayers = ({ config }: Plan, { layers }: ModelFacts) => Math.min(config.gpuLayers ?? layers, layers);
const stop = (stations: Station[]) => Promise.all(stations.map(({ host }) => host.kill()));

/** One process with all the GPUs that it sees. llama.cpp spreads the layers over them. */
async function inOneProcess(station: Station, placing: Placing): Promise<Placement> {
  const { weights, model, options } = placing;
  const plan = planFor(station.hardware, 1, model, weights, options);
  if (station.hardware.backend === "cpu") return { stations: [station], plan, gpuLayers: 0 };
  const isSet = plan.config.gpuLayers !== undefined;
  const gpuLayers = isSet ? wantedLayers(plan, model) : await fit(station, plan, placing);
  if (gpuLayers === 0 && wantedBackend(options) !== "auto") {
    const problem = `${gpuFlag(options)} asks for a GPU, but`;
    if (isSet)
      throw new DocotError(`${problem} "gpuLayers" is 0 in the config or the run folder.`, "Leave out that flag.");
    throw new OutOfMemory(`${problem} no layer fits on ${gpuList(station.hardware.gpus)}.`, USE_LESS_MEMORY);
  }
  return { stations: [station], plan, gpuLayers };
}

async function openEach(all: Hardware, { open }: Placing): Promise<Station[]> {
  const opened = await Promise.all(
    singleDevices(all).map((env) =>
      open(env).catch((error) => {
        // It is no device, or a broken one. The others may do.
        if (error instanceof HostFailure) return [];
        throw error;
      }),
    ),
  );
  return opened.flat();
}

/** A process for each like GPU that has room for the model. Gives nothing if none has. */
async function onEachGpu(all: Hardware, placing: Placing): Promise<Placement | undefined> {
  const { weights, model, options } = placing;
  const opened = await openEach(all, placing);
  const real = opened.filter(({ hardware: { gpus } }) => gpus.length === 1 && all.gpus.includes(gpus[0] as string));
  const like = likeDevices(real, (gpus) => recordedOn(gpus, options));
  const planOn = (count: number) => planFor(like[0]?.hardware ?? all, count, model, weights, options);
  const trial = planOn(1);
  const gpuLayers = wantedLayers(trial, model);
  const fitting = await Promise.all(like.map((station) => fit(station, trial, placing)));
  const stations = like.filter((_, index) => gpuLayers > 0 && (fitting[index] as number) >= gpuLayers);
  await stop(opened.filter((station) => !stations.includes(station)));
  return stations.length > 0 ? { stations, plan: planOn(stations.length), gpuLayers } : undefined;
}

function describe({ stations, gpuLayers }: Placement, all: Hardware, { layers }: ModelFacts): string {
  const used = stations.flatMap(({ hardware }) => hardware.gpus);
  const unused = [...all.gpus];
  for (const name of used) unused.splice(unused.indexOf(name), 1);
  const sharing =
    stations.length > 1 ? ", a process on each" : used.length > 1 ? ", which share one copy of the model" : "";
  const rest = gpuLayers < layers ? " The other layers run on the CPU, which is much slower." : "";
  const left = unused.length > 0 ? ` Left out, as of another kind or short of memory: ${gpuList(unused)}.` : "";
  return `Using ${all.backend} on ${gpuList(used)}${sharing}, with ${gpuLayers} of ${layers} layers.${rest}${left}`;
}

/** Decides which devices run the model, and how. `first` sees them all. */
export async function place(first: Station, placing: Placing): Promise<Placement> {
  const all = first.hardware;
  // A folder that was made across unlike GPUs can go on only so.
  const mustShare = new Set(all.gpus).size > 1 && recordedOn(all.gpus, placing.options);
  let placement: Placement;
  if (singleDevices(all).length === 0 || mustShare) placement = await inOneProcess(first, placing);
  else {
    // It holds some memory on every GPU.
    await stop([first]);
    placement = (await onEachGpu(all, placing)) ?? (await inOneProcess(await placing.open(), placing));
  }
  if (all.backend !== "cpu") placement.plan.notices.unshift(describe(placement, all, placing.model));
  return placement;
}
