import { tryJson } from "../../base/parse-json.js";
import { retryAfterMs } from "../../base/retry.js";
import type { ApiKey } from "./api-key.js";

export type FaultKind =
  /** The prompt does not fit the context. */
  | "overflow"
  /** The server will never take this request, though it may take others. */
  | "refused"
  /** The key is wrong, or has run out of credit. */
  | "denied"
  /** No such path or model, or not the kind of server expected. */
  | "missing"
  | "busy"
  | "broken"
  /** The connection stands, and no text comes. */
  | "timeout"
  | "unreachable";

/** Why one exchange with a server failed. Its message is free of the key. */
export class Fault extends Error {
  readonly kind: FaultKind;
  readonly retryAfterMs: number;

  constructor(kind: FaultKind, message: string, retryAfterMs = 0) {
    super(message);
    this.kind = kind;
    this.retryAfterMs = retryAfterMs;
  }
}

export const isFault = (error: unknown, ...kinds: FaultKind[]): error is Fault =>
  error instanceof Fault && kinds.includes(error.kind);

const OVERFLOW =
  /context[ _](?:length|size|window)|maximum (?:model|allowed|prompt) length|(?:prompt|input) is too long/i;
const LONGEST_MESSAGE = 300;
/** Of a body that may run to megabytes. Indentation may make up most of its start. */
const LONGEST_SEARCHED = 20_000;

type ErrorFields = { message?: unknown; code?: unknown };
type ErrorBody = ErrorFields & { error?: ErrorFields; object?: unknown };

function kindOf(status: number, body: string): FaultKind {
  if ([401, 402, 403].includes(status) || body.includes("insufficient_quota")) return "denied";
  if (status === 429) return "busy";
  if (status < 400 || [404, 405, 501].includes(status)) return "missing";
  // llama-server's 500 about the context means that its slots filled a shared cache, which passes.
  if (status >= 500 || status === 408) return "broken";
  return OVERFLOW.test(body) ? "overflow" : "refused";
}

/** A server's own words, fit for a message. */
export const excerpt = (text: string, key: ApiKey) =>
  key
    .hide(text.slice(0, LONGEST_SEARCHED))
    .replace(/[\s\p{Cc}]+/gu, " ")
    .slice(0, LONGEST_MESSAGE);

/** Reads nested, flat and plain-text error bodies. */
export function faultOf(status: number, body: string, key: ApiKey, retryAfter?: string): Fault {
  // These often quote part of the key, which no search would find.
  if (status === 401 || status === 403) return new Fault("denied", `HTTP ${status}`);
  const parsed = tryJson(body).json as ErrorBody | null | undefined;
  const said = [parsed?.error?.message, parsed?.error, parsed?.message].find((field) => typeof field === "string");
  const message = `HTTP ${status} ${excerpt(said ?? body, key)}`.replace(/[ .]+$/, "");
  return new Fault(kindOf(status, body), message, retryAfterMs(retryAfter));
}

/** The status of an error that a stream carries after HTTP 200, if this event is one. */
export function streamedStatus(event: unknown): number | undefined {
  const body = event as ErrorBody | null | undefined;
  if (!body?.error && body?.object !== "error") return undefined;
  const code = Number((body.error ?? body).code);
  return code >= 400 && code < 600 ? code : 500;
}
