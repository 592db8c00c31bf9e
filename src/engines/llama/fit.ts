// Fits a plan into memory. What passes need on a GPU grows with the batch, the cache and the sequences, by another
// formula on each backend, so llama.cpp is asked.
import { availableMemory } from "../../base/machine.js";
import { nativeConfig } from "../local/native-config.js";
import { requireMemory, spareMemory } from "../local/settings.js";
import type { ContextConfig } from "./binding/load.js";
import { type LayerCost, layerCosts, spread, vramMargin } from "./budget.js";
import type { Hardware } from "./hardware.js";
import type { Passes } from "./inspect.js";
import { type Allowance, type Plan, type Planner, type Planning, plannerFor } from "./plan.js";

export type Measure = (context: ContextConfig) => Promise<Passes>;

export interface Fitted {
  plan: Plan;
  /** The GPUs have room for all the layers that were asked for. */
  fits: boolean;
  /** Memory leaves it no more than a few contexts. */
  cramped: boolean;
}

interface Tried {
  allowance: Allowance;
  plan: Plan;
  passes: Passes;
}

// Each of these is tried before a layer is given up.
const SMALLER_PASSES = [{ batchSize: 512 }, { batchSize: 128, ids: 32 }, { batchSize: 64, ids: 4 }] as const;
// The stock batch is kept only if it takes no more of what the weights leave. A wider cache gains more.
const STOCK_BATCH_SHARE = 1 / 4;
// Memory that the machine shares with its GPU is not all docot's to take.
const UNIFIED_SHARE = 1 / 2;
const CRAMPED_CONTEXTS = 3;
// Measuring takes a moment, so the search for the largest cache ends when it gains less than this.
const LEAST_GAIN = 1.02;
const MOST_ROUNDS = 4;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);

/** The most bytes for which `holds` is true, or 0. */
function largest(holds: (bytes: number) => boolean): number {
  let bytes = 0;
  for (let step = 2 ** 44; step >= 1; step /= 2) if (holds(bytes + step)) bytes += step;
  return bytes;
}

/** The power law through two measurements. Sums of powers lie below it, so it seldom promises too much. */
function reserveBetween(low: Tried, high: Tried): (cacheBytes: number) => number {
  const [least, most] = [low.plan.cache.bytes, high.plan.cache.bytes];
  const power = Math.log(Math.max(1, (high.passes.bytes + 1) / (low.passes.bytes + 1))) / Math.log(most / least);
  return (cacheBytes) => low.passes.bytes * Math.max(1, cacheBytes / least) ** power;
}

/** The search for one worker's plan on some GPUs. */
class GpuFit {
  readonly #planner: Planner;
  readonly #measure: Measure;
  readonly #measured = new Map<string, Passes>();
  readonly #layers: LayerCost[];
  /** The worker's share of each GPU. */
  readonly #rooms: number[];
  readonly #ram: number;
  readonly #isUnified: boolean;

  constructor(hardware: Hardware, processes: number, { model, weights }: Planning, planner: Planner, measure: Measure) {
    const { workers, context } = planner;
    this.#planner = planner;
    this.#measure = measure;
    this.#layers = layerCosts(model, context);
    this.#rooms = hardware.freeOnEach.map((free) => (free - vramMargin(free)) / workers - (weights.adapterBytes ?? 0));
    this.#ram = spareMemory(availableMemory(), processes * workers);
    this.#isUnified = hardware.unifiedVram > 0;
  }

  async tryOut(allowance: Allowance): Promise<Tried> {
    const plan = this.#planner.within(allowance);
    if (plan.gpuLayers === 0) return { allowance, plan, passes: { bytes: 0, attendToAll: false } };
    const key = JSON.stringify(plan.worker.context);
    const passes = this.#measured.get(key) ?? (await this.#measure(plan.worker.context));
    this.#measured.set(key, passes);
    return { allowance, plan, passes };
  }

  /** The first plan with all these layers that fits, as it gives up cache, then batch, then room for prompts. */
  async withAll(gpuLayers: number, firstShare: number): Promise<Tried | undefined> {
    const shortened = SMALLER_PASSES.slice(1).map((passes) => ({ ...passes, mayShorten: true }));
    for (const [index, limits] of [{}, ...SMALLER_PASSES, ...shortened].entries()) {
      const allowance = { ...limits, gpuLayers, cacheBytes: 0 };
      const { bytes } = this.#planner.within(allowance).cache;
      if (!this.#holds(gpuLayers, bytes, 0)) continue;
      const tried = await this.tryOut(allowance);
      if (this.#holds(gpuLayers, bytes, tried.passes.bytes / (index === 0 ? firstShare : 1))) return tried;
    }
    return undefined;
  }

  /** Each pass of prompts then copies the other layers to the GPU, so a very small batch would cost more than a layer. */
  async withFewer(than: number): Promise<Tried> {
    const allowance = { ...SMALLER_PASSES[0], cacheBytes: 0, mayShorten: true };
    const { bytes } = this.#planner.within(allowance).cache;
    for (let gpuLayers = sum(this.#spread(than - 1, bytes, 0)); ; ) {
      const tried = await this.tryOut({ ...allowance, gpuLayers });
      if (this.#holds(gpuLayers, bytes, tried.passes.bytes)) return tried;
      gpuLayers = sum(this.#spread(gpuLayers, bytes, tried.passes.bytes));
    }
  }

  /** The same with the largest cache that fits. */
  async grown(least: Tried): Promise<Tried> {
    const { gpuLayers } = least.plan;
    const share = this.#isUnified && !least.allowance.mayShorten ? UNIFIED_SHARE : 1;
    const oneContext = this.#planner.within({ gpuLayers, cacheBytes: 0 }).cache.bytes;
    const fits = (cacheBytes: number, reserve: number) =>
      this.#holds(gpuLayers, cacheBytes / share, reserve / share) &&
      (cacheBytes <= oneContext || this.inRam(gpuLayers, cacheBytes) <= Math.max(0, this.#ram));
    let [low, high]: [Tried, Tried?] = [least];
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const reserveFor = high ? reserveBetween(low, high) : () => least.passes.bytes;
      const allowance = { ...least.allowance, cacheBytes: largest((bytes) => fits(bytes, reserveFor(bytes))) };
      if (this.#planner.within(allowance).cache.bytes <= low.plan.cache.bytes * (high ? LEAST_GAIN : 1)) break;
      const next = await this.tryOut(allowance);
      if (fits(next.plan.cache.bytes, next.passes.bytes)) low = next;
      else high = next;
    }
    return low;
  }

  /** The layers on each GPU. The split that would hold the largest cache leaves the fullest GPU the most to spare. */
  split({ plan: { gpuLayers }, passes }: Tried): number[] | undefined {
    const most = largest((bytes) => this.#holds(gpuLayers, bytes, passes.bytes));
    return this.#rooms.length > 1 && gpuLayers > 0 && most > 0
      ? this.#spread(gpuLayers, most, passes.bytes)
      : undefined;
  }

  /** What the layers that are left to the CPU take, with their part of the cache. */
  inRam(gpuLayers: number, cacheBytes: number): number {
    return sum(this.#layers.slice(gpuLayers).map(({ weights, cacheShare }) => weights + cacheShare * cacheBytes));
  }

  #spread(layers: number, cacheBytes: number, reserve: number): number[] {
    const rooms = this.#rooms.map((room) => room - reserve);
    return spread(this.#layers.slice(0, layers), rooms, cacheBytes);
  }

  #holds(layers: number, cacheBytes: number, reserve: number): boolean {
    return sum(this.#spread(layers, cacheBytes, reserve)) === layers;
  }
}

async function onGpus(hardware: Hardware, processes: number, planning: Planning, measure: Measure): Promise<Fitted> {
  const planner = plannerFor(hardware, processes, planning);
  const { config, workers, context } = planner;
  const search = new GpuFit(hardware, processes, planning, planner, measure);
  const layers = Math.min(config.gpuLayers ?? Infinity, planning.model.layerBytes.length);
  const first = await search.tryOut({ gpuLayers: layers, cacheBytes: 0 });
  if (first.passes.attendToAll) return onGpus(hardware, processes, { ...planning, attendsToAll: true }, measure);

  const isStock = config.batchSize === nativeConfig(hardware.backend).batchSize && !planning.options.tuning?.batchSize;
  const whole = await search.withAll(layers, isStock ? STOCK_BATCH_SHARE : 1);
  // Layers that a config or a run folder insists on get their chance, since the margin may hold them.
  const insisted = { ...SMALLER_PASSES[2], gpuLayers: layers, cacheBytes: 0, mayShorten: true };
  const least = whole ?? (await (config.gpuLayers ? search.tryOut(insisted) : search.withFewer(layers)));
  const best = await search.grown(least);
  const { gpuLayers, cache, worker } = best.plan;
  // Weights are mapped from their file, so only the cache must fit.
  const cacheInRam = search.inRam(gpuLayers, cache.bytes) - search.inRam(gpuLayers, 0);
  if (cacheInRam > 0) requireMemory(processes * workers, cacheInRam, availableMemory());
  return {
    plan: { ...best.plan, worker: { ...worker, context: { ...worker.context, split: search.split(best) } } },
    fits: layers > 0 && whole !== undefined,
    cramped: cache.memoryBound && worker.context.cells < CRAMPED_CONTEXTS * context,
  };
}

/** The plan for each of `processes` on such hardware. */
export async function fit(
  hardware: Hardware,
  processes: number,
  planning: Planning,
  measure: Measure,
): Promise<Fitted> {
  if (hardware.backend !== "cpu") return onGpus(hardware, processes, planning, measure);
  const { workers, within } = plannerFor(hardware, processes, planning);
  const [memory, { weightBytes }] = [availableMemory(), planning.model];
  const plan = within({ cacheBytes: spareMemory(memory, processes * workers) - weightBytes });
  requireMemory(workers, weightBytes + plan.cache.bytes, memory);
  return { plan, fits: true, cramped: false };
}
