import { existsSync } from "node:fs";
import { digest } from "../../base/digest.js";
import { DocotError, messageOf } from "../../base/errors.js";
import { cachePath } from "../../base/installation.js";
import { writeJsonFile } from "../../base/json-file.js";
import { describeHardware } from "../../base/machine.js";
import type { EngineInfo, EngineOptions, Facts } from "../engine.js";
import {
  BACKENDS,
  type Backend,
  checkCombination,
  configSchema,
  type NativeConfig,
  namedConfig,
  nativeConfig,
  readConfigFile,
  type WrittenConfig,
} from "./native-config.js";

/** `gpu` is any backend but the CPU. */
export type Wanted = Backend | "gpu" | "auto";
type Notify = (message: string) => void;

const allows = (wanted: Wanted, backend: Backend) =>
  wanted === "auto" || wanted === backend || (wanted === "gpu" && backend !== "cpu");

/** The backend that `--gpu` and `--native-config` ask for together. */
export function wantedBackend({ gpu = "auto", nativeConfig: name }: EngineOptions): Wanted {
  const byFlag = gpu === "off" ? "cpu" : gpu === "on" ? "gpu" : gpu;
  const byConfig = name === undefined ? undefined : namedConfig(name).backend;
  if (byConfig && !allows(byFlag, byConfig))
    throw new DocotError(
      `--native-config ${name} is for ${byConfig}, which --gpu ${gpu} rules out.`,
      "Leave out one of the two.",
    );
  return byConfig ?? byFlag;
}

/** The flag that insists on a GPU, as the user wrote it. */
export const gpuFlag = ({ gpu = "auto", nativeConfig: name }: EngineOptions) =>
  gpu === "auto" ? `--native-config ${name}` : `--gpu ${gpu}`;

/** What a config file that the user named sets. A stock config is not theirs. */
export const ownConfig = ({ nativeConfig: name }: EngineOptions): Partial<WrittenConfig> =>
  name === undefined || BACKENDS.some((backend) => backend === name) ? {} : namedConfig(name);

const withoutBlanks = <T extends object>(values: T) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== undefined)) as T;

function recordedConfig({ engine, backend }: Target, recorded: Facts | undefined): Partial<WrittenConfig> {
  if (recorded?.engine !== engine || recorded.backend !== backend) return {};
  const { flashAttention, cacheType, gpuLayers } = recorded;
  const kernels = backend === "cpu" ? (recorded.kernels ?? "llama.cpp") : undefined;
  // Folders store tiledPrefill only when it is false.
  const canTile = backend === "cpu" && flashAttention && cacheType !== "Q8_0" && !recorded.ownAttention;
  const tiledPrefill = canTile ? (recorded.tiledPrefill ?? true) : undefined;
  const config = configSchema.partial().safeParse({ kernels, flashAttention, cacheType, gpuLayers, tiledPrefill });
  return withoutBlanks(config.data ?? {});
}

function defaultConfig(target: Target, notify: Notify): Partial<WrittenConfig> {
  const file = savedConfigFile(target);
  if (!existsSync(file)) return {};
  const saved = readConfigFile(file, "Delete the file, or run `docot bench --save` again.");
  notify(
    `Using the settings that \`docot bench\` saved in ${file}; --native-config ${target.backend} gives the stock ones.`,
  );
  return saved;
}

/** From weakest to strongest: the stock config, a saved config, what the run folder holds, a named config, the tuning. */
export function chooseConfig(
  target: Target,
  options: EngineOptions,
  notify: Notify,
  automatic = { flashAttention: false, tiledPrefill: false },
): NativeConfig {
  const { backend, engine } = target;
  const { nativeConfig: name, tuning = {} } = options;
  if (!allows(wantedBackend(options), backend))
    throw new DocotError(
      `${gpuFlag(options)} asks for a GPU, but ${engine} would run this model on ${backend === "cpu" ? "the CPU" : backend}.`,
      engine === "llama.cpp"
        ? "`docot doctor` shows what it finds. Leave that flag out to run anyway."
        : "Use a GGUF or a checkpoint, or leave that flag out.",
    );

  const recorded = recordedConfig(target, options.recorded);
  const written = {
    ...nativeConfig(backend),
    ...(name === undefined ? defaultConfig(target, notify) : namedConfig(name)),
  };
  const resolved = <T extends WrittenConfig>(config: T) => ({
    ...config,
    flashAttention:
      config.flashAttention === "auto"
        ? automatic.flashAttention || config.cacheType === "Q8_0"
        : config.flashAttention,
    tiledPrefill: typeof config.tiledPrefill === "boolean" ? config.tiledPrefill : automatic.tiledPrefill,
  });
  const usual = resolved(written);
  // The layers that fit vary with the memory that is free, so even a named config that leaves them open keeps the folder's.
  const leftOpen = {
    gpuLayers: usual.gpuLayers ?? recorded.gpuLayers,
    // So does one that was written before there was a choice of kernels.
    kernels: (written.kernels ?? "auto") === "auto" ? recorded.kernels : undefined,
    flashAttention: written.flashAttention === "auto" ? recorded.flashAttention : undefined,
    tiledPrefill: typeof written.tiledPrefill === "boolean" ? undefined : recorded.tiledPrefill,
  };
  const kept: Partial<WrittenConfig> = name === undefined ? recorded : withoutBlanks(leftOpen);
  const config = resolved({ ...written, ...kept, ...withoutBlanks(tuning), backend });
  if (engine !== "llama.cpp") return config;

  const differing = (["flashAttention", "cacheType", "tiledPrefill"] as const).filter(
    (key) => key in kept && kept[key] !== usual[key],
  );
  if (differing.length > 0)
    notify(`Keeping ${differing.map((key) => `${key} ${kept[key]}`).join(", ")}, as in the run folder's trials.`);
  checkCombination(config, name ?? "The native config");
  return config;
}

/** A model on some hardware. */
export interface Target {
  weightsSha256: string;
  engine: string;
  backend: Backend;
  device: string;
}

/** The nodes of a cluster share one home, so the hardware is part of the name. */
export function savedConfigFile({ weightsSha256, engine, backend, device }: Target): string {
  const { platform, cpu, cores } = describeHardware();
  const hardware = digest(JSON.stringify([engine, device, platform, cpu, cores]));
  return cachePath("native-config", `${weightsSha256.slice(0, 16)}-${backend}-${hardware}.json`);
}

/** Makes a config the default for this model on this hardware, and gives its file. Keys of no config are ignored. */
export function saveNativeConfig(
  { weightsSha256, adapter, numerics }: EngineInfo,
  config: Partial<NativeConfig>,
): string {
  const target = { weightsSha256: adapter?.baseSha256 ?? weightsSha256, ...numerics } as unknown as Target;
  const saved = configSchema
    .partial()
    .strip()
    .parse({ ...config, backend: target.backend });
  const file = savedConfigFile(target);
  checkCombination({ ...nativeConfig(target.backend), ...saved }, file);
  try {
    writeJsonFile(file, saved);
  } catch (error) {
    throw new DocotError(
      `Cannot save ${file}: ${messageOf(error)}.`,
      "Set DOCOT_HOME to a folder that can be written.",
    );
  }
  return file;
}
