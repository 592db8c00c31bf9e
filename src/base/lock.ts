import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { codeOf, DocotError, messageOf } from "./errors.js";
import type { RunOptions } from "./events.js";
import {
  beat,
  HEARTBEAT_MS,
  type Holder,
  nameOf,
  newHolderText,
  readHolder,
  SILENCE_MS,
  stateOf,
} from "./lock-holder.js";

const LOCK_FILE = ".lock";
/** Only the holder of this may remove a dead lock, or a slow process could remove the live one that replaced it. */
const takeoverOf = (file: string) => `${file}.takeover`;

const held = new Map<string, { text: string; beatAt: number; lost?: boolean }>();

function create(file: string, text: string): boolean {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, "wx");
    writeSync(descriptor, text);
    return true;
  } catch (error) {
    if (codeOf(error) === "EEXIST") return false;
    if (descriptor !== undefined) rmSync(file, { force: true });
    throw new DocotError(`Cannot write ${file}: ${messageOf(error)}.`, "Check the folder's room and permissions.");
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Makes the file this process's, or else gives the holder that is in the way. */
function take(file: string, text: string): Holder | undefined {
  while (!create(file, text)) {
    const holder = readHolder(file);
    if (!holder) continue;
    if (stateOf(file, holder) !== "dead") return holder;
    const rival = take(takeoverOf(file), text);
    if (rival) return rival;
    if (isDeepStrictEqual(readHolder(file), holder)) rmSync(file, { force: true });
    rmSync(takeoverOf(file), { force: true });
  }
  return undefined;
}

function renew(): void {
  for (const [folder, lock] of held) {
    if (lock.lost || Math.abs(Date.now() - lock.beatAt) < HEARTBEAT_MS) continue;
    lock.lost = !beat(join(folder, LOCK_FILE), lock.text);
    lock.beatAt = Date.now();
  }
}

/**
 * To be called before each write, since a process that was suspended may have been taken for dead. It also keeps up the
 * heartbeat during work that leaves timers no turn.
 */
export function confirmLock(folder: string): void {
  renew();
  for (const [path, { lost }] of held) {
    if (lost && path === resolve(folder))
      throw new DocotError(
        `This process no longer holds the lock on ${folder}, so it has stopped writing.`,
        "Once no other process works there, run the same command to resume.",
      );
  }
}

/** Keeps other writers out of a folder, and gives the function that lets them in again. */
export function acquireLock(folder: string): () => void {
  const file = resolve(folder, LOCK_FILE);
  const text = newHolderText();
  const holder = take(file, text);
  if (holder) {
    throw new DocotError(
      `${nameOf(holder)} is writing to ${folder}.`,
      `Wait for it, or delete ${join(folder, LOCK_FILE)} if it has ended.`,
    );
  }
  const path = resolve(folder);
  held.set(path, { text, beatAt: 0 });
  const heart = setInterval(renew, HEARTBEAT_MS / 2).unref();
  return () => {
    clearInterval(heart);
    held.delete(path);
    if (readHolder(file)?.text === text) rmSync(file, { force: true });
  };
}

/** Waits until it is clear whether a folder's lock is alive, so that a job requeued on another host is not refused. */
export async function settleLock(folder: string, { onEvent, signal }: RunOptions = {}): Promise<void> {
  const lock = resolve(folder, LOCK_FILE);
  for (const file of [lock, takeoverOf(lock)]) {
    const holder = readHolder(file);
    if (!holder) continue;
    for (let waited = 0; stateOf(file, holder) === "unsure"; waited += 100) {
      if (waited === 2 * HEARTBEAT_MS) {
        const message = `${nameOf(holder)} has left ${folder} locked. Waiting up to ${SILENCE_MS / 1000} s for a sign of life.`;
        onEvent?.({ type: "notice", message });
      }
      await sleep(100);
      signal?.throwIfAborted();
      if (waited > 2 * SILENCE_MS || !isDeepStrictEqual(readHolder(file), holder)) return;
    }
  }
}
