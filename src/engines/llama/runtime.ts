import { getLlama, type Llama, LlamaLogLevel, type LlamaModel, type LlamaModelOptions } from "node-llama-cpp";
import { DocotError, messageOf } from "../../base/errors.js";
import type { Backend } from "../local/native-config.js";
import { INSTALL_BINARIES } from "./addon.js";

export interface Runtime {
  llama: Llama;
  loadModel(options: LlamaModelOptions): Promise<LlamaModel>;
}

/** The library tries its binary in a child process, which would inherit flags such as --input-type and fail on them. */
async function withoutNodeFlags<T>(work: () => Promise<T>): Promise<T> {
  const flags = process.execArgv.splice(0);
  try {
    return await work();
  } finally {
    process.execArgv.push(...flags);
  }
}

/** Loads the prebuilt llama.cpp. It never downloads or compiles one. */
export function openLlama(backend: Backend | "auto", onError = (_message: string) => {}): Promise<Llama> {
  return withoutNodeFlags(() =>
    getLlama({
      gpu: backend === "cpu" ? false : backend,
      build: "never",
      skipDownload: true,
      progressLogs: false,
      maxThreads: 1,
      // At any lower level, logs can reach stdout.
      logLevel: LlamaLogLevel.error,
      logger: (_, message) => onError(message.trim()),
    }),
  );
}

/** llama.cpp in this process, for work that needs no weights. Models run in hosts. */
export async function openRuntime(backend: Backend | "auto"): Promise<Runtime> {
  // The first error that llama.cpp logs names the cause; those after it only say that loading failed.
  let firstError: string | undefined;
  const llama = await openLlama(backend, (message) => {
    firstError ??= message;
  }).catch((error) => {
    throw new DocotError(`Cannot load llama.cpp (${backend}): ${messageOf(error)}.`, INSTALL_BINARIES);
  });

  async function loadModel(options: LlamaModelOptions): Promise<LlamaModel> {
    try {
      return await llama.loadModel(options);
    } catch (error) {
      throw new DocotError(
        `llama.cpp cannot load ${options.modelPath}: ${firstError ?? messageOf(error)}.`,
        "Check that the file is a whole GGUF of a language model, and that it fits in memory.",
      );
    }
  }

  return { llama, loadModel };
}
