// node-llama-cpp is the pinned source of llama.cpp's prebuilt libraries. Nothing is ever downloaded or compiled.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Backend } from "../../local/native-config.js";

export const INSTALL_BINARIES =
  "Install docot's optional dependencies too, on a platform that node-llama-cpp has binaries for.";

export interface Binaries {
  backend: Backend;
  folder: string;
  /** Such as "v0.9.0 (node-llama-cpp 3.22.3)". It is part of every trial's key. */
  version: string;
  /** The GPU backend's own library, then builds of it for older drivers. */
  gpuLibraries: string[];
}

const SYSTEMS: Partial<Record<NodeJS.Platform, string>> = { linux: "linux", darwin: "mac", win32: "win" };
const PLATFORM = `${SYSTEMS[process.platform]}-${process.arch === "arm" ? "armv7l" : process.arch}`;

function packageRoot(name: string): string | undefined {
  try {
    const fromLibrary = createRequire(createRequire(import.meta.url).resolve("node-llama-cpp"));
    return join(dirname(fromLibrary.resolve(`@node-llama-cpp/${name}`)), "..");
  } catch {
    return undefined;
  }
}

/** The path of a library, such as `ggml` for libggml.cuda.v0.9.0.so. */
export function libraryIn(folder: string, name: string): string | undefined {
  const spelling = new RegExp(`^(lib)?${name}(\\.[\\w.]+)?\\.(so|dylib|dll)$`);
  const file = existsSync(folder) ? readdirSync(folder).find((entry) => spelling.test(entry)) : undefined;
  return file && join(folder, file);
}

/** Gives nothing if this platform has no such build, or it is not installed. */
export function findBinaries(backend: Backend): Binaries | undefined {
  // Apple's own processors have one build, which runs on the CPU too.
  const build = backend === "cpu" && PLATFORM === "mac-arm64" ? "metal" : backend;
  const name = build === "cpu" ? PLATFORM : `${PLATFORM}-${build}`;
  const root = packageRoot(name);
  if (!root) return undefined;
  const folder = join(root, "bins", name);
  const read = (file: string) => JSON.parse(readFileSync(file, "utf8"));
  const { release } = read(join(folder, "_nlcBuildMetadata.json")).buildOptions.llamaCpp;
  const extension = packageRoot(`${name}-ext`);
  const places = [folder, ...(extension ? [join(extension, "bins", name, "fallback")] : [])];
  return {
    backend,
    folder,
    version: `${release} (node-llama-cpp ${read(join(root, "package.json")).version})`,
    gpuLibraries: places.flatMap((place) => libraryIn(place, `ggml-${backend}`) ?? []),
  };
}
