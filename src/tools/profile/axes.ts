import { z } from "zod";
import { flagOf, oneOf, whole } from "../../base/fields.js";
import type { EngineInfo } from "../../engines/engine.js";
import { configSchema } from "../../engines/local/native-config.js";

const { workers, threads, sequences, batchSize, gpuLayers, cacheType, cacheTokens } = configSchema.required().shape;
const onOrOff = oneOf(["on", "off"]).transform((value) => value === "on");

/** What can be varied, with each value as a flag gives it. */
export const settingSchema = z
  .object({
    workers,
    threads,
    sequences,
    batchSize,
    gpuLayers,
    flashAttention: onOrOff,
    cacheType,
    concurrency: whole(1, 4096),
    cacheTokens,
    tiledPrefill: onOrOff,
  })
  .partial();

export type Setting = z.infer<typeof settingSchema>;
export type Axis = keyof Setting;
export const AXES = Object.keys(settingSchema.shape) as Axis[];

/** The values that the user gave. One alone pins its axis. */
export type Given = { [A in Axis]?: NonNullable<Setting[A]>[] };
export type Kind = "cpu" | "gpu" | "onnx" | "server";

/** The width of the batch first, and then the most promising. */
export const AXES_OF: Record<Kind, Axis[]> = {
  cpu: ["sequences", "workers", "tiledPrefill", "cacheTokens", "flashAttention", "threads", "batchSize", "cacheType"],
  gpu: ["sequences", "batchSize", "flashAttention", "cacheType", "gpuLayers", "workers", "threads", "cacheTokens"],
  onnx: ["sequences", "workers", "threads"],
  server: ["concurrency"],
};

export function kindOf({ numerics, settings }: EngineInfo): Kind {
  if ("server" in settings) return "server";
  if (numerics.engine === "onnxruntime") return "onnx";
  return settings.backend === "cpu" ? "cpu" : "gpu";
}

/** A setting holds for each of a server's endpoints, and for each GPU. */
const copiesOf = ({ settings }: EngineInfo) => Number(settings.endpoints ?? settings.processes ?? 1);
export const workersOf = (info: EngineInfo) => Number(info.settings.workers ?? 1) * copiesOf(info);

/** The setting that an engine really runs with. */
export function settingOf(info: EngineInfo): Setting {
  const { settings } = info;
  if (kindOf(info) === "server") return { concurrency: Math.round(Number(settings.concurrency) / copiesOf(info)) };
  return Object.fromEntries(
    AXES_OF[kindOf(info)].flatMap((axis) => (axis in settings ? [[axis, settings[axis]]] : [])),
  );
}

export const pinsOf = (given: Given): Setting =>
  Object.fromEntries(
    Object.entries(given).flatMap(([axis, values]) => (values.length === 1 ? [[axis, values[0]]] : [])),
  );

/** How many replies a setting decodes at once. */
export const widthOf = ({ workers = 1, sequences = 1, concurrency }: Setting, info: EngineInfo) =>
  copiesOf(info) * (concurrency ?? workers * sequences);

// From about here on, a row costs a CPU no less in a wider pass.
export const WIDE_ON_A_CPU = 32;

/** The replies that fill a batch. A CPU's cap on sequences need not be reached, unless the user asked about that value. */
export function widthToFill({ sequences = 1, ...setting }: Setting, info: EngineInfo, given: Given): number {
  const most = kindOf(info) === "cpu" && !given.sequences?.includes(sequences) ? WIDE_ON_A_CPU : Infinity;
  return widthOf({ ...setting, sequences: Math.min(sequences, most) }, info);
}

const scaled = (value: number | undefined, factors: number[], least: number, most: number) =>
  factors.map((factor) => Math.floor((value ?? 0) * factor)).filter((size) => size >= least && size <= most);

function usualValues(axis: Axis, from: Setting, kind: Kind, cores: number): NonNullable<Setting[Axis]>[] {
  const gpu = kind === "gpu";
  const isAmple = kind === "cpu" && (from.sequences ?? 0) > 2 * WIDE_ON_A_CPU;
  const values = {
    workers: gpu ? [] : scaled(from.workers, [0.5, 2], 1, cores),
    // Half, since cores that share a physical one often gain nothing.
    threads: gpu ? [] : scaled(from.threads, [0.5], 1, cores),
    sequences: isAmple ? [WIDE_ON_A_CPU, 8] : scaled(from.sequences, gpu ? [2, 0.5, 4, 0.25] : [2, 0.5], 1, 256),
    // A GPU's cache already takes the memory that is free, and separate caches grow with the sequences.
    cacheTokens: !gpu && from.flashAttention ? scaled(from.cacheTokens, [2], 16, Infinity) : [],
    batchSize: scaled(from.batchSize, gpu ? [0.25, 2] : [0.25], 8, 65_536).map((size) => size - (size % 8)),
    gpuLayers: scaled(from.gpuLayers, [0.75], 1, Infinity),
    flashAttention: [!from.flashAttention],
    cacheType: [from.cacheType === "Q8_0" ? "F16" : "Q8_0"] as const,
    tiledPrefill: from.tiledPrefill === undefined ? [] : [!from.tiledPrefill],
    concurrency: scaled(from.concurrency, [2, 0.5, 4, 0.25], 1, 4096),
  };
  return [...values[axis]];
}

/** The changes to try along one axis. A Q8_0 cache needs flash attention, so either may bring the other with it. */
export function changesOn(axis: Axis, from: Setting, given: Given, kind: Kind, cores: number): Setting[] {
  const pins = pinsOf(given);
  if (axis in pins) return [];
  const values = given[axis] ?? usualValues(axis, from, kind, cores);
  return values.flatMap((value): Setting[] => {
    const change = { [axis]: value };
    const { cacheType, flashAttention } = { ...from, ...change };
    if (cacheType !== "Q8_0" || flashAttention) return [change];
    const mend: Setting = axis === "cacheType" ? { flashAttention: true } : { cacheType: "F16" };
    return Object.keys(mend).some((other) => other in pins) ? [] : [{ ...change, ...mend }];
  });
}

/** A setting's values, less those that it shares with `other`. */
export const settingText = (setting: Setting, other: Setting = {}) =>
  AXES.filter((axis) => setting[axis] !== undefined && setting[axis] !== other[axis])
    .map((axis) => [axis, setting[axis]] as const)
    .map(([axis, value]) => `${flagOf(axis).slice(2)} ${value === true ? "on" : value === false ? "off" : value}`)
    .join(", ");
