import { join } from "node:path";
import type { RunOptions } from "../../base/events.js";
import { packageFile } from "../../base/installation.js";
import { availableMemory, mayHaveGpu } from "../../base/machine.js";
import type { Engine, EngineOptions } from "../engine.js";
import { Dispatcher } from "../local/dispatcher.js";
import { Heads } from "../local/heads.js";
import { HostFailure } from "../local/host/failure.js";
import type { Host } from "../local/host/host.js";
import { anticipateRequest, completeRequest, type JobContext } from "../local/jobs.js";
import { memoryNeeded } from "../local/settings.js";
import { startFailure } from "../local/start-failure.js";
import { WorkerPool } from "../local/worker-pool.js";
import { openTokenizer, type Tokenizer } from "./addon.js";
import { ENGINE, type Plan, type Weights } from "./plan.js";
import { type Native, openStations } from "./pool.js";
import { promptTokenizer } from "./prompt-tokens.js";
import { createScratch, removeScratch } from "./scratch.js";
import { Station } from "./station.js";
import type { LlamaCalls, WorkerConfig } from "./worker.js";

export type { Weights };

const LLAMA_CPP: Native = { script: packageFile("dist/engines/llama/worker.js"), mayHaveGpu, openTokenizer };
// The library keeps one position free, and a padded prefill may need seven more.
const RESERVED_POSITIONS = 8;
// Five heads and a copy in flight for each worker, at about this many tokens each.
const TYPICAL_STATE_TOKENS = 1024;

function scratchFor({ settings, resources }: Plan, hosts: number): string | undefined {
  const spareMemory = availableMemory() - (resources.gpu ? 0 : memoryNeeded(settings, resources));
  return createScratch((5 + hosts * settings.workers) * TYPICAL_STATE_TOKENS * resources.tokenBytes, spareMemory);
}

export async function openLlamaEngine(
  weights: Weights,
  options: EngineOptions,
  runOptions: RunOptions = {},
  native = LLAMA_CPP,
): Promise<Engine> {
  const notify = (message: string) => runOptions.onEvent?.({ type: "notice", message });
  let scratch: string | undefined;
  let tokenizer: Promise<Tokenizer> | undefined;
  let toldOfCopyFailure = false;
  function onCopyFailure(reason: string): void {
    if (toldOfCopyFailure) return;
    toldOfCopyFailure = true;
    notify(
      `Cannot keep cached prefixes in ${scratch ?? "a temporary folder"} (${reason}). Replies are the same, but slower.`,
    );
  }

  const dispatcher = new Dispatcher(onCopyFailure);
  const pool = new WorkerPool<LlamaCalls>(dispatcher, runOptions);
  let closing: Promise<void> | undefined;
  const close = () =>
    (closing ??= pool.close().then(async () => {
      if (scratch) removeScratch(scratch);
      await (await tokenizer?.catch(() => {}))?.dispose();
    }));

  try {
    const { stations, plan, model, gpuLayers } = await openStations(pool, native, weights, options, notify);
    const { device, config, rule, settings, slots, notices } = plan;
    const { batchSize, minCopyTokens, flashAttention, cacheType } = config;
    const { canRewind, quantisation } = model;
    const [first] = stations as [Station];
    const { backend, version, addon } = first.hardware;
    notices.forEach(notify);

    const drafts = rule.oneRoad || rule.widths.length > 1;
    const room = settings.context - RESERVED_POSITIONS;
    const reuse = model.canReuse && !options.plain;
    scratch = reuse ? scratchFor(plan, stations.length) : undefined;
    if (reuse && !scratch) onCopyFailure("none can be made");

    const workerConfig = (name: string): WorkerConfig => ({
      context: { batchSize, flashAttention, cacheType, slots, context: settings.context, threads: settings.threads },
      batcher: {
        rule,
        batchSize,
        room,
        canRewind,
        minCopyTokens,
        mostBusy: settings.sequences,
        copyFile: scratch && join(scratch, `copy-${name}`),
      },
    });

    function start(station: Station, index: number): Promise<number> {
      if (scratch) station.host.removeIfOrphaned(scratch);
      const configs = Array.from({ length: settings.workers }, (_, worker) => workerConfig(`${index}-${worker}`));
      return station.start(configs, gpuLayers);
    }

    async function restart(host: Host<LlamaCalls>, index: number): Promise<number> {
      const station = await Station.open(host, backend, true, weights.path);
      if (station.hardware.gpus.join() !== stations[index]?.hardware.gpus.join())
        throw new HostFailure("its GPU is gone");
      return start(station, index);
    }

    // This process reads the file only once a host has survived it.
    async function readVocabulary() {
      await first.load(0, gpuLayers);
      if (closing) throw new Error("The engine is closed.");
      tokenizer = native.openTokenizer(addon, weights.path);
      const [{ template, facts }, { tokenize }] = await Promise.all([first.host.call(0, "vocabulary"), tokenizer]);
      return { template, tokenize: promptTokenizer(facts, tokenize) };
    }

    const [vram, { template, tokenize }] = await Promise.all([Promise.all(stations.map(start)), readVocabulary()]);
    for (const [index, { host }] of stations.entries())
      pool.employ(host, { ...settings, reload: (next) => restart(next, index) });

    const heads = scratch ? new Heads(dispatcher, scratch, onCopyFailure) : undefined;
    const jobs: JobContext = { tokenize, dispatcher, heads, reuse, room };
    const gpu = backend !== "cpu";
    const chosen = { batchSize, minCopyTokens, flashAttention, cacheType, gpuLayers, drafts };
    return {
      info: {
        weightsSha256: weights.sha256,
        quantisation,
        template,
        numerics: {
          engine: ENGINE,
          version,
          backend,
          device,
          gpuLayers,
          flashAttention,
          cacheType,
          // With flash attention on a CPU, a draft meets the same kernels as a single token.
          ...((rule.oneRoad || (gpu && drafts)) && { drafts }),
        },
        context: settings.context,
        settings: { backend, ...(gpu && { processes: stations.length }), ...settings, reuse, ...chosen },
      },
      usage: dispatcher.usage,
      passes: dispatcher.passes,
      memory: async () => ({
        ramBytes: await pool.ramBytes(),
        ...(gpu && { vramBytes: vram.reduce((a, b) => a + b) }),
      }),
      capacity: 2 * stations.length * settings.workers * settings.sequences,
      forks: scratch !== undefined,
      anticipate: (request, routing) => void (closing ?? anticipateRequest(jobs, request, routing)),
      complete: async (request, routing) => {
        // The tokenizer may be gone.
        if (closing) throw new Error("The engine is closed.");
        return completeRequest(jobs, request, routing);
      },
      close,
    };
  } catch (error) {
    await close();
    runOptions.signal?.throwIfAborted();
    throw startFailure(
      error,
      `llama.cpp cannot load ${weights.path}`,
      "Check that the file is a whole GGUF of a language model.",
    );
  }
}
