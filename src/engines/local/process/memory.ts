import { readIfPresent } from "../../../base/machine.js";

export interface ProcessMemory {
  /** What it has to itself now, and what it had at its peak. */
  ownBytes: number;
  peakOwnBytes: number;
  /** Resident bytes of each mapped part of a file. Other threads and processes may map the same pages. */
  mapped: Map<string, number>;
}

const sum = (values: Iterable<number>) => [...values].reduce((total, value) => total + value, 0);
const field = (text: string, name: string) =>
  1024 * Number(text.match(new RegExp(`^${name}:\\s*(\\d+)`, "m"))?.[1] ?? 0);

/** Only Linux tells mapped files apart. Elsewhere they count as the process's own. */
export function processMemory(read = readIfPresent): ProcessMemory {
  const mapped = new Map<string, number>();
  let inFiles = 0;
  for (const region of read("/proc/self/smaps")?.split(/^(?=[\da-f]+-[\da-f]+ )/m) ?? []) {
    const [, , offset, device, inode] = region.split(/\s+/, 5);
    if (inode === "0") continue;
    const key = `${device} ${inode} ${offset}`;
    const bytes = field(region, "Rss") - field(region, "Anonymous");
    mapped.set(key, Math.max(mapped.get(key) ?? 0, bytes));
    inFiles += bytes;
  }
  const status = read("/proc/self/status") ?? "";
  const now = field(status, "VmRSS") || process.memoryUsage.rss();
  const peak = field(status, "VmHWM") || 1024 * process.resourceUsage().maxRSS;
  return { ownBytes: now - inFiles, peakOwnBytes: peak - inFiles, mapped };
}

/** The main process's own peak may date from a conversion or an earlier engine, so it counts as it is now. */
export function totalMemory(main: ProcessMemory, children: ProcessMemory[]): number {
  const mapped = new Map<string, number>();
  for (const [key, bytes] of [main, ...children].flatMap((one) => [...one.mapped]))
    mapped.set(key, Math.max(mapped.get(key) ?? 0, bytes));
  return main.ownBytes + sum(children.map((child) => child.peakOwnBytes)) + sum(mapped.values());
}
