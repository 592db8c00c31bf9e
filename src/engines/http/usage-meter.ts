import type { Usage } from "../engine.js";
import type { Reply } from "./reply.js";

/** What a server has said of its work. Times are each request's own, so those of requests in one batch overlap. */
export interface ServerTotals {
  /** Replies that did not say how much of the prompt was cached. `usage` counts their prompts as evaluated. */
  unreportedReuse: number;
  prefilledTokens: number;
  prefillSeconds: number;
  decodedTokens: number;
  decodeSeconds: number;
}

/** Adds up the work of a server's replies. */
export class UsageMeter {
  readonly usage: Usage = { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 };
  readonly reported: ServerTotals = {
    unreportedReuse: 0,
    prefilledTokens: 0,
    prefillSeconds: 0,
    decodedTokens: 0,
    decodeSeconds: 0,
  };

  add({ counts, chunks, timings }: Reply): void {
    const { usage, reported } = this;
    const { prompt = 0, cached = 0, generated = chunks } = counts;
    usage.evaluatedTokens += prompt - cached;
    usage.reusedTokens += cached;
    usage.generatedTokens += generated;
    if (counts.cached === undefined || counts.prompt === undefined) reported.unreportedReuse++;
    if (timings?.prompt_ms && timings.prompt_n) {
      reported.prefilledTokens += timings.prompt_n;
      reported.prefillSeconds += timings.prompt_ms / 1000;
    }
    if (timings?.predicted_ms && timings.predicted_n) {
      // The clock starts at the first token, which came of the prefill.
      reported.decodedTokens += timings.predicted_n - 1;
      reported.decodeSeconds += timings.predicted_ms / 1000;
    }
  }
}
