import { readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join, resolve } from "node:path";
import { codeOf, DocotError } from "./errors.js";
import { isRunning } from "./machine.js";

const LOCK_FILE = ".lock";

const held = new Set<string>();

function isAbandoned(file: string): boolean {
  const [pid, host] = readFileSync(file, "utf8").split("@");
  // An empty file is either being written now, or its writer died at that moment.
  if (!host) return Date.now() - statSync(file).mtimeMs > 2000;
  if (host !== hostname()) return false;
  // In a container, the dead process may have had the id that this one has now.
  return Number(pid) === process.pid ? !held.has(file) : !isRunning(Number(pid));
}

/** Keeps other writers out of a folder, and gives the function that lets them in again. */
export function acquireLock(folder: string): () => void {
  const file = resolve(folder, LOCK_FILE);
  try {
    writeFileSync(file, `${process.pid}@${hostname()}`, { flag: "wx" });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    if (!isAbandoned(file)) {
      throw new DocotError(
        `Process ${readFileSync(file, "utf8")} is writing to ${folder}.`,
        `Wait for it, or delete ${join(folder, LOCK_FILE)} if it has ended.`,
      );
    }
    rmSync(file, { force: true });
    return acquireLock(folder);
  }
  held.add(file);
  return () => {
    held.delete(file);
    rmSync(file, { force: true });
  };
}
