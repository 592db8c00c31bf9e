import { DocotError } from "../../base/errors.js";
import type { Completion, Request, Routing } from "../engine.js";
import { ask } from "./asker.js";
import { backOff } from "./backoff.js";
import { Balancer } from "./balancer.js";
import { Fault } from "./fault.js";
import type { Line } from "./line.js";
import { Meter } from "./meter.js";
import { type Endpoint, Watch, type WatchSetting } from "./watch.js";

const ATTEMPTS_BEFORE_MOVING = 3;
const MOST_FAILURES_IN_A_ROW = 50;

/** Sees each request through to an outcome, on whichever endpoints work. */
export class Fleet {
  readonly meter = new Meter();
  salt?: string;
  readonly #line: Line;
  readonly #balancer: Balancer<Endpoint>;
  readonly #watch: Watch;
  #failuresInARow = 0;

  constructor(setting: Omit<WatchSetting, "balancer">) {
    const { line, endpoints } = setting;
    this.#line = line;
    this.#balancer = new Balancer(endpoints);
    this.#watch = new Watch({ ...setting, balancer: this.#balancer });
    line.ended.addEventListener("abort", () => this.#balancer.refuseWaiting(line.ended.reason));
  }

  get places(): number {
    return this.#balancer.places;
  }

  async complete(request: Request, routing: Routing): Promise<Completion> {
    try {
      const completion = await this.#persist(request, routing);
      this.#failuresInARow = completion.status === "failed" ? this.#failuresInARow + 1 : 0;
      if (completion.status !== "failed" || this.#failuresInARow < MOST_FAILURES_IN_A_ROW) return completion;
      throw new DocotError(
        `${MOST_FAILURES_IN_A_ROW} requests in a row failed, the last with: ${completion.reason}.`,
        "Mend that and run the same command; finished trials are kept.",
      );
    } catch (error) {
      await this.#line.end(error);
      throw this.#line.ended.reason;
    }
  }

  /** Time spent waiting for a dead endpoint costs no attempts. */
  async #persist(request: Request, { group, freshFrom, onFirstToken }: Routing): Promise<Completion> {
    const { policy, ended } = this.#line;
    const manner = { fresh: freshFrom !== undefined, salt: this.salt, onFirstToken };
    for (let attempt = 1; ; attempt++) {
      ended.throwIfAborted();
      const endpoint = await this.#balancer.acquire(group);
      try {
        return await ask(endpoint.connection, request, manner, this.meter);
      } catch (fault) {
        if (ended.aborted || !(fault instanceof Fault)) throw fault;
        if (fault.kind === "overflow")
          return { status: "skipped", reason: `the server's context is too small (${fault.message}); raise it` };
        if (fault.kind === "refused") return { status: "failed", reason: fault.message };
        if (fault.kind !== "busy") this.#watch.suspect(endpoint, fault);
        if (attempt === policy.attempts) return { status: "failed", reason: `${fault.message} (${attempt} attempts)` };
        if (attempt >= ATTEMPTS_BEFORE_MOVING) this.#balancer.moveAway(group, endpoint);
        // The place is kept meanwhile, so that a struggling server is sent less.
        await backOff(policy, attempt, fault, ended);
      } finally {
        this.#balancer.release(endpoint, group);
      }
    }
  }
}
