import { onTestFinished } from "vitest";
import { openHttpEngine } from "../../src/engines/http/engine.js";
import { nameServer } from "../../src/engines/http/name.js";

const QUICK_RETRIES = { attempts: 5, firstDelayMs: 2, longestDelayMs: 20 };

/** An engine that lasts as long as the test. */
export async function openServed(entry, options = {}) {
  const engine = await openHttpEngine(entry, options, QUICK_RETRIES);
  onTestFinished(() => engine.close());
  return engine;
}

/** A server's model, as runExperiment takes it. */
export async function servedModel(entry, options = {}) {
  return { ...(await nameServer(entry)), prepare: async () => () => openServed(entry, options) };
}

export function askServed(engine, prompt = {}, { maxTokens = 100, stop = [], ...routing } = {}) {
  const whole = { before: "", message: "hello", after: "", prefill: "", ...prompt };
  return engine.complete({ prompt: whole, maxTokens, stop }, { group: "g", prefixEnd: 0, ...routing });
}
