import { readdirSync, readFileSync } from "node:fs";
import os from "node:os";
import { posix } from "node:path";
import { codeOf } from "./errors.js";

type ReadFile = (path: string) => string | undefined;

export function readIfPresent(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return undefined;
  }
}

/** The CPU quota of a container or batch job, in cores. Node 20 sees the affinity mask but not this. */
export function cpuQuota(read: ReadFile = readIfPresent): number {
  const limits = [`${read("/sys/fs/cgroup/cpu/cpu.cfs_quota_us")} ${read("/sys/fs/cgroup/cpu/cpu.cfs_period_us")}`];
  for (let group = read("/proc/self/cgroup")?.match(/^0::(\/.*)$/m)?.[1] ?? "/"; ; group = posix.dirname(group)) {
    limits.push(read(posix.join("/sys/fs/cgroup", group, "cpu.max")) ?? "");
    if (group === "/") break;
  }
  const quotas = limits.map((limit) => {
    const [quota, period] = limit.trim().split(/\s+/);
    return Number(quota) / Number(period);
  });
  return Math.max(1, Math.floor(Math.min(...quotas.filter((cores) => cores > 0))));
}

export function availableCores(): number {
  return Math.min(os.availableParallelism(), cpuQuota());
}

export function availableMemory(): number {
  // macOS counts its file cache as used, though it gives it up on demand.
  const free = process.platform === "darwin" ? os.totalmem() * 0.7 : os.freemem();
  const limit = process.constrainedMemory() || Number.POSITIVE_INFINITY;
  return Math.min(free, limit - process.memoryUsage.rss());
}

/** Looking for a GPU costs llama.cpp a second. On Linux, there is none to find without a driver's device file. */
export function mayHaveGpu(): boolean {
  if (process.platform !== "linux") return true;
  try {
    return readdirSync("/dev").some((name) => /^(nv(idia|host|gpu|map)|dri$|dxg|kfd|mali|kgsl)/.test(name));
  } catch {
    return true;
  }
}

export function describeHardware() {
  return {
    platform: `${process.platform}-${process.arch}`,
    cpu: os.cpus()[0]?.model ?? "unknown",
    cores: availableCores(),
    memoryBytes: os.totalmem(),
  };
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
