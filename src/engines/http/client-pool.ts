import { setMaxListeners } from "node:events";
import type { RunOptions } from "../../base/events.js";
import { backOff, describeRetries, RETRY_POLICY, type RetryPolicy } from "../../base/retry.js";
import { readApiKey } from "./api-key.js";
import { Client } from "./client.js";
import { explain } from "./connect.js";
import { addressesOf, type ServerEntry } from "./entry.js";
import { type Fault, isFault } from "./fault.js";
import { findModel } from "./model-card.js";

const DEFAULT_TIMEOUT_S = 900;

/** An entry's clients, and the one switch that ends all that they are doing. */
export interface ClientPool {
  clients: [Client, ...Client[]];
  policy: RetryPolicy;
  /** Its reason is what unfinished and later requests reject with. */
  ended: AbortSignal;
  end(reason: unknown): Promise<void>;
  notify(message: string): void;
  /** Waits before the next attempt. The user is told of an endpoint's first fault of each kind. */
  waitToRetry(client: Client, fault: Fault, attempt: number): Promise<void>;
}

export function openClientPool(entry: ServerEntry, { signal, onEvent }: RunOptions, policy: RetryPolicy): ClientPool {
  signal?.throwIfAborted();
  const key = readApiKey(entry);
  const timeoutMs = Math.ceil((entry.timeout ?? DEFAULT_TIMEOUT_S) * 1000);
  const clients = addressesOf(entry).urls.map((url) => new Client(url, key, timeoutMs)) as ClientPool["clients"];

  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  const interrupt = () => void end(signal?.reason);
  async function end(reason: unknown): Promise<void> {
    signal?.removeEventListener("abort", interrupt);
    controller.abort(reason);
    await Promise.all(clients.map((client) => client.close()));
  }
  signal?.addEventListener("abort", interrupt);

  const notify = (message: string) => onEvent?.({ type: "notice", message });
  const announced = new Set<string>();
  function waitToRetry({ url }: Client, { kind, message, retryAfterMs }: Fault, attempt: number): Promise<void> {
    // Other faults are announced if the endpoint is dropped for them.
    if (["busy", "broken", "timeout"].includes(kind) && !announced.has(`${url} ${kind}`))
      notify(`${url} answered with ${message}. ${describeRetries(policy, retryAfterMs)}`);
    announced.add(`${url} ${kind}`);
    return backOff(policy, attempt, retryAfterMs, controller.signal);
  }
  return { clients, policy, ended: controller.signal, end, notify, waitToRetry };
}

/** A step before any trial. A server that is busy or still loading is given time; all else fails at once. */
export async function retryAtStart<T>(
  { policy, ended, waitToRetry }: ClientPool,
  client: Client,
  step: () => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await step();
    } catch (error) {
      ended.throwIfAborted();
      if (!isFault(error, "busy", "broken") || attempt === policy.attempts) throw explain(error, client);
      await waitToRetry(client, error, attempt);
    }
  }
}

/** The only model that the entry's first endpoint serves. */
export async function askModelName(entry: ServerEntry, options: RunOptions): Promise<string> {
  const pool = openClientPool(entry, options, RETRY_POLICY);
  const [client] = pool.clients;
  try {
    return (await retryAtStart(pool, client, () => findModel(client, undefined))).id;
  } finally {
    await pool.end(undefined);
  }
}
