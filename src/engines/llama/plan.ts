import { availableCores, availableMemory } from "../../base/machine.js";
import type { EngineOptions } from "../engine.js";
import { chooseConfig } from "../local/choose-config.js";
import { paddedRows } from "../local/rows.js";
import { chooseSettings, type Resources, SMALL_MODEL_BYTES } from "../local/settings.js";
import { thinkingRoom } from "../local/thinking-room.js";
import type { Hardware, ModelFacts } from "./inspect.js";
import { passRule } from "./passes.js";

export interface Weights {
  path: string;
  sha256: string;
}

export const ENGINE = "llama.cpp";

const kinds = (names: string[]) => [...new Set(names)].sort().join(", ");

/** Whether a run folder was made on the same kinds of GPU, however many there were of each. */
export const recordedOn = (gpus: string[], { recorded }: EngineOptions) =>
  typeof recorded?.device === "string" && kinds(recorded.device.split(", ")) === kinds(gpus.join(", ").split(", "));

/** What chooses the kernels: the CPU's instruction sets, or the kinds of GPU. */
function deviceOf({ backend, cpuFeatures, gpus }: Hardware): string {
  return backend === "cpu" ? cpuFeatures : kinds(gpus);
}

/** The settings of each of `hosts` processes on such hardware. It prints nothing, so it can be used to try out a device. */
export function planFor(
  hardware: Hardware,
  hosts: number,
  model: ModelFacts,
  weights: Weights,
  options: EngineOptions,
) {
  const { backend, cpuFeatures } = hardware;
  const gpu = backend !== "cpu";
  const notices: string[] = [];
  const target = { weightsSha256: weights.sha256, engine: ENGINE, backend, device: deviceOf(hardware) };
  // On a CPU it speeds up attention in prefill, and pads short prefills. Attention is little of a large model's work.
  const flashPays = model.canRewind && model.weightBytes <= SMALL_MODEL_BYTES;
  const config = chooseConfig(target, options, (notice) => notices.push(notice), flashPays);
  const rule = passRule({
    gpu,
    arch: process.arch,
    cpuFeatures,
    matrixTypes: model.matrixTypes,
    flashAttention: config.flashAttention,
    drafts: config.drafts && model.canRewind,
    plain: options.plain,
  });
  const cores = Math.min(availableCores(), hardware.mathCores);
  const resources: Resources = {
    gpu,
    cores: Math.max(1, Math.floor(cores / hosts)),
    memory: gpu ? hardware.freeVram : availableMemory(),
    weightBytes: model.weightBytes,
    tokenBytes: model.tokenBytes[config.cacheType],
    trainedContext: model.trainedContext ?? config.context,
    decodeRows: rule.decode,
  };
  const template = model.templateSource ? { source: model.templateSource } : null;
  const context = config.context + thinkingRoom(template, options);
  const settings = chooseSettings(options, resources, { ...config, context });
  const threads = hosts * settings.workers * settings.threads;
  if (threads > Math.max(cores, hosts))
    notices.push(`${threads} threads on ${cores} cores will be very slow. Lower --workers or --threads.`);

  const slots = paddedRows(settings.sequences, rule.decode);
  const { flashAttention, cacheType } = config;
  const demand = { workers: settings.workers, cacheTokens: slots * settings.context, flashAttention, cacheType };
  // Trial keys hold the folder's own spelling, which may name each GPU.
  const device = gpu && recordedOn(hardware.gpus, options) ? String(options.recorded?.device) : target.device;
  return { device, config, rule, resources, settings, slots, demand, notices };
}

export type Plan = ReturnType<typeof planFor>;
