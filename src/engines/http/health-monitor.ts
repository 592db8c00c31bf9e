import { DocotError, messageOf } from "../../base/errors.js";
import { backOff } from "../../base/retry.js";
import type { Balancer } from "./balancer.js";
import type { ClientPool } from "./client-pool.js";
import { type CheckedConnection, explain } from "./connect.js";
import { Fault, isFault } from "./fault.js";

export interface Endpoint {
  connection: CheckedConnection;
  limit: number;
}

export interface HealthMonitorOptions {
  pool: ClientPool;
  endpoints: Endpoint[];
  balancer: Balancer<Endpoint>;
  patienceSeconds: number;
  /** Connects anew, and throws unless the endpoint still serves the run's model. */
  reconnect(endpoint: Endpoint): Promise<CheckedConnection>;
}

const CHECKS_BEFORE_DROPPING = 2;
// So that a server is found within about 8 seconds of its return.
const MOST_DOUBLINGS = 5;

const mayPass = (problem: unknown) => isFault(problem, "busy", "broken", "timeout", "unreachable");

/** Checks an endpoint after a fault, drops it while it is dead, and ends the pool if all of them stay dead. */
export class HealthMonitor {
  readonly #options: HealthMonitorOptions;
  readonly #dropped = new Map<Endpoint, unknown>();
  #deadline: NodeJS.Timeout | undefined;

  constructor(options: HealthMonitorOptions) {
    this.#options = options;
    options.pool.ended.addEventListener("abort", () => clearTimeout(this.#deadline));
  }

  /** The endpoint gets no request until it has shown that it works: a restart may have brought another model. */
  suspect(endpoint: Endpoint, fault: Fault): void {
    const { balancer, pool } = this.#options;
    if (balancer.healthOf(endpoint) !== "up") return;
    balancer.setHealth(endpoint, "checking");
    this.#revive(endpoint, fault).catch(pool.end);
  }

  async #revive(endpoint: Endpoint, fault: Fault): Promise<void> {
    const { pool, balancer, reconnect } = this.#options;
    if (fault.retryAfterMs > 0) await backOff(pool.policy, 1, fault.retryAfterMs, pool.ended);
    for (let check = 1; ; check++) {
      try {
        endpoint.connection = await reconnect(endpoint);
        break;
      } catch (problem) {
        pool.ended.throwIfAborted();
        if (check >= CHECKS_BEFORE_DROPPING) this.#drop(endpoint, problem);
        await backOff(
          pool.policy,
          Math.min(check, MOST_DOUBLINGS),
          problem instanceof Fault ? problem.retryAfterMs : 0,
          pool.ended,
        );
      }
    }
    if (this.#dropped.delete(endpoint)) pool.notify(`${endpoint.connection.client.url} is back.`);
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    balancer.setHealth(endpoint, "up");
  }

  #drop(endpoint: Endpoint, problem: unknown): void {
    const { pool, balancer, endpoints, patienceSeconds } = this.#options;
    const { client } = endpoint.connection;
    const why = messageOf(problem).replace(/\.$/, "");
    const isNew = !this.#dropped.has(endpoint);
    this.#dropped.set(endpoint, problem);
    const noneLeft = this.#dropped.size === endpoints.length;
    const wait = noneLeft && mayPass(problem) ? ` Waiting up to ${patienceSeconds} s.` : "";
    if (isNew) pool.notify(`${client.url} is dropped until it works again: ${why}.${wait}`);
    balancer.setHealth(endpoint, "dropped");
    if (!noneLeft) return;

    if (![...this.#dropped.values()].some(mayPass)) throw explain(problem, client);
    const gaveUp = new DocotError(
      `No endpoint has worked for ${patienceSeconds} s; ${client.url} failed with: ${why}.`,
      "Start the server and run the same command; finished trials are kept.",
    );
    this.#deadline ??= setTimeout(() => void pool.end(gaveUp), patienceSeconds * 1000);
  }
}
