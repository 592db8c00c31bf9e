// Short cuts past node-llama-cpp's JavaScript, to its native addon. They lean on the pinned version's internals.
import childProcess from "node:child_process";
import { EventEmitter } from "node:events";
import { createRequire, syncBuiltinESMExports } from "node:module";
import { HostFailure } from "../local/host/failure.js";
import type { TokenizeText } from "./prompt-tokens.js";

interface Addon {
  AddonModel: new (
    path: string,
    options: { vocabOnly: boolean; gpuLayers: number },
  ) => { init(): Promise<boolean>; tokenize(text: string, control: boolean): Uint32Array; dispose(): Promise<void> };
  setLogger(): void;
  setLoggerLogLevel(level: number): void;
}

export interface Tokenizer {
  tokenize: TokenizeText;
  dispose(): Promise<void>;
}

export const INSTALL_BINARIES =
  "Install docot's optional dependencies too, on a platform that node-llama-cpp has binaries for.";

const loadAddon = (file: string): Addon => createRequire(import.meta.url)(file);

/** Stands in for the process that would try the binary, and says that it works. */
function passedTest() {
  const child = Object.assign(new EventEmitter(), { kill() {}, send() {} });
  setImmediate(() => {
    for (const type of ["ready", "done"]) child.emit("message", { type });
    child.emit("exit", 0);
  });
  return child;
}

/**
 * For a host's threads only. The library tries a binary in a child process first, which takes as long as importing it,
 * and which a host can do without once the backend is settled. Also gives the addon that `open` loaded.
 */
export async function openInHost<T>(skipTest: boolean, open: () => Promise<T>): Promise<[opened: T, addon: string]> {
  const [{ fork }, { dlopen }] = [childProcess, process];
  let addon = "";
  process.dlopen = (module, file, ...flags) => {
    if (file.endsWith("llama-addon.node")) addon = file;
    dlopen(module, file, ...flags);
  };
  if (skipTest) Object.assign(childProcess, { fork: passedTest });
  syncBuiltinESMExports();
  try {
    const opened = await open();
    // With no logger, errors are printed at once. One that waited for this thread would be lost in an abort.
    loadAddon(addon).setLogger();
    return [opened, addon];
  } finally {
    process.dlopen = dlopen;
    childProcess.fork = fork;
    syncBuiltinESMExports();
  }
}

/** llama.cpp's tokenizer alone. It spares importing the library and parsing the file again, and it touches no GPU. */
export async function openTokenizer(addonFile: string, modelPath: string): Promise<Tokenizer> {
  const addon = loadAddon(addonFile);
  addon.setLoggerLogLevel(0);
  const model = new addon.AddonModel(modelPath, { vocabOnly: true, gpuLayers: 0 });
  if (!(await model.init())) throw new HostFailure("its vocabulary cannot be read");
  return {
    tokenize: (text, control) => (text === "" ? [] : Array.from(model.tokenize(text, control))),
    dispose: () => model.dispose(),
  };
}
