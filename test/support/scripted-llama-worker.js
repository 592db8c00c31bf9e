// Stands in for llama.cpp inside a real process. SCRIPTED_MACHINE names a JSON file that describes the machine and its faults.
import { existsSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { emptyReport } from "../../dist/engines/local/messages.js";
import { serving } from "../../dist/engines/local/process/serve.js";

const GIB = 2 ** 30;
const file = process.env.SCRIPTED_MACHINE;
const {
  backend = "cpu",
  gpus = [],
  modelGib = 8,
  tokenBytes = 1,
  rowBytes = 0,
  onLoad,
  oldDriver,
} = JSON.parse(readFileSync(file, "utf8"));
const shown = process.env[backend === "cuda" ? "CUDA_VISIBLE_DEVICES" : "GGML_VK_VISIBLE_DEVICES"];
const fallback = process.env.DOCOT_GPU_FALLBACK;
const visible = shown
  ? shown.split(",").map((id) => gpus.find(({ uuid }) => uuid === id) ?? gpus[id])
  : gpus.filter(({ hidden }) => !hidden);

const FAULTS = {
  throw() {
    throw new Error("a bug in the worker");
  },
  abort() {
    writeSync(2, "ggml.c:12: GGML_ASSERT(ok) failed\n#0 0x7f12 in ggml_abort ()\n");
    process.kill(process.pid, "SIGABRT");
    FAULTS.hang();
  },
  kill() {
    process.kill(process.pid, "SIGKILL");
    FAULTS.hang();
  },
  stall() {
    writeFileSync(`${file}.stalled`, "");
    FAULTS.hang();
  },
  hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  full() {
    writeSync(2, "ggml_backend_cuda_buffer_type_alloc_buffer: cudaMalloc failed: out of memory\n");
    throw new Error("Failed to load model");
  },
};

/** A prompt that names a fault causes it. Any other is answered with where it ran, after `maxTokens` steps. */
function batcherOn({ gpuLayers, cells, shared, split }) {
  const waiting = [];
  return {
    get idle() {
      return waiting.length === 0;
    },
    add: (jobs) => waiting.push(...jobs),
    step() {
      const [job] = waiting;
      const prompt = String.fromCharCode(...job.tokens);
      FAULTS[prompt]?.();
      const report = { ...emptyReport(), cacheHoldsOnly: prompt === "crowd" ? 7 : undefined };
      report.usage.generatedTokens++;
      if (--job.maxTokens > 0) return report;
      waiting.shift();
      const noTelemetry = process.env.ORT_DISABLE_TELEMETRY;
      const reply = JSON.stringify({ pid: process.pid, shown, fallback, gpuLayers, cells, shared, split, noTelemetry });
      return { ...report, finished: [{ id: job.id, result: { status: "complete", reply } }] };
    },
  };
}

// While this file is there, other programs fill the GPUs.
const freeOnEach = () => visible.map(({ gib }) => (existsSync(`${file}.busy`) ? GIB : gib * GIB));
const freeVram = () => freeOnEach().reduce((sum, free) => sum + free, 0);

export function open(wanted) {
  if (![backend, "cpu"].includes(wanted) || visible.includes(undefined)) throw new Error("No binary");
  const gpu = wanted !== "cpu";
  const hardware = { version: "scripted", unifiedVram: 0, cpuFeatures: "AVX2", mathCores: 8 };
  return {
    ...hardware,
    backend: wanted,
    freeVram: gpu ? freeVram() : 0,
    freeOnEach: gpu ? freeOnEach() : [],
    gpus: gpu ? visible.map(({ name }) => name) : [],
  };
}

/** An old driver lists its GPUs, but runs only the fallback's kernels. */
export function prove() {
  if (!oldDriver || fallback) return;
  writeSync(2, "ggml_cuda_compute_forward: ADD failed\n");
  writeSync(2, "CUDA error: the provided PTX was compiled with an unsupported toolchain.\n");
  FAULTS.abort();
}

export const inspect = () => ({
  weightBytes: modelGib * GIB,
  layerBytes: Array(32).fill((modelGib * GIB) / 32),
  tokenBytes,
  stateBytes: 0,
  matrixTypes: ["Q8_0"],
  canRewind: true,
});

/** Passes need this much for each token of the batch. */
export const measure = ({ context }) => ({
  bytes: context.batchSize * rowBytes,
  attendToAll: context.shared && backend === "vulkan",
});

export const serve = serving(async ({ context }) => {
  FAULTS[onLoad]?.();
  return { batcher: batcherOn(context), ready: { freeVram: freeVram() - (modelGib * GIB * context.gpuLayers) / 32 } };
});

export default open;
