import { createParser } from "eventsource-parser";
import { Agent, type Dispatcher, request } from "undici";
import type { z } from "zod";
import { codeOf, DocotError, messageOf } from "../../base/errors.js";
import { describeIssue } from "../../base/json-file.js";
import { tryJson } from "../../base/parse-json.js";
import type { ApiKey } from "./api-key.js";
import { excerpt, Fault, faultOf, isFault, streamedStatus } from "./fault.js";

// A server answers questions about itself without queueing them.
const LONGEST_LOOKUP_MS = 30_000;
// A stream is read to its end so that its connection can be used again, which is not worth a longer wait.
const LONGEST_GOODBYE_MS = 1000;

export interface Received<T> {
  event: T;
  /** False if the server ignored `stream`, and this is its whole reply. */
  streamed: boolean;
}

/** undici's own timeouts start anew with any byte, a keep-alive too. This one does only on `timer.refresh()`. */
function deadline(milliseconds: number) {
  const controller = new AbortController();
  const expire = () => controller.abort(new Fault("timeout", `nothing for ${milliseconds / 1000} s`));
  return { signal: controller.signal, expire, timer: setTimeout(expire, milliseconds) };
}

/** HTTP to one endpoint. A failed exchange is thrown as a Fault. Redirects are not followed. */
export class Client {
  /** Ends in /v1, as a rule. */
  readonly url: string;
  /** Where a server's own routes are, beside /v1. */
  readonly root: string;
  readonly key: ApiKey;
  readonly #timeoutMs: number;
  readonly #agent = new Agent();

  constructor(url: string, key: ApiKey, timeoutMs: number) {
    this.url = url;
    this.root = url.replace(/\/v1$/, "");
    this.key = key;
    this.#timeoutMs = timeoutMs;
  }

  /** A POST if there is a body, else a GET. */
  async json<T>(url: string, shape: z.ZodType<T>, body?: object): Promise<T> {
    const { signal, timer } = deadline(body ? this.#timeoutMs : Math.min(this.#timeoutMs, LONGEST_LOOKUP_MS));
    const text = await this.#send(url, body, signal)
      .then((response) => response.text())
      .catch((error) => Promise.reject(this.#asFault(signal.reason ?? error)))
      .finally(() => clearTimeout(timer));
    const parsed = shape.safeParse(tryJson(text).json);
    if (!parsed.success) throw new Fault("missing", `an unexpected answer at ${new URL(url).pathname}`);
    // Names, versions and templates all end up in a run folder.
    if (this.key.isIn(JSON.stringify(parsed.data)))
      throw new DocotError(`${this.url} describes itself with the API key.`, `Give ${this.key.variable} another key.`);
    return parsed.data;
  }

  /** For routes that only some versions or settings have. */
  async jsonIfServed<T>(url: string, shape: z.ZodType<T>): Promise<T | undefined> {
    try {
      return await this.json(url, shape);
    } catch (error) {
      if (isFault(error, "missing")) return undefined;
      throw error;
    }
  }

  /**
   * Server-sent events. Leaving the loop hangs up, which makes the server stop generating. Only an event that
   * `isProgress` puts off the timeout.
   */
  async *events<T>(
    url: string,
    shape: z.ZodType<T>,
    body: object,
    isProgress: (event: T) => boolean,
  ): AsyncGenerator<Received<T>> {
    const arrived: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => arrived.push(data) });
    const decoder = new TextDecoder();
    const { signal, expire, timer } = deadline(this.#timeoutMs);
    let goodbye: NodeJS.Timeout | undefined;
    let unstreamed: string | undefined = "";
    try {
      for await (const bytes of await this.#send(url, body, signal)) {
        const text = decoder.decode(bytes, { stream: true });
        parser.feed(text);
        unstreamed = unstreamed === undefined || arrived.length > 0 ? undefined : unstreamed + text;
        for (const data of arrived.splice(0)) {
          if (data === "[DONE]") goodbye ??= setTimeout(expire, LONGEST_GOODBYE_MS);
          if (!data || data === "[DONE]") continue;
          const event = this.#readEvent(data, shape);
          if (isProgress(event)) timer.refresh();
          yield { event, streamed: true };
        }
      }
      if (unstreamed !== undefined) yield { event: this.#readWhole(unstreamed, shape), streamed: false };
    } catch (error) {
      if (!(goodbye && signal.aborted)) throw this.#asFault(signal.reason ?? error);
    } finally {
      clearTimeout(timer);
      clearTimeout(goodbye);
    }
  }

  /** Aborts all that is under way. */
  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #send(url: string, body: object | undefined, signal: AbortSignal): Promise<Dispatcher.ResponseData["body"]> {
    const response = await request(url, {
      dispatcher: this.#agent,
      method: body ? "POST" : "GET",
      headers: { ...this.key.headers, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
      signal,
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    if (response.statusCode === 200) return response.body;
    const retryAfter = response.headers["retry-after"]?.toString();
    throw faultOf(response.statusCode, await response.body.text(), this.key, retryAfter);
  }

  #readEvent<T>(data: string, shape: z.ZodType<T>): T {
    const { json: event, fault } = tryJson(data);
    const status = streamedStatus(event);
    if (status) throw faultOf(status, data, this.key);
    const parsed = shape.safeParse(event);
    if (parsed.success) return parsed.data;
    const cause = fault ?? describeIssue(parsed.error);
    throw new Fault("broken", `an unreadable event (${cause}): ${excerpt(data, this.key)}`);
  }

  #readWhole<T>(text: string, shape: z.ZodType<T>): T {
    if (!tryJson(text).fault) return this.#readEvent(text, shape);
    if (/^\s*(:|data:|event:|$)/.test(text)) throw new Fault("broken", "a stream that ended before its first event");
    throw new Fault("missing", `neither a stream of events nor JSON: ${excerpt(text, this.key)}`);
  }

  #asFault(error: unknown): Fault {
    if (error instanceof Fault) return error;
    return new Fault("unreachable", this.key.hide(messageOf(error) || (codeOf(error) ?? "no connection")));
  }
}
