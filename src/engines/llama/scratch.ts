import { mkdtempSync, readdirSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isRunning } from "../../base/machine.js";

const RAM_DISK = "/dev/shm";
const PREFIX = "docot-states-";

export function removeScratch(folder: string): void {
  try {
    rmSync(folder, { recursive: true, force: true });
  } catch {
    // Another user's folder, on a shared machine.
  }
}

function createIn(parent: string, wantedBytes: number): string | undefined {
  try {
    // A killed run cannot clean up, and on a RAM disk its files would hold memory until the next boot.
    for (const name of readdirSync(parent).filter((name) => name.startsWith(PREFIX))) {
      if (!isRunning(Number.parseInt(name.slice(PREFIX.length), 10))) removeScratch(join(parent, name));
    }
    const { bavail, bsize } = statfsSync(parent);
    return bavail * bsize >= wantedBytes ? mkdtempSync(join(parent, `${PREFIX}${process.pid}-`)) : undefined;
  } catch {
    return undefined;
  }
}

/** A private folder for state files, in memory if there is room. Gives nothing if none can be made. */
export function createScratch(wantedBytes: number, spareMemory: number): string | undefined {
  return (spareMemory >= wantedBytes ? createIn(RAM_DISK, wantedBytes) : undefined) ?? createIn(tmpdir(), 0);
}
