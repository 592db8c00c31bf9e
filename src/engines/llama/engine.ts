import { join } from "node:path";
import { getModuleVersion } from "node-llama-cpp";
import type { RunOptions } from "../../events.js";
import { availableMemory } from "../../machine.js";
import type { Engine, EngineOptions } from "../engine.js";
import { chooseConfig, wantedBackend } from "../local/choose-config.js";
import { Heads } from "../local/heads.js";
import { completeRequest, type JobContext } from "../local/jobs.js";
import { paddedRows } from "../local/rows.js";
import { chooseSettings, memoryNeeded } from "../local/settings.js";
import { thinkingRoom } from "../local/thinking-room.js";
import { deviceOf, inspect } from "./inspect.js";
import { startPool } from "./pool.js";
import { openRuntime } from "./runtime.js";
import { createScratch, removeScratch } from "./scratch.js";
import { Vocabulary } from "./vocabulary.js";

export interface Weights {
  path: string;
  sha256: string;
}

// The library keeps one position free, and a padded prefill may need seven more.
const RESERVED_POSITIONS = 8;
// Five heads and a copy in flight for each worker, at about this many tokens each.
const TYPICAL_STATE_TOKENS = 1024;

export async function openLlamaEngine(
  weights: Weights,
  options: EngineOptions,
  { onEvent }: RunOptions = {},
): Promise<Engine> {
  const notify = (message: string) => onEvent?.({ type: "notice", message });
  const wanted = wantedBackend(options);
  const { llama, loadModel } = await openRuntime(wanted === "gpu" ? "auto" : wanted);
  let scratch: string | undefined;
  async function release(): Promise<void> {
    if (scratch) removeScratch(scratch);
    await llama.dispose();
  }

  try {
    const backend = llama.gpu || "cpu";
    const device = await deviceOf(llama);
    const config = chooseConfig(
      { weightsSha256: weights.sha256, engine: "llama.cpp", backend, device },
      options,
      notify,
    );
    const model = await loadModel({ modelPath: weights.path, vocabOnly: true });
    const vocabulary = new Vocabulary(model);
    const { resources, rule, quantisation, canRewind, canReuse } = await inspect(llama, model, config);
    const settings = chooseSettings(options, resources, {
      ...config,
      context: config.context + thinkingRoom(vocabulary.template, options),
    });
    if (settings.workers * settings.threads > resources.cores) {
      notify(
        `${settings.workers * settings.threads} threads on ${resources.cores} cores will be very slow. Lower --workers or --threads.`,
      );
    }

    let toldOfCopyFailure = false;
    function onCopyFailure(reason: string): void {
      if (!toldOfCopyFailure)
        notify(
          `Cannot keep cached prefixes in ${scratch ?? "a temporary folder"} (${reason}). Replies are the same, but slower.`,
        );
      toldOfCopyFailure = true;
    }
    const reuse = canReuse && !options.plain;
    if (reuse) {
      const spareMemory = availableMemory() - (llama.gpu ? 0 : memoryNeeded(settings, resources));
      scratch = createScratch((5 + settings.workers) * TYPICAL_STATE_TOKENS * resources.tokenBytes, spareMemory);
      if (!scratch) onCopyFailure("none can be made");
    }

    const { batchSize, minCopyTokens, flashAttention, cacheType } = config;
    const drafts = config.drafts && canRewind;
    const room = settings.context - RESERVED_POSITIONS;
    const slots = paddedRows(settings.sequences, rule.decode);
    const pool = await startPool(
      Array.from({ length: settings.workers }, (_, worker) => ({
        modelPath: weights.path,
        backend,
        gpuLayers: config.gpuLayers,
        context: { batchSize, flashAttention, cacheType, slots, context: settings.context, threads: settings.threads },
        batcher: {
          rule,
          batchSize,
          room,
          canRewind,
          minCopyTokens,
          drafts,
          mostBusy: settings.sequences,
          copyFile: scratch && join(scratch, `copy-${worker}`),
        },
      })),
      onCopyFailure,
    );
    const { dispatcher, gpuLayers } = pool;
    const heads = scratch ? new Heads(dispatcher, scratch, onCopyFailure) : undefined;
    const jobs: JobContext = { tokenize: (prompt) => vocabulary.tokenize(prompt), dispatcher, heads, reuse, room };

    return {
      info: {
        weightsSha256: weights.sha256,
        quantisation,
        template: vocabulary.template,
        numerics: {
          engine: "llama.cpp",
          version: `${llama.llamaCppRelease.release} (node-llama-cpp ${await getModuleVersion()})`,
          backend,
          device,
          gpuLayers,
          flashAttention,
          cacheType,
          ...(drafts && { drafts }),
        },
        context: settings.context,
        settings: {
          backend,
          ...settings,
          reuse,
          batchSize,
          minCopyTokens,
          flashAttention,
          cacheType,
          gpuLayers,
          drafts,
        },
      },
      usage: dispatcher.usage,
      passes: dispatcher.passes,
      capacity: 2 * settings.workers * settings.sequences,
      complete: (request, routing) => completeRequest(jobs, request, routing),
      close: () => pool.close().finally(release),
    };
  } catch (error) {
    await release();
    throw error;
  }
}
