import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import koffi from "koffi";
import { messageOf } from "../../base/errors.js";
import type { Backend } from "../local/native-config.js";
import { CPU_DEVICE, onDevice, TENSOR_TYPES } from "./binding/graph.js";
import { type Library, openLibrary, type Pointer } from "./binding/library.js";
import { withLog } from "./binding/load.js";
import { loadBarrier } from "./kernels/hook.js";

/** What one process sees. */
export interface Hardware {
  version: string;
  backend: Backend;
  gpus: string[];
  /** What the system or the driver said, if a GPU backend has no device. */
  whyNoGpu?: string;
  /** Over all of them. */
  freeVram: number;
  /** On each of them. */
  freeOnEach: number[];
  /** How much of their memory is the machine's own. */
  unifiedVram: number;
  /** The CPU's instruction sets, which choose its kernels. */
  cpuFeatures: string;
  mathCores: number;
}

/** What node-llama-cpp's own addon adds to llama.cpp. */
interface Addon {
  /** The cores that are fit for matrix work: no hyperthreads, and no efficiency cores. */
  getMathCores(): number;
  /** Its logger is native, so it prints at once from any thread, even just before an abort. */
  setLoggerLogLevel(level: number): void;
}

const ERRORS_ONLY = 2;
const DEVICE = { gpu: 1, integratedGpu: 2 };
const CUDA_DRIVER = process.platform === "win32" ? "nvcuda.dll" : "libcuda.so.1";

/** The GPUs that llama.cpp would use: integrated ones only if there is no other. */
export function gpusOf(library: Library) {
  const { backend } = library.binaries;
  if (backend === "cpu") return [];
  const devices = Array.from({ length: library.ggml_backend_dev_count() }, (_, index) =>
    library.ggml_backend_dev_get(index),
  );
  const ofType = (type: number) => devices.filter((device) => library.ggml_backend_dev_type(device) === type);
  const integrated = ofType(DEVICE.gpu).length === 0;
  return ofType(integrated ? DEVICE.integratedGpu : DEVICE.gpu).map((device) => {
    const [free, total] = [new BigUint64Array(1), new BigUint64Array(1)];
    library.ggml_backend_dev_memory(device, free, total);
    const name = library.ggml_backend_dev_description(device) ?? "";
    return { device, name, free: Number(free[0]), unified: integrated || backend === "metal" };
  });
}

/** llama.cpp passes over a backend that it cannot load in silence, so the system's loader is asked. */
function whyUnloadable(file: string): string[] {
  try {
    koffi.load(file);
    return [];
  } catch (error) {
    return [`${basename(file)}: ${messageOf(error)}`];
  }
}

/** The build of the CPU backend that llama.cpp would choose for this processor. */
function bestCpuLibrary(folder: string): string {
  const files = readdirSync(folder).filter((name) => /ggml-cpu-.*\.(so|dll)$/.test(name));
  const scores: number[] = files.map((name) => koffi.load(join(folder, name)).func("int ggml_backend_score()")());
  return join(folder, files[scores.indexOf(Math.max(...scores))] as string);
}

/** Gives why there is no GPU, if there is none. */
function loadBackends(library: Library): string | undefined {
  const { backend, folder, gpuLibraries } = library.binaries;
  // Set by `opener`. Loading the whole folder as well would list each GPU twice, and first with the build that failed.
  const fallback = process.env.DOCOT_GPU_FALLBACK;
  return withLog(library, (log) => {
    if (fallback) for (const file of [fallback, bestCpuLibrary(folder)]) library.ggml_backend_load(file);
    else library.ggml_backend_load_all_from_path(folder);
    library.llama_backend_init();
    if (backend === "cpu" || gpusOf(library).length > 0) return undefined;
    const needed = [backend === "cuda" ? CUDA_DRIVER : [], fallback ?? gpuLibraries[0] ?? []].flat();
    return [...needed.flatMap(whyUnloadable), ...(log.firstError ? [log.firstError] : [])].join("; ");
  });
}

/** Runs kernels on the GPU with the most memory free, or else on the CPU. Throws or aborts if they do not run. */
export function proveKernels(backend: Backend): void {
  const library = openLibrary(backend);
  const [freest] = gpusOf(library).sort((a, b) => b.free - a.free);
  runKernels(library, freest?.device ?? library.ggml_backend_dev_by_type(CPU_DEVICE));
}

/** Loads a build's backends into this process. It must come before any other use of them, and only once. */
export function openHardware(backend: Backend): Hardware {
  const library = openLibrary(backend);
  const addon: Addon = createRequire(import.meta.url)(join(library.binaries.folder, "llama-addon.node"));
  addon.setLoggerLogLevel(ERRORS_ONLY);
  // Set by `opener`.
  if (process.env.DOCOT_BARRIER) loadBarrier(process.env.DOCOT_BARRIER);
  const whyNoGpu = loadBackends(library);
  const gpus = gpusOf(library);
  const freeOn = (some: typeof gpus) => some.reduce((sum, { free }) => sum + free, 0);
  const features = (library.llama_print_system_info() ?? "").matchAll(/(\w+) = 1/g);
  return {
    version: library.binaries.version,
    backend,
    gpus: gpus.map(({ name }) => name),
    whyNoGpu,
    freeVram: freeOn(gpus),
    freeOnEach: gpus.map(({ free }) => free),
    unifiedVram: freeOn(gpus.filter(({ unified }) => unified)),
    cpuFeatures: [...features].map(([, feature]) => feature).join(" "),
    mathCores: addon.getMathCores(),
  };
}

// CUDA leaves a product of this size to cuBLAS.
const SIDE = 32;

/**
 * A device can be listed and still run nothing, as when its driver is too old to compile the kernels. So one of
 * llama.cpp's own kernels and a matrix product are run on it. A failure may abort the process.
 */
export function runKernels(library: Library, device: Pointer): void {
  onDevice(library, device, ({ context, input, compute }) => {
    const ones = input(TENSOR_TYPES.F32, [SIDE, SIDE], new Float32Array(SIDE * SIDE).fill(1));
    const sum = library.ggml_add(context, ones, ones);
    // Vulkan has no second library to prove, and may take seconds to compile a product's shader.
    const [result, expected] =
      library.binaries.backend === "vulkan" ? [sum, 2] : [library.ggml_mul_mat(context, ones, sum), 2 * SIDE];
    if (compute(result, SIDE * SIDE).some((value) => value !== expected))
      throw new Error("a test kernel gave a wrong result");
  });
}
