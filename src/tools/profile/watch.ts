import type { Completion, Engine, Request, Routing } from "../../engines/engine.js";

/** A request, when it was handed over, and the seconds from then to its first token and to its end. */
export interface Timed {
  request: Request;
  routing: Routing;
  completion: Completion;
  start: number;
  firstToken?: number;
  latency: number;
}

/** The same engine, with each request added to `timed` as it ends. */
export function watched(engine: Engine, clock: Clock, timed: Timed[]): Engine {
  return {
    info: engine.info,
    usage: engine.usage,
    capacity: engine.capacity,
    forks: engine.forks,
    close: () => engine.close(),
    async complete(request, routing) {
      const start = clock.now();
      let firstToken: number | undefined;
      // A request that is tried again calls this again, and the last call belongs to its reply.
      const onFirstToken = () => {
        firstToken = clock.now() - start;
      };
      const completion = await engine.complete(request, { ...routing, onFirstToken });
      timed.push({ request, routing, completion, start, firstToken, latency: clock.now() - start });
      return completion;
    },
  };
}

/** In seconds. */
export interface Clock {
  now(): number;
  /** Gives the function that cancels it. */
  after(seconds: number, ring: () => void): () => void;
}

export const REAL_CLOCK: Clock = {
  now: () => performance.now() / 1000,
  after(seconds, ring) {
    const timer = setTimeout(ring, 1000 * seconds);
    return () => clearTimeout(timer);
  },
};
