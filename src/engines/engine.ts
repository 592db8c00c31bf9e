import type { NativeConfig } from "./local/native-config.js";

/**
 * A prompt is these four texts in order. `before` and `after` come from the chat template and may hold control
 * tokens. `message` and `prefill` are plain text, even where they spell one out.
 */
export interface Prompt {
  before: string;
  message: string;
  after: string;
  prefill: string;
}

export const promptText = ({ before, message, after, prefill }: Prompt) => before + message + after + prefill;

export interface SamplingSettings {
  /** Above 0. */
  temperature: number;
  topP?: number;
  topK?: number;
}

export interface Sampling extends SamplingSettings {
  /** Under 2^31, which every server takes. */
  seed: number;
}

/** All that can change a reply. */
export interface Request {
  prompt: Prompt;
  maxTokens: number;
  /** Regular expressions, as `stopRule` applies them. */
  stop: string[];
  /** Default: decoding is greedy. */
  sampling?: Sampling;
  /** The model writes nothing, and the completion has this text's `logprob`. */
  score?: string;
}

/** What the caller knows about other requests. It decides where and how work is done, never what is asked. */
export interface Routing {
  /** Requests of one group share long prefixes, and are best run together. */
  group: string;
  /** Many groups share the prompt's text up to here. */
  prefixEnd: number;
  /** From here on the prompt must be evaluated afresh, even if it is cached. */
  freshFrom?: number;
  /** A text that will have to be scored. If the reply begins with it, an engine may give its `logprob` at no cost. */
  willScore?: string;
  /** For profiling. An engine that cannot see the first token never calls it. */
  onFirstToken?: () => void;
}

export type Completion =
  | { status: "complete" | "truncated"; reply: string; promptTokens: number; replyTokens: number; logprob?: number }
  | {
      status: "skipped" | "failed";
      reason: string;
      /** Skipped for a limit other than `EngineInfo.context`, so a later run cannot tell whether it still holds. */
      tryAgain?: true;
    };

export interface ChatTemplate {
  source: string;
  bos: string;
  eos: string;
}

export type Facts = Record<string, string | number | boolean>;

/** How a model is run on this machine. A server takes none of these. */
export interface EngineOptions {
  workers?: number;
  threads?: number;
  sequences?: number;
  context?: number;
  /** One sequence and no reuse: the oracle and baseline for the tuned mode. */
  plain?: boolean;
  gpu?: "auto" | "off" | "on" | "cuda" | "vulkan" | "metal";
  /** A native config's name, or a file such as `docot bench --save` writes. */
  nativeConfig?: string;
  /** For the profiler. It beats the config but not the flags, and is never lowered to fit in memory. */
  tuning?: Partial<NativeConfig>;
  /** The numerics that the run folder holds this model's trials with. */
  recorded?: Facts;
  thinking?: "auto" | "on" | "off";
  chat?: "auto" | "off";
  /** The limits on a reply, and on one that thinks. The context must hold them. */
  maxTokens?: number;
  thinkingTokens?: number;
  /** The default context grows by at least this much, for given chains. */
  chainTokens?: number;
}

/** Of a server that does not tell. */
export const UNKNOWN_CONTEXT = Number.MAX_SAFE_INTEGER;

export interface EngineInfo {
  weightsSha256: string;
  /** With an adapter, `weightsSha256` is made of these two. */
  adapter?: { sha256: string; baseSha256: string };
  /** Such as Q8_0, if the engine can tell. */
  quantisation?: string;
  template: ChatTemplate | null;
  /** Set if the engine can neither continue the model's turn nor take plain text, so that a prefill must be empty. */
  chatOnly?: boolean;
  /** What it cannot do, of all that a request may ask. */
  cannot?: { greedy?: boolean; topK?: boolean; score?: boolean };
  /** Whatever besides weights and request can change a reply. */
  numerics: Facts;
  /** The most tokens in a prompt and its reply. It decides only which requests are skipped. See `UNKNOWN_CONTEXT`. */
  context: number;
  /** How it runs. For a local engine, the whole native config in effect. */
  settings: Facts;
}

export interface Usage {
  /** Prompt tokens put through the model, padding included. */
  evaluatedTokens: number;
  /** Prompt tokens taken from a cache. */
  reusedTokens: number;
  generatedTokens: number;
}

/** Where the time went, summed over all workers. */
export interface Passes {
  prefillSeconds: number;
  decodeSeconds: number;
  /** The part of both that was spent outside the model's forward pass, if the engine can tell. */
  hostSeconds?: number;
  /** Forward passes of either kind. */
  count: number;
  /** Tokens in all of them, padding included. */
  rows: number;
  /** Replies under way, summed over the decoding passes. */
  busySequences: number;
  /** The replies that those passes had room for. */
  offeredSequences: number;
}

export interface Memory {
  /** The peak so far, over all of the engine's processes. */
  ramBytes: number;
  /** Missing on a CPU. */
  vramBytes?: number;
}

export interface Engine {
  readonly info: EngineInfo;
  readonly usage: Usage;
  /** Missing for a server, as is `memory`. */
  readonly passes?: Passes;
  memory?(): Promise<Memory>;
  /** How many groups to have under way to keep the engine busy. */
  readonly capacity: number;
  /** A request can start from the prompt of one that is still running. */
  readonly forks?: boolean;
  /** It is built to give the same reply to the same request, whatever else it is doing. */
  readonly exact?: boolean;
  /** A request that fails resolves as `failed`. It rejects only if the engine is closed or can no longer work. */
  complete(request: Request, routing: Routing): Promise<Completion>;
  /** Drops unfinished requests. Safe to call twice. */
  close(): Promise<void>;
}
