import { z } from "zod";
import { DocotError } from "../../base/errors.js";
import { text } from "../../base/fields.js";

export const PROFILE_NAMES = ["vllm", "llama-server", "sglang", "openai"] as const;
export type ProfileName = (typeof PROFILE_NAMES)[number];

/** One model behind one or more HTTP servers. */
export interface ServerEntry {
  /** `http(s)://HOST:PORT/v1`. Several endpoints share the load. */
  url: string | string[];
  /** What the server calls the model. Default: the URL's `#name`, or the only model served. */
  model?: string;
  /** What reports call it. Default: the last part of `model`. */
  name?: string;
  /** Default: detected. */
  profile?: ProfileName;
  /** Requests under way at each endpoint. Default: by profile. */
  concurrency?: number;
  /** The environment variable that holds the key. Default DOCOT_API_KEY. */
  keyEnv?: string;
  /** A Jinja file to use in place of the server's chat template, or `none` for a base model. */
  template?: string;
  /** Seconds that a request may stay silent, queueing included. Default 900. */
  timeout?: number;
  /** Seconds to wait for an endpoint to come back once all are dead. Default 600. */
  patience?: number;
}

export const DEFAULT_KEY_ENV = "DOCOT_API_KEY";

export const isServerUrl = (text: string) => /^\s*https?:\/\//i.test(text);

type Addresses = { urls: string[]; model?: string };

// No message here quotes the URL, which may hold a secret.
function readAddresses(url: ServerEntry["url"], model?: string): Addresses | { problem: string } {
  const texts = [url].flat().flatMap((list) => list.split(",").map((text) => text.trim()));
  if (texts.some((text) => /^[^#]*@|[?=]/.test(text)))
    return { problem: `must hold no password, key or query; a key belongs in ${DEFAULT_KEY_ENV}` };
  if (texts.length === 0 || !texts.every((text) => isServerUrl(text) && URL.canParse(text)))
    return { problem: "must be http(s)://HOST:PORT/v1, or several such with commas between" };

  const names = new Set([model, ...texts.map((text) => text.match(/#(.+)/)?.[1])].filter(Boolean));
  if (names.size > 1) return { problem: "must name one model, not several" };
  const urls = texts
    .map((text) => new URL(text))
    .map(({ origin, pathname }) => origin + (pathname.replace(/\/+$/, "") || "/v1"));
  return { urls: [...new Set(urls)], model: [...names][0] };
}

/** An entry's endpoints, each in one spelling, and its model if it names one. */
export function addressesOf({ url, model }: ServerEntry): Addresses {
  const read = readAddresses(url, model);
  if ("problem" in read) throw new DocotError(`A server's URL ${read.problem}.`, "See docs/servers.md.");
  return read;
}

const seconds = z.number({ error: "must be a number of seconds, above 0 and at most 86400" }).positive().max(86_400);

export const serverEntrySchema = z
  .strictObject({
    url: z.union([text, z.array(text)], {
      error: ({ input }) => (input == null ? "must be given for a server" : "must be a URL or a list of URLs"),
    }),
    model: text.optional(),
    name: text.optional(),
    profile: z.enum(PROFILE_NAMES, { error: `must be one of ${PROFILE_NAMES.join(", ")}` }).optional(),
    concurrency: z.int({ error: "must be a whole number from 1 to 4096" }).min(1).max(4096).optional(),
    // Capitals only, so that a key pasted here is refused before it is written to a run folder.
    keyEnv: text.regex(/^[A-Z_][A-Z\d_]*$/, "must be the name of an environment variable, in capitals").optional(),
    template: text.optional(),
    timeout: seconds.optional(),
    patience: seconds.optional(),
  })
  .superRefine(({ url, model }, context) => {
    const read = readAddresses(url, model);
    if ("problem" in read) context.addIssue({ code: "custom", path: ["url"], message: read.problem });
  }) satisfies z.ZodType<ServerEntry>;
