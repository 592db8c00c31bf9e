/** What `untilSettled` knows of an edge so far. */
export interface EdgeProgress {
  edge: "reasoning" | "instruction";
  items: number;
  /** What the bets show of the share of answers that its size's treatment changes. */
  interval: [number, number];
  settled?: "present" | "absent";
}

export interface Progress {
  type: "progress";
  /** What is under way. Events with one label belong to one piece of work, which ends when `done` reaches `total`. */
  label: string;
  /** With tokens, `total` is an estimate of the most that there can be. */
  unit: "bytes" | "trials" | "tokens";
  done: number;
  total: number;
  /** Tokens evaluated or generated since this piece of work began. */
  tokens?: number;
  /** With `untilSettled`. `total` is then the most that there can be, and falls as arms stop. */
  edges?: EdgeProgress[];
}

const RETELL_EVERY_MS = 5000;

/** Repeats a progress event until the work ends, since one reply can take many minutes. */
export function retelling<T>(work: Promise<T>, tell: () => void): Promise<T> {
  const timer = setInterval(tell, RETELL_EVERY_MS);
  return work.finally(() => clearInterval(timer));
}

export type RunEvent = Progress | { type: "notice"; message: string };

export interface RunOptions {
  onEvent?: (event: RunEvent) => void;
  /** Stops the run. Finished trials are kept, and the same spec resumes. */
  signal?: AbortSignal;
  /** Opens no connection, except to a server that the spec names. HF_HUB_OFFLINE=1 does the same. */
  offline?: boolean;
}
