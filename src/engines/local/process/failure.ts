import { stripVTControlCharacters } from "node:util";
import { DocotError, OutOfMemory } from "../../../base/errors.js";

const SHORT_OF_MEMORY =
  /out of (\w+ )?memory|OutOf\w+Memory|bad_alloc|(failed to|unable to|cannot) alloc|insufficient memory|not enough V?RAM|too large for the available/i;
const TELLS_OF_FAILURE = /error|assert|fail|invalid|unsupported|what\(\)|\.(c|cpp|cu|m):\d+: /i;
// Lines this far apart are about different things.
const BURST_MS = 1000;
// A large process takes a while to end.
const STALE_MS = 10_000;
const KEPT_CHARACTERS = 16_384;

/** Why a model's process died, or a task in it threw. The message is one line. */
export class ProcessFailure extends Error {
  readonly outOfMemory: boolean;
  /** The message, and all that the process printed just before. */
  readonly evidence: string;

  constructor(cause: string, evidence = "") {
    super(stripVTControlCharacters(cause).replace(/\s+/g, " ").trim().replace(/\.$/, "").slice(0, 400));
    this.evidence = stripVTControlCharacters(`${cause}\n${evidence}`);
    this.outOfMemory = SHORT_OF_MEMORY.test(this.evidence);
  }
}

/** What a process printed last. The user never sees it, but for the line that explains a failure. */
export class LastWords {
  #text = "";
  #at = 0;

  add(text: string): void {
    if (performance.now() - this.#at > BURST_MS) this.#text = "";
    this.#text = (this.#text + text).slice(-KEPT_CHARACTERS);
    this.#at = performance.now();
  }

  get #recent(): string {
    return performance.now() - this.#at < STALE_MS ? this.#text : "";
  }

  /** The first error names the cause; those after it only say that something failed. */
  get #cause(): string | undefined {
    return this.#recent.split("\n").find((line) => TELLS_OF_FAILURE.test(line));
  }

  ofThrow(reason: string): ProcessFailure {
    return new ProcessFailure(this.#cause ?? reason, `${reason}\n${this.#recent}`);
  }

  ofExit(code: number | null, signal: string | null): ProcessFailure {
    if (signal === "SIGKILL") return new ProcessFailure("killed by SIGKILL, as when the system runs out of memory");
    return new ProcessFailure([signal ?? `exit status ${code}`, this.#cause].filter(Boolean).join(": "), this.#recent);
  }
}

export const USE_LESS_MEMORY =
  "Lower --workers, --sequences, --context or --max-tokens, or use a smaller quantisation.";

/** Turns a process's failure to load a model into the user's error. Other errors stay as they are. */
export function startFailure(error: unknown, problem: string, remedy: string): unknown {
  if (!(error instanceof ProcessFailure)) return error;
  const message = `${problem}: ${error.message}.`;
  return error.outOfMemory ? new OutOfMemory(message, USE_LESS_MEMORY) : new DocotError(message, remedy);
}
