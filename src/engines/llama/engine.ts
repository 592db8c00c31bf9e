import type { RunOptions } from "../../base/events.js";
import type { Engine, EngineInfo, EngineOptions } from "../engine.js";
import { ProcessFailure, startFailure } from "../local/process/failure.js";
import { Supervisor } from "../local/supervisor.js";
import { adapted, type LlamaEngine, readyForAdapters } from "./adapted.js";
import { LLAMA_CPP, type Opened, openBackend, opener } from "./backend.js";
import { INSTALL_BINARIES } from "./binding/binaries.js";
import { type Deployment, deploy } from "./deploy.js";
import { chooseKernels } from "./kernels/choose.js";
import { ENGINE, type Plan, type Weights } from "./plan.js";
import type { LlamaTasks } from "./worker.js";

export type { Weights };

// An item under way seldom holds fewer cells, so more items than this allows would only wait.
const LEAST_ITEM_CELLS = 128;
// A batch narrower than this wastes much of a CPU.
const NARROW_BATCH = 16;

/** One at a time, since a GPU's backend cannot take two loads at once. */
async function startWorkers({ process, hardware }: Opened, { settings, worker }: Plan, path: string) {
  const workers = [];
  while (workers.length < settings.workers)
    workers.push(await process.startWorker({ backend: hardware.backend, path, ...worker }));
  return workers;
}

function describe({ processes, plan }: Deployment): Pick<EngineInfo, "numerics" | "settings" | "context"> {
  const { backend, version } = (processes[0] as Opened).hardware;
  const { device, gpuLayers, settings, tiledPrefill } = plan;
  const { batchSize, minCopyTokens, flashAttention, cacheType } = plan.config;
  const { layout, reuse } = plan.worker.batcher;
  return {
    // The order of these is part of every trial's key.
    numerics: { engine: ENGINE, version, backend, device, gpuLayers, flashAttention, cacheType, ...plan.numerics },
    context: settings.context,
    settings: {
      backend,
      ...(backend === "cpu" ? { kernels: plan.kernels } : { processes: processes.length }),
      ...settings,
      ...{ cache: layout.shared ? "shared" : "separate", cacheTokens: layout.cells, reuse, batchSize },
      ...(!layout.shared && { minCopyTokens }),
      ...{ flashAttention, cacheType, gpuLayers },
      ...(tiledPrefill !== undefined && { tiledPrefill }),
    },
  };
}

/** Why only so many sequences run at once, if that costs speed. */
function narrowBatchNotice({ cache: { memoryBound }, worker }: Plan, running: number): string | undefined {
  const cache = `${worker.batcher.layout.cells.toLocaleString("en")} tokens`;
  if (memoryBound)
    return `Memory, and not the settings, limits the batch to about ${running} sequences: there is room for a KV cache of only ${cache}. A smaller quantisation of the weights would make more.`;
  if (running >= NARROW_BATCH) return undefined;
  return `The KV cache of ${cache} limits the batch to about ${running} sequences. If memory allows, raise "cacheTokens" in a native config.`;
}

export async function openLlamaEngine(
  weights: Weights,
  options: EngineOptions,
  runOptions: RunOptions = {},
  native = LLAMA_CPP,
): Promise<LlamaEngine> {
  const notify = (message: string) => runOptions.onEvent?.({ type: "notice", message });
  const { path } = weights;
  const supervisor = new Supervisor<LlamaTasks>(runOptions);
  const { dispatcher } = supervisor;
  let tokenizer: ReturnType<typeof native.openVocabulary> | undefined;
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= supervisor.close().then(() => tokenizer?.close()));

  try {
    const open = opener(supervisor, native);
    const first = await openBackend(open, native, options, notify).catch((error) => {
      throw startFailure(error, "Cannot load llama.cpp", INSTALL_BINARIES);
    });
    const { backend } = first.hardware;
    const model = readyForAdapters(await first.process.run("inspect", { backend, path }), weights);
    const { opened, build } = await chooseKernels(first, open, { model, weights, options }, notify);
    const deployment = await deploy(opened, open, { model, weights, options, build });
    const { processes, plan } = deployment;
    const { workers, sequences } = plan.settings;
    const { layout, reuse, room } = plan.worker.batcher;
    plan.notices.forEach(notify);
    dispatcher.onCacheFull = (running) => {
      const notice = narrowBatchNotice(plan, running);
      if (!notice) return;
      dispatcher.onCacheFull = undefined;
      notify(notice);
    };
    if (plan.cache.narrowed) dispatcher.onCacheFull(sequences);

    async function supervise(opened: Opened): Promise<number> {
      const started = await startWorkers(opened, plan, path);
      async function restart(process: Opened["process"]) {
        const hardware = await process.run("open", backend);
        if (hardware.gpus.join() !== opened.hardware.gpus.join()) throw new ProcessFailure("its GPU is gone");
        return startWorkers({ process, hardware }, plan, path);
      }
      supervisor.supervise(opened.process, started, { sequences, restart });
      return opened.hardware.freeVram - (started.at(-1)?.ready.freeVram ?? 0);
    }

    // This process reads the file only now that another has survived it, and while that one loads the weights.
    async function readVocabulary() {
      await new Promise(setImmediate);
      tokenizer = native.openVocabulary(path);
      return tokenizer.vocabulary;
    }

    const [vram, vocabulary] = await Promise.all([Promise.all(processes.map(supervise)), readVocabulary()]);
    const gpu = backend !== "cpu";
    const { quantisation } = model;
    const base: Omit<Engine, "complete"> = {
      info: { weightsSha256: weights.sha256, quantisation, template: vocabulary.template, ...describe(deployment) },
      usage: dispatcher.usage,
      passes: dispatcher.passes,
      memory: async () => ({
        ramBytes: await supervisor.ramBytes(),
        ...(gpu && { vramBytes: vram.reduce((a, b) => a + b) }),
      }),
      capacity: processes.length * workers * Math.min(2 * sequences, Math.ceil(layout.cells / LEAST_ITEM_CELLS)),
      forks: reuse,
      // An expert's share of a pass, and so its kernel, depends on the other sequences. So does a Mac's use of BLAS.
      exact: !gpu && !model.experts && process.platform !== "darwin",
      close,
    };
    return adapted({ base, weights, options, vocabulary, dispatcher, reuse, room, isClosed: () => Boolean(closing) });
  } catch (error) {
    await close();
    runOptions.signal?.throwIfAborted();
    throw startFailure(
      error,
      `llama.cpp cannot load ${path}`,
      "Check that the file is a whole GGUF of a language model.",
    );
  }
}
