import { DocotError, OutOfMemory } from "../../base/errors.js";
import { gpuFlag, wantedBackend } from "../local/choose-config.js";
import { USE_LESS_MEMORY } from "../local/process/failure.js";
import { type Open, type Opened, openGpu } from "./backend.js";
import { fit } from "./fit.js";
import type { Hardware } from "./hardware.js";
import { NoGpu } from "./no-gpu.js";
import { type Plan, type Planning, recordedOn } from "./plan.js";

/** Every process runs the whole plan, with the same layers on its GPU. */
export interface Deployment {
  processes: Opened[];
  plan: Plan;
}

const stop = (some: Opened[]) => Promise.all(some.map(({ process }) => process.kill()));

const planOn = ({ process, hardware }: Opened, count: number, planning: Planning) =>
  fit(hardware, count, planning, (context) =>
    process.run("measure", { backend: hardware.backend, path: planning.weights.path, context }),
  );

/** One process with all the GPUs that it sees, and the layers spread over them. */
async function inOneProcess(opened: Opened, planning: Planning): Promise<Deployment> {
  const { options } = planning;
  const { backend, gpus } = opened.hardware;
  const { plan } = await planOn(opened, 1, planning);
  if (backend !== "cpu" && plan.gpuLayers === 0 && wantedBackend(options) !== "auto") {
    const problem = `${gpuFlag(options)} asks for a GPU, but`;
    if (plan.config.gpuLayers === 0)
      throw new DocotError(`${problem} "gpuLayers" is 0 in the config or the run folder.`, "Leave out that flag.");
    throw new OutOfMemory(`${problem} no layer fits on ${gpuList(gpus)}.`, USE_LESS_MEMORY);
  }
  return { processes: [opened], plan };
}

/** A process for each like GPU that has room for the model. Gives nothing if none has. */
async function onEachGpu(all: Hardware, open: Open, planning: Planning): Promise<Deployment | undefined> {
  const tried = await Promise.all(singleDevices(all).map((env) => openGpu(open, all.backend, env)));
  const opened = tried.flatMap((one) => (one instanceof NoGpu ? [] : one));
  const real = opened.filter(({ hardware: { gpus } }) => gpus.length === 1 && all.gpus.includes(gpus[0] as string));
  const like = likeDevices(real, (gpus) => recordedOn(gpus, planning.options));
  const plans = await Promise.all(like.map((one) => planOn(one, 1, planning)));
  // One copy over all of them leaves room for a far wider batch than a copy that barely fits on each.
  const ratherShare = like.length === all.gpus.length && plans.every(({ cramped }) => cramped);
  const processes = ratherShare ? [] : like.filter((_, index) => plans[index]?.fits);
  await stop(opened.filter((one) => !processes.includes(one)));
  // The last has the least free memory.
  const fullest = processes.at(-1);
  return fullest && { processes, plan: (await planOn(fullest, processes.length, planning)).plan };
}

function describe({ processes, plan: { gpuLayers } }: Deployment, all: Hardware, layers: number): string {
  const used = processes.flatMap(({ hardware }) => hardware.gpus);
  const unused = [...all.gpus];
  for (const name of used) unused.splice(unused.indexOf(name), 1);
  const sharing =
    processes.length > 1 ? ", a process on each" : used.length > 1 ? ", which share one copy of the model" : "";
  const rest = gpuLayers < layers ? " The other layers run on the CPU, which is much slower." : "";
  const left = unused.length > 0 ? ` Left out, as of another kind or short of memory: ${gpuList(unused)}.` : "";
  return `Using ${all.backend} on ${gpuList(used)}${sharing}, with ${gpuLayers} of ${layers} layers.${rest}${left}`;
}

/** Decides which devices run the model, and how. `first` sees them all. */
export async function deploy(first: Opened, open: Open, planning: Planning): Promise<Deployment> {
  const all = first.hardware;
  // A folder that was made across unlike GPUs can go on only so.
  const mustShare = new Set(all.gpus).size > 1 && recordedOn(all.gpus, planning.options);
  let deployment: Deployment;
  if (singleDevices(all).length === 0 || mustShare) deployment = await inOneProcess(first, planning);
  else {
    // It holds some memory on every GPU.
    await stop([first]);
    deployment = (await onEachGpu(all, open, planning)) ?? (await inOneProcess(await open(all.backend), planning));
  }
  if (all.backend !== "cpu")
    deployment.plan.notices.unshift(describe(deployment, all, planning.model.layerBytes.length));
  return deployment;
}

const VARIABLES: Record<string, string> = { cuda: "CUDA_VISIBLE_DEVICES", vulkan: "GGML_VK_VISIBLE_DEVICES" };
// Vulkan's numbers also count software renderers and second drivers, which llama.cpp leaves out of its own list.
const HIDDEN_VULKAN_DEVICES = 4;

/** For each device that may be one of these GPUs, the environment that shows a process that device alone. */
export function singleDevices({ backend, gpus }: Hardware, env = process.env): Record<string, string>[] {
  const variable = VARIABLES[backend];
  if (!variable || gpus.length < 2) return [];
  // A scheduler's list may hold numbers or UUIDs. CUDA ignores all from the first that is not a device.
  const given = env[variable]?.split(/[\s,]+/).filter(Boolean);
  const count = gpus.length + (backend === "vulkan" ? HIDDEN_VULKAN_DEVICES : 0);
  const ids = given?.slice(0, gpus.length) ?? Array.from({ length: count }, (_, index) => String(index));
  return ids.map((id) => ({ [variable]: id }));
}

/** Two kinds of GPU round differently, so one is chosen: the run folder's, or that with the most memory of its own. */
export function likeDevices<T extends { hardware: Hardware }>(
  devices: T[],
  isRecorded: (gpus: string[]) => boolean,
): T[] {
  const nameOf = ({ hardware }: T) => hardware.gpus.join();
  const ownMemory = (group: T[]) =>
    group.reduce((sum, { hardware }) => sum + (hardware.unifiedVram > 0 ? 0 : hardware.freeVram), 0);
  const groups = [...new Set(devices.map(nameOf))].map((name) => devices.filter((device) => nameOf(device) === name));
  const recorded = groups.find((group) => group.some(({ hardware }) => isRecorded(hardware.gpus)));
  const chosen = recorded ?? groups.sort((a, b) => ownMemory(b) - ownMemory(a))[0] ?? [];
  return chosen.sort((a, b) => b.hardware.freeVram - a.hardware.freeVram);
}

/** Such as "2 × A100 and T4". */
export const gpuList = (gpus: string[]) =>
  [...new Set(gpus)]
    .map((name) => [name, gpus.filter((other) => other === name).length] as const)
    .map(([name, count]) => (count > 1 ? `${count} × ${name}` : name))
    .join(" and ");
