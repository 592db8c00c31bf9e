// Stands in for llama.cpp inside a real host. SCRIPTED_MACHINE names a JSON file that describes the machine and its faults.
import { existsSync, readFileSync, writeSync } from "node:fs";
import { workerTask } from "../../dist/engines/local/host/serve.js";

const GIB = 2 ** 30;
const file = process.env.SCRIPTED_MACHINE;
const { backend = "cpu", gpus = [], modelGib = 8, onLoad } = JSON.parse(readFileSync(file, "utf8"));
const shown = process.env[backend === "cuda" ? "CUDA_VISIBLE_DEVICES" : "GGML_VK_VISIBLE_DEVICES"];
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
  hang: () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0),
  full() {
    writeSync(2, "ggml_backend_cuda_buffer_type_alloc_buffer: cudaMalloc failed: out of memory\n");
    throw new Error("Failed to load model");
  },
};

/** A prompt that names a fault causes it. Any other is answered with where it ran, after `maxTokens` steps. */
function batcherOn(gpuLayers) {
  const waiting = [];
  return {
    get idle() {
      return waiting.length === 0;
    },
    add: (jobs) => waiting.push(...jobs),
    async step() {
      const [job] = waiting;
      FAULTS[String.fromCharCode(...job.tokens)]?.();
      const usage = { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 1 };
      if (--job.maxTokens > 0) return { finished: [], usage };
      waiting.shift();
      const reply = JSON.stringify({
        pid: process.pid,
        hasHead: Boolean(job.head),
        shown,
        gpuLayers,
        noTelemetry: process.env.ORT_DISABLE_TELEMETRY,
      });
      const result = job.kind === "head" ? { status: "saved" } : { status: "complete", reply };
      return { finished: [{ id: job.id, result }], usage };
    },
  };
}

export default workerTask((run) => {
  let free;
  let layers;
  return {
    open(wanted) {
      if (![backend, "auto", "cpu"].includes(wanted) || visible.includes(undefined)) throw new Error("No binary");
      const seen = wanted === "cpu" ? [] : visible;
      // While this file is there, other programs fill the GPUs.
      free = existsSync(`${file}.busy`) ? GIB : seen.reduce((sum, { gib }) => sum + gib * GIB, 0);
      const hardware = { version: "scripted", freeVram: free, unifiedVram: 0, cpuFeatures: "AVX2", mathCores: 8 };
      return { ...hardware, backend: wanted === "cpu" ? "cpu" : backend, gpus: seen.map(({ name }) => name) };
    },
    inspect: () => ({
      weightBytes: modelGib * GIB,
      layers: 32,
      tokenBytes: { F16: 1 },
      matrixTypes: ["Q8_0"],
      canRewind: true,
      canReuse: true,
    }),
    fit: () => Math.min(32, Math.floor((32 * free) / (modelGib * GIB))),
    load(_, gpuLayers) {
      FAULTS[onLoad]?.();
      layers = gpuLayers;
      return layers;
    },
    vocabulary: () => ({ template: null, facts: { controlTokens: new Map() } }),
    start() {
      run(batcherOn(layers), { waitsForRefill: true });
      return (modelGib * GIB * layers) / 32;
    },
  };
});
