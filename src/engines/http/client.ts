import { createParser } from "eventsource-parser";
import { Agent, type Dispatcher, request } from "undici";
import type { z } from "zod";
import { codeOf, DocotError, messageOf } from "../../base/errors.js";
import type { ApiKey } from "./api-key.js";
import { Fault, faultOf, isFault, parseJson, streamedStatus } from "./fault.js";

// A server answers questions about itself without queueing them.
const LONGEST_LOOKUP_MS = 30_000;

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
    const text = await this.#send(url, body)
      .then((response) => response.text())
      .catch((error) => Promise.reject(this.#asFault(error)));
    const parsed = shape.safeParse(parseJson(text));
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

  /** Server-sent events. Leaving the loop hangs up, which makes the server stop generating. */
  async *events<T>(url: string, shape: z.ZodType<T>, body: object): AsyncGenerator<T> {
    const arrived: string[] = [];
    const parser = createParser({ onEvent: ({ data }) => arrived.push(data) });
    const decoder = new TextDecoder();
    try {
      for await (const bytes of await this.#send(url, body)) {
        parser.feed(decoder.decode(bytes, { stream: true }));
        for (const data of arrived.splice(0)) if (data && data !== "[DONE]") yield this.#readEvent(data, shape);
      }
    } catch (error) {
      throw this.#asFault(error);
    }
  }

  /** Aborts all that is under way. */
  close(): Promise<void> {
    return this.#agent.destroy();
  }

  async #send(url: string, body: object | undefined): Promise<Dispatcher.ResponseData["body"]> {
    const timeout = body ? this.#timeoutMs : Math.min(this.#timeoutMs, LONGEST_LOOKUP_MS);
    const response = await request(url, {
      dispatcher: this.#agent,
      method: body ? "POST" : "GET",
      headers: { ...this.key.headers, ...(body && { "content-type": "application/json" }) },
      body: body && JSON.stringify(body),
      headersTimeout: timeout,
      bodyTimeout: timeout,
    });
    if (response.statusCode === 200) return response.body;
    const retryAfter = response.headers["retry-after"]?.toString();
    throw faultOf(response.statusCode, await response.body.text(), this.key, retryAfter);
  }

  #readEvent<T>(data: string, shape: z.ZodType<T>): T {
    const event = parseJson(data);
    const status = streamedStatus(event);
    if (status) throw faultOf(status, data, this.key);
    const parsed = shape.safeParse(event);
    if (!parsed.success) throw new Fault("broken", "an unreadable event in the stream");
    return parsed.data;
  }

  #asFault(error: unknown): Fault {
    if (error instanceof Fault) return error;
    return new Fault("unreachable", this.key.hide(messageOf(error) || (codeOf(error) ?? "no connection")));
  }
}
