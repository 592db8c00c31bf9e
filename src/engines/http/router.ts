import { DocotError } from "../../base/errors.js";
import type { Completion, Request, Routing } from "../engine.js";
import { Balancer } from "./balancer.js";
import type { ClientPool } from "./client-pool.js";
import { completeOnce, tooSmall } from "./completion.js";
import { Fault } from "./fault.js";
import { type Endpoint, HealthMonitor, type HealthMonitorOptions } from "./health-monitor.js";
import { UsageMeter } from "./usage-meter.js";

const ATTEMPTS_BEFORE_MOVING = 3;
const MOST_FAILURES_IN_A_ROW = 50;

/** Sees each request through to an outcome, on whichever endpoints work. */
export class Router {
  readonly meter = new UsageMeter();
  salt?: string;
  readonly #pool: ClientPool;
  readonly #balancer: Balancer<Endpoint>;
  readonly #health: HealthMonitor;
  #failuresInARow = 0;

  constructor(options: Omit<HealthMonitorOptions, "balancer">) {
    const { pool, endpoints } = options;
    this.#pool = pool;
    this.#balancer = new Balancer(endpoints);
    this.#health = new HealthMonitor({ ...options, balancer: this.#balancer });
    pool.ended.addEventListener("abort", () => this.#balancer.refuseWaiting(pool.ended.reason));
  }

  get concurrency(): number {
    return this.#balancer.concurrency;
  }

  async complete(request: Request, routing: Routing): Promise<Completion> {
    try {
      const completion = await this.#completeWithRetries(request, routing);
      this.#failuresInARow = completion.status === "failed" ? this.#failuresInARow + 1 : 0;
      if (completion.status !== "failed" || this.#failuresInARow < MOST_FAILURES_IN_A_ROW) return completion;
      throw new DocotError(
        `${MOST_FAILURES_IN_A_ROW} requests in a row failed, the last with: ${completion.reason}.`,
        "Mend that and run the same command; finished trials are kept.",
      );
    } catch (error) {
      await this.#pool.end(error);
      throw this.#pool.ended.reason;
    }
  }

  /** Time spent waiting for a dead endpoint costs no attempts. */
  async #completeWithRetries(request: Request, { group, freshFrom, onFirstToken }: Routing): Promise<Completion> {
    const { policy, ended, waitToRetry } = this.#pool;
    const sendOptions = { fresh: freshFrom !== undefined, salt: this.salt, onFirstToken };
    for (let attempt = 1; ; attempt++) {
      ended.throwIfAborted();
      const endpoint = await this.#balancer.acquire(group);
      try {
        return await completeOnce(endpoint.connection, request, sendOptions, this.meter);
      } catch (fault) {
        if (ended.aborted || !(fault instanceof Fault)) throw fault;
        if (fault.kind === "overflow") return { ...tooSmall(fault.message), tryAgain: true };
        if (fault.kind === "refused") return { status: "failed", reason: fault.message };
        if (fault.kind !== "busy") this.#health.suspect(endpoint, fault);
        if (attempt === policy.attempts) return { status: "failed", reason: `${fault.message} (${attempt} attempts)` };
        if (attempt >= ATTEMPTS_BEFORE_MOVING) this.#balancer.moveAway(group, endpoint);
        // The place is kept meanwhile, so that a struggling server is sent less.
        await waitToRetry(endpoint.connection.client, fault, attempt);
      } finally {
        this.#balancer.release(endpoint, group);
      }
    }
  }
}
