import { randomUUID } from "node:crypto";
import { closeSync, fstatSync, openSync, readFileSync, readlinkSync, rmSync, writeSync } from "node:fs";
import { hostname } from "node:os";
import { codeOf } from "./errors.js";
import { isRunning } from "./machine.js";

export const HEARTBEAT_MS = 2000;
/** A holder that cannot be looked up from here is dead once its lock has had no heartbeat for this long. */
export const SILENCE_MS = 30_000;
/** An empty lock is either being written now, or its writer died at that moment. */
const EMPTY_MS = 2000;

export interface Holder {
  /** `pid@host@pid space@start time@token`. */
  text: string;
  beatAt: number;
}

function orUnknown(read: () => string | undefined): string {
  try {
    return read() ?? "";
  } catch {
    return "";
  }
}

/** Where a process id has its meaning: containers share a host's name but not its ids. Known on Linux only. */
const pidSpace = () =>
  orUnknown(() => readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim() + readlinkSync("/proc/self/ns/pid"));

/** Tells a process from a later one with its id. Linux only. */
const startOf = (pid: number) =>
  orUnknown(() => {
    const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").at(-1)?.split(" ");
    return fields?.[0] === "Z" ? "ended" : fields?.[19];
  });

/** Gives the function that tells whether this process has ended, even if its parent has not noticed or its id is used again. */
export function endOf(pid: number): () => boolean {
  const start = startOf(pid);
  return () => !isRunning(pid) || start === "ended" || startOf(pid) !== start;
}

export const newHolderText = () => [process.pid, hostname(), pidSpace(), startOf(process.pid), randomUUID()].join("@");

/** Through an open file, since NFS may answer a plain stat from its cache. */
export function readHolder(file: string): Holder | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r");
    return { text: readFileSync(descriptor, "utf8"), beatAt: fstatSync(descriptor).mtimeMs };
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "ESTALE"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** The time by the clock that stamps the lock, which on a shared file system is not this host's. */
function timeAt(file: string): number {
  const probe = `${file}.${randomUUID()}.part`;
  const descriptor = openSync(probe, "wx");
  try {
    return fstatSync(descriptor).mtimeMs;
  } finally {
    closeSync(descriptor);
    rmSync(probe, { force: true });
  }
}

/** Writes the holder's text over itself, so that the file system stamps the time. Gives false if it holds no more. */
export function beat(file: string, text: string): boolean {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "r+");
    if (readFileSync(descriptor, "utf8") !== text) return false;
    writeSync(descriptor, text, 0);
    return true;
  } catch (error) {
    // A full or stalled disk costs a heartbeat, not the lock.
    return codeOf(error) !== "ENOENT";
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** `unsure` turns into `dead` with time, unless the lock changes. */
export function stateOf(file: string, { text, beatAt }: Holder): "alive" | "dead" | "unsure" {
  const deadAfter = (silence: number) => (timeAt(file) - beatAt > silence ? "dead" : "unsure");
  const [id, host, space, start] = text.trim().split("@");
  const pid = Number(id);
  if (!host || !(pid > 0)) return deadAfter(EMPTY_MS);
  if (host !== hostname() || space !== pidSpace()) return deadAfter(SILENCE_MS);
  if (!isRunning(pid)) return "dead";
  const startNow = startOf(pid);
  if (!start || !startNow) return deadAfter(SILENCE_MS);
  return startNow === start ? "alive" : "dead";
}

export const nameOf = (holder: Holder) =>
  holder.text.includes("@") ? `Process ${holder.text.trim().split("@", 2).join("@")}` : "Another process";
