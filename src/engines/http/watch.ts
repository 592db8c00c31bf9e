import { DocotError, messageOf } from "../../base/errors.js";
import { backOff } from "./backoff.js";
import type { Balancer } from "./balancer.js";
import { type Connection, explain } from "./connect.js";
import { type Fault, isFault } from "./fault.js";
import type { Line } from "./line.js";

export interface Endpoint {
  connection: Connection;
  limit: number;
}

export interface WatchSetting {
  line: Line;
  endpoints: Endpoint[];
  balancer: Balancer<Endpoint>;
  patienceSeconds: number;
  /** Connects anew, and throws unless the endpoint still serves the run's model. */
  reconnect(endpoint: Endpoint): Promise<Connection>;
  notify(message: string): void;
}

const CHECKS_BEFORE_DROPPING = 2;
// So that a server is found within about 8 seconds of its return.
const MOST_DOUBLINGS = 5;

const mayPass = (problem: unknown) => isFault(problem, "busy", "broken", "unreachable");

/** Checks an endpoint after a fault, drops it while it is dead, and ends the line if all of them stay dead. */
export class Watch {
  readonly #setting: WatchSetting;
  readonly #dropped = new Map<Endpoint, unknown>();
  #deadline: NodeJS.Timeout | undefined;

  constructor(setting: WatchSetting) {
    this.#setting = setting;
    setting.line.ended.addEventListener("abort", () => clearTimeout(this.#deadline));
  }

  /** The endpoint gets no request until it has shown that it works: a restart may have brought another model. */
  suspect(endpoint: Endpoint, fault: Fault): void {
    const { balancer, line } = this.#setting;
    if (balancer.healthOf(endpoint) !== "up") return;
    balancer.setHealth(endpoint, "checking");
    this.#revive(endpoint, fault).catch(line.end);
  }

  async #revive(endpoint: Endpoint, fault: Fault): Promise<void> {
    const { line, balancer, reconnect, notify } = this.#setting;
    if (fault.retryAfterMs > 0) await backOff(line.policy, 1, fault, line.ended);
    for (let check = 1; ; check++) {
      try {
        endpoint.connection = await reconnect(endpoint);
        break;
      } catch (problem) {
        line.ended.throwIfAborted();
        if (check >= CHECKS_BEFORE_DROPPING) this.#drop(endpoint, problem);
        await backOff(line.policy, Math.min(check, MOST_DOUBLINGS), problem, line.ended);
      }
    }
    if (this.#dropped.delete(endpoint)) notify(`${endpoint.connection.client.url} is back.`);
    clearTimeout(this.#deadline);
    this.#deadline = undefined;
    balancer.setHealth(endpoint, "up");
  }

  #drop(endpoint: Endpoint, problem: unknown): void {
    const { line, balancer, endpoints, patienceSeconds, notify } = this.#setting;
    const { client } = endpoint.connection;
    const why = messageOf(problem).replace(/\.$/, "");
    if (!this.#dropped.has(endpoint)) notify(`${client.url} is dropped until it works again: ${why}.`);
    this.#dropped.set(endpoint, problem);
    balancer.setHealth(endpoint, "dropped");
    if (this.#dropped.size < endpoints.length) return;

    if (![...this.#dropped.values()].some(mayPass)) throw explain(problem, client);
    const gaveUp = new DocotError(
      `No endpoint has worked for ${patienceSeconds} s; ${client.url} failed with: ${why}.`,
      "Start the server and run the same command; finished trials are kept.",
    );
    this.#deadline ??= setTimeout(() => void line.end(gaveUp), patienceSeconds * 1000);
  }
}
