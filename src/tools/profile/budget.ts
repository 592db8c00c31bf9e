import type { Clock } from "./watch.js";

// To close the engine, and to print.
const RESERVED_SECONDS = 3;

/** Work was stopped by its time limit or by the user. */
export class Stopped extends Error {}

/** The time that a profile may take. */
export class Budget {
  readonly seconds: number;
  readonly #clock: Clock;
  readonly #start: number;
  readonly #interruption?: AbortSignal;

  constructor(seconds: number, clock: Clock, interruption?: AbortSignal) {
    this.seconds = seconds;
    this.#clock = clock;
    this.#start = clock.now();
    this.#interruption = interruption;
  }

  get used(): number {
    return this.#clock.now() - this.#start;
  }

  get interrupted(): boolean {
    return this.#interruption?.aborted ?? false;
  }

  get left(): number {
    return this.interrupted ? 0 : Math.max(0, this.seconds - RESERVED_SECONDS - this.used);
  }

  /** The signal fires after `longest` seconds, at the budget's end, or on an interruption. */
  async within<T>(longest: number, work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    if (this.left === 0) throw new Stopped();
    const controller = new AbortController();
    const stop = () => controller.abort(new Stopped());
    const cancel = this.#clock.after(Math.min(longest, this.left), stop);
    this.#interruption?.addEventListener("abort", stop);
    try {
      return await work(controller.signal);
    } catch (error) {
      throw controller.signal.reason ?? error;
    } finally {
      cancel();
      this.#interruption?.removeEventListener("abort", stop);
    }
  }
}
