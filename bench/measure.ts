import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { codeOf } from "../src/base/errors.js";

export interface Cost {
  seconds: number;
  megabytes: number;
  stderr: string;
}

// A sample takes a core from the run, and stalls every thread of a forward pass. So long runs are sampled less often.
const SAMPLE_GAP = { leastMs: 20, shareOfElapsed: 1 / 200 };

/** Adds up what `read` finds in the /proc folders of a process and its living descendants. */
function overTree(pid: number, read: (folder: string) => number): number {
  try {
    const children = readdirSync(`/proc/${pid}/task`).flatMap(
      (thread) => readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [],
    );
    return children.reduce((sum, child) => sum + overTree(Number(child), read), read(`/proc/${pid}`));
  } catch (error) {
    // A process or a thread ended while it was read.
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ESRCH") return 0;
    throw error;
  }
}

/** The kernel keeps each process's peak, so none falls between samples. */
export const treeBytes = (pid: number) =>
  overTree(pid, (folder) => 1024 * Number(readFileSync(`${folder}/status`, "utf8").match(/VmHWM:\s*(\d+)/)?.[1] ?? 0));

/** User and system time, with that of children which have ended. Linux counts it in hundredths. */
export const treeCpuSeconds = (pid: number) =>
  overTree(pid, (folder) => {
    const times = readFileSync(`${folder}/stat`, "utf8").split(") ").at(-1)?.split(" ").slice(11, 15) ?? [];
    return times.reduce((sum, time) => sum + Number(time) / 100, 0);
  });

/** Runs Node with these arguments, throwing away what it prints. Memory needs Linux. */
export async function measure(args: string[], { memory = true } = {}): Promise<Cost> {
  const start = performance.now();
  const child = spawn(process.execPath, args, { stdio: ["ignore", "ignore", "pipe"] });
  let [bytes, stderr] = [0, ""];
  child.stderr.setEncoding("utf8").on("data", (text) => {
    stderr += text;
  });
  const sample = () => {
    if (child.pid) bytes = Math.max(bytes, treeBytes(child.pid));
    sampler = setTimeout(sample, Math.max(SAMPLE_GAP.leastMs, SAMPLE_GAP.shareOfElapsed * (performance.now() - start)));
  };
  let sampler = memory ? setTimeout(sample, SAMPLE_GAP.leastMs) : undefined;
  const [status] = await once(child, "close");
  clearTimeout(sampler);
  if (status !== 0) throw new Error(`node ${args.join(" ")} ended with ${status}:\n${stderr}`);
  if (memory && bytes === 0) throw new Error("Peak memory is read from Linux's /proc, which this machine lacks.");
  return { seconds: (performance.now() - start) / 1000, megabytes: bytes / 1e6, stderr };
}
