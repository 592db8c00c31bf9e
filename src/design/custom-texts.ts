// The functions of a custom arm are a user's code, and may be asynchronous.
import { isAsyncFunction } from "node:util/types";
import { DocotError, messageOf } from "../base/errors.js";
import type { Item } from "../tasks/item.js";
import type { Arm } from "./arms.js";

/** Planning does not wait. What such a function gives is known only once its trial is run. */
export const NOT_AWAITED = { skip: "the arm's function is asynchronous" };

/** Functions that gave a promise. They may cost money, so they are not called again merely to plan. */
const promising = new WeakSet<object>();

const failure = (arm: Arm, item: Item, error: unknown) =>
  new DocotError(`The arm "${arm.name}" failed on item ${item.id}: ${messageOf(error)}.`, "Mend its function.");

function asText(result: unknown): string {
  if (typeof result === "string") return result.trim();
  throw new Error(`it gave ${result}, not text`);
}

export function textNow<A extends unknown[]>(arm: Arm, item: Item, write: (...args: A) => unknown, ...args: A) {
  if (isAsyncFunction(write) || promising.has(write)) return NOT_AWAITED;
  try {
    const result = write(...args);
    if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") return asText(result);
    promising.add(write);
    // If it fails, the trial that needs it says so.
    Promise.resolve(result).catch(() => {});
    return NOT_AWAITED;
  } catch (error) {
    throw failure(arm, item, error);
  }
}

export async function awaitedText(arm: Arm, item: Item, call: () => unknown): Promise<string> {
  try {
    return asText(await call());
  } catch (error) {
    throw failure(arm, item, error);
  }
}
