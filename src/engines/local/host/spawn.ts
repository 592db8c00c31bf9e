import { type ChildProcess, spawn } from "node:child_process";
import { existsSync } from "node:fs";
import { packageFile } from "../../../base/installation.js";
import { availableCores } from "../../../base/machine.js";

export interface HostSpec {
  /** The workers' script. */
  script: string;
  /** How many are expected. More may be started. */
  workers: number;
  env?: Record<string, string>;
}

// Node cannot lower a limit itself, and a core dump would hold the model and its cache.
const WITHOUT_CORE_DUMPS = existsSync("/bin/sh") ? ["/bin/sh", "-c", 'ulimit -c 0; exec "$@"', "sh"] : [];

export function spawnHost({ script, workers, env }: HostSpec): ChildProcess {
  const host = packageFile("dist/engines/local/host/main.js");
  const [command, ...args] = [...WITHOUT_CORE_DUMPS, process.execPath, host, script];
  return spawn(command as string, args, {
    stdio: ["ignore", "pipe", "pipe", "ipc"],
    serialization: "advanced",
    windowsHide: true,
    env: {
      ...process.env,
      // Each worker decodes on one of libuv's threads, and there would be only four.
      UV_THREADPOOL_SIZE: String(Math.max(workers, availableCores()) + 4),
      // On an abort, llama.cpp would first attach a debugger.
      GGML_NO_BACKTRACE: "1",
      ORT_DISABLE_TELEMETRY: "1",
      ...env,
    },
  });
}
