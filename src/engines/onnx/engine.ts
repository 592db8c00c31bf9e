import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { packageFile } from "../../base/installation.js";
import { availableCores, availableMemory, describeHardware } from "../../base/machine.js";
import type { Engine, EngineOptions } from "../engine.js";
import { chooseConfig } from "../local/choose-config.js";
import { completer } from "../local/jobs.js";
import type { NativeConfig } from "../local/native-config.js";
import { startFailure } from "../local/process/failure.js";
import type { ModelProcess } from "../local/process/model-process.js";
import { chooseSettings, memoryNeeded, type Resources, replyRoom } from "../local/settings.js";
import { Supervisor } from "../local/supervisor.js";
import { type OnnxConfig, readOnnxConfig } from "./config.js";
import { type Padding, roomWithin } from "./decode.js";
import { requireOnnxInstalled } from "./library.js";
import { BLOCK } from "./prefill.js";
import type { ResolvedOnnx } from "./resolve.js";
import { Vocabulary } from "./vocabulary.js";
import type { OnnxTasks, WorkerConfig } from "./worker.js";

// A pass holds the cache three times: as its input, as ONNX Runtime's output, and as JavaScript's copy of that.
const CACHE_COPIES = 3;
// Room for a cell's five heads and the items under way.
const CACHED_CONTEXTS = 4;

/** The settings, and how many tokens of prefixes each worker may keep in the memory that they leave. */
function plan(
  model: ResolvedOnnx,
  { tokenBytes, trainedContext }: OnnxConfig,
  options: EngineOptions,
  usual: NativeConfig,
  extraContext: number,
) {
  const resources: Resources = {
    gpu: false,
    cores: availableCores(),
    memory: availableMemory(),
    weightBytes: model.weightBytes,
    tokenBytes: CACHE_COPIES * tokenBytes,
    trainedContext:
      trainedContext ?? options.context ?? usual.context + Math.max(extraContext, options.chainTokens ?? 0),
    replyRoom: extraContext,
  };
  const settings = chooseSettings(options, resources, usual);
  const spareBytes = (resources.memory - memoryNeeded(settings, resources)) / 2 / settings.workers;
  const cacheTokens = options.plain ? 0 : Math.min(CACHED_CONTEXTS * settings.context, spareBytes / tokenBytes);
  return { settings, cacheTokens, cores: resources.cores };
}

/** Runs on the CPU. Only its workers load ONNX Runtime. */
export async function openOnnxEngine(
  model: ResolvedOnnx,
  options: EngineOptions,
  runOptions: RunOptions = {},
): Promise<Engine> {
  requireOnnxInstalled();
  const notify = (message: string) => runOptions.onEvent?.({ type: "notice", message });
  const config = readOnnxConfig(model.folder);
  const vocabulary = new Vocabulary(model.folder);
  const endIds = [...vocabulary.endIds, ...config.endIds];
  if (endIds.length === 0)
    throw new DocotError(`${model.source} names no end token.`, "Set eos_token_id in its generation_config.json.");

  const { platform, cpu } = describeHardware();
  const device = `${platform} ${cpu}`;
  const usual = chooseConfig(
    { weightsSha256: model.sha256, engine: "onnxruntime", backend: "cpu", device },
    options,
    notify,
  );
  const { settings, cacheTokens, cores } = plan(model, config, options, usual, replyRoom(vocabulary.template, options));
  const { workers, threads, context } = settings;
  if (workers * threads > cores)
    notify(`${workers * threads} threads on ${cores} cores will be very slow. Lower --workers or --threads.`);

  // Some graphs refuse a row longer than the model was trained on, even if the excess is padding.
  const room = Math.min(context, roomWithin(config.trainedContext ?? Infinity));
  const batcher = { sequences: settings.sequences, room, cacheTokens, endIds };
  const workerConfig = { model, threads, headSize: config.headSize, mayPad: config.mayPad, batcher };
  const { supervisor, padding, sequences, version } = await startPool(workerConfig, workers, runOptions);
  const { dispatcher } = supervisor;
  if (sequences < settings.sequences)
    notify(`Batching could change the replies of ${model.name}, so each worker decodes one sequence at a time.`);

  const reuse = cacheTokens >= BLOCK;
  return {
    info: {
      weightsSha256: model.sha256,
      quantisation: model.dtype,
      template: vocabulary.template,
      numerics: { engine: "onnxruntime", version, backend: "cpu", device, block: BLOCK, padding },
      context,
      settings: { backend: "cpu", ...settings, sequences, reuse },
    },
    usage: dispatcher.usage,
    passes: dispatcher.passes,
    memory: async () => ({ ramBytes: await supervisor.ramBytes() }),
    capacity: 2 * workers * sequences,
    complete: completer({ tokenize: (prompt) => vocabulary.tokenize(prompt), dispatcher, reuse, room }),
    close: () => supervisor.close(),
  };
}

/** Starts a process with this many workers, each with the model loaded. */
export async function startPool(config: WorkerConfig, count: number, options: RunOptions) {
  const supervisor = new Supervisor<OnnxTasks>(options);

  /** The first worker finds the padding, and the others are told. */
  async function load(process: ModelProcess<OnnxTasks>, padding?: Padding) {
    const first = await process.startWorker({ ...config, padding });
    const others = Array.from({ length: count - 1 }, () => process.startWorker({ ...config, ...first.ready }));
    return { ...first.ready, workers: [first, ...(await Promise.all(others))] };
  }

  try {
    const process = supervisor.launch({ script: packageFile("dist/engines/onnx/worker.js") });
    const { workers, ...ready } = await load(process);
    const restart = async (next: typeof process) => (await load(next, ready.padding)).workers;
    supervisor.supervise(process, workers, { sequences: ready.sequences, restart });
    return { ...ready, supervisor };
  } catch (error) {
    await supervisor.close();
    options.signal?.throwIfAborted();
    throw startFailure(
      error,
      `Cannot start ${config.model.source}`,
      "Use a whole text-generation-with-past export of an attention-only model. If memory is short, lower --workers.",
    );
  }
}
