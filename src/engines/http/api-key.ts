import { DocotError } from "../../base/errors.js";
import { DEFAULT_KEY_ENV, type ServerEntry } from "./entry.js";

// Placeholder keys such as "123" or "none" turn up in honest text.
const SHORTEST_SECRET = 8;

/** The API key, if there is one. It leaves this class only as a header. */
export class ApiKey {
  readonly variable: string;
  readonly #value: string;

  constructor(variable: string, value: string) {
    this.variable = variable;
    this.#value = value;
  }

  get headers(): Record<string, string> {
    return this.#value ? { authorization: `Bearer ${this.#value}` } : {};
  }

  isIn(text: string): boolean {
    return this.#value.length >= SHORTEST_SECRET && text.includes(this.#value);
  }

  /** For messages. A reply is never altered. */
  hide(text: string): string {
    if (!this.#value) return text;
    const spellings = [this.#value, JSON.stringify(this.#value).slice(1, -1), encodeURIComponent(this.#value)];
    return [...new Set(spellings)].reduce((rest, spelling) => rest.replaceAll(spelling, "***"), text);
  }
}

export function readApiKey({ keyEnv, url, model }: ServerEntry): ApiKey {
  const variable = keyEnv ?? DEFAULT_KEY_ENV;
  const value = process.env[variable]?.trim() ?? "";
  if (keyEnv && !value)
    throw new DocotError(`keyEnv names ${keyEnv}, which is not set.`, "Set it to the server's key.");
  if (/[^ -~]/.test(value))
    throw new DocotError(`${variable} holds characters that no key has.`, "Set it to the key alone.");
  const key = new ApiKey(variable, value);
  if (key.isIn([url, model].join()))
    throw new DocotError("A server's URL holds the API key.", `Give the key in ${variable} alone.`);
  return key;
}
