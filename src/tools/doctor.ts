import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isOffline } from "../base/download.js";
import { messageOf } from "../base/errors.js";
import { hubToken } from "../base/hub/access.js";
import { cachePath, DOCOT_VERSION } from "../base/installation.js";
import { availableMemory, describeHardware } from "../base/machine.js";
import type { BackendFacts } from "../engines/llama/describe-backend.js";
import { isOnnxInstalled } from "../engines/onnx/library.js";

/** What llama.cpp would run on, or why it cannot be loaded. */
export const llamaBackend = (): Promise<BackendFacts | { error: string }> =>
  import("../engines/llama/describe-backend.js")
    .then(({ describeBackend }) => describeBackend())
    .catch((error) => ({ error: messageOf(error) }));

/** If llama.cpp cannot be loaded at all, `llamaBackend` says why. */
const backendChecks = () =>
  import("../engines/llama/describe-backend.js").then(
    ({ checkBackends }) => checkBackends(),
    () => [],
  );

const cpuKernels = () =>
  import("../engines/llama/describe-backend.js").then(({ describeKernels }) => describeKernels()).catch(() => null);

function bytesIn(path: string): number {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return readdirSync(path).reduce((sum, name) => sum + bytesIn(join(path, name)), 0);
}

/** What a run on this machine would find. It opens no connection. */
export async function checkup() {
  const path = cachePath();
  // Before the kernels are compiled into it.
  const cache = { path, exists: existsSync(path), bytes: bytesIn(path) };
  return {
    docot: DOCOT_VERSION,
    node: process.versions.node,
    ...describeHardware(),
    freeMemoryBytes: availableMemory(),
    llama: await llamaBackend(),
    backends: await backendChecks(),
    onnxInstalled: isOnnxInstalled(),
    cache,
    kernels: await cpuKernels(),
    offline: isOffline({}),
    hubTokenSet: hubToken() !== undefined,
  };
}
