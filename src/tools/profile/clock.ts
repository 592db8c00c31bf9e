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
