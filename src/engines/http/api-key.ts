import { DocotError } from "../../base/errors.js";
import { DEFAULT_KEY_ENV, type ServerEntry } from "./entry.js";

// Placeholder keys such as "123" or "none" turn up in honest text.
const SHORTEST_SECRET = 8;

/** Servers cut a key short, or wrap it over lines. A piece of this length is hidden too. */
const SHORTEST_PIECE = 12;
const ESCAPE = /(?:\\+u00|\\+x|%(?:25)*)([\da-f]{2})|&(?:amp;)*(?:#x([\da-f]{1,4})|#(\d{1,4})|([a-z]+));|\\+/gi;
const ENTITIES: Record<string, string> = {
  amp: "&",
  lt: "<",
  gt: ">",
  quot: '"',
  apos: "'",
  sol: "/",
  plus: "+",
  equals: "=",
};

/** Undoes the escapes of JSON, URLs and HTML, however often they were applied. */
const unescaped = (text: string) =>
  text.replace(ESCAPE, (whole, byte, hex, decimal, name) => {
    if (name) return Object.hasOwn(ENTITIES, name) ? (ENTITIES[name] as string) : whole;
    if (byte || hex) return String.fromCharCode(Number.parseInt(byte || hex, 16));
    return decimal ? String.fromCharCode(Number(decimal)) : "";
  });

/** In lower case. Base64 has three for each alphabet, by where the key starts, and their ends depend on what is around it. */
function spellingsOf(key: string): string[] {
  if (key.length < SHORTEST_SECRET) return [];
  const inBase64 = (["base64", "base64url"] as const).flatMap((alphabet) =>
    [0, 1, 2].map((before) =>
      Buffer.from(" ".repeat(before) + key)
        .toString(alphabet)
        .slice(Math.ceil((before * 4) / 3), Math.floor(((before + key.length) * 4) / 3)),
    ),
  );
  return [unescaped(key), Buffer.from(key).toString("hex"), ...inBase64].map((text) => text.toLowerCase());
}

/** The API key, if there is one. It leaves this class only as a header. */
export class ApiKey {
  readonly variable: string;
  readonly #value: string;
  readonly #spellings: string[];

  constructor(variable: string, value: string) {
    this.variable = variable;
    this.#value = value;
    this.#spellings = spellingsOf(value);
  }

  get headers(): Record<string, string> {
    return this.#value ? { authorization: `Bearer ${this.#value}` } : {};
  }

  /** Only the whole key counts, since a piece of "sk-1111…" may be a model's honest answer. */
  isIn(text: string): boolean {
    const plain = this.#value && unescaped(text).toLowerCase();
    return this.#spellings.some((spelling) => plain.includes(spelling));
  }

  /** For messages. A reply is never altered. */
  hide(text: string): string {
    if (this.#spellings.length === 0) return this.#value ? text.replaceAll(this.#value, "***") : text;
    const plain = unescaped(text);
    const length = Math.min(SHORTEST_PIECE, ...this.#spellings.map((spelling) => spelling.length));
    const hidden = plain.split("");
    for (let at = 0; at + length <= plain.length; at++) {
      const piece = plain.slice(at, at + length).toLowerCase();
      if (this.#spellings.some((spelling) => spelling.includes(piece))) hidden.fill("\0", at, at + length);
    }
    return hidden.includes("\0") ? hidden.join("").replace(/\0+/g, "***") : text;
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
