import { DocotError } from "../../base/errors.js";
import { type Prompt, promptText, type Request } from "../engine.js";
import { chunkShape, piecesOf } from "./chunk.js";
import type { Client } from "./client.js";
import { excerpt, Fault } from "./fault.js";
import { GREEDY, type ServerInfo } from "./profiles/profile.js";
import { type Reply, readReply } from "./reply.js";
import type { ServerVocabulary } from "./vocabulary.js";

/** How requests go to one endpoint: as token ids if there is a vocabulary, else as a chat message or as text. */
export interface Connection {
  client: Client;
  model: string;
  /** What the first reply that named the model called it. */
  namesInReplies: Set<string>;
  server: ServerInfo;
  vocabulary?: ServerVocabulary;
  chat: boolean;
  limitField: "max_tokens" | "max_completion_tokens";
  /** It has refused temperature 0, as OpenAI's reasoning models do. */
  refusesGreedy?: boolean;
}

// No tokenizer packs prose this tightly, so a smaller count means that the server cut the prompt.
const MOST_CHARACTERS_PER_TOKEN = 10;
// A BOS, and SentencePiece's opening space.
const MOST_ADDED_TOKENS = 2;

function checkPromptCount({ client, chat }: Connection, sent: number[] | string, counted: number): void {
  if (typeof sent !== "string") {
    if (counted === sent.length) return;
    throw new DocotError(
      `${client.url} was sent ${sent.length} prompt tokens and counted ${counted}.`,
      "Point docot at the server itself, or at a proxy that leaves prompts alone.",
    );
  }
  if (counted < Math.floor(sent.length / MOST_CHARACTERS_PER_TOKEN))
    throw new Fault("overflow", `the server cut the prompt to ${counted} tokens`);
  if (!chat && counted > Buffer.byteLength(sent) + MOST_ADDED_TOKENS)
    throw new DocotError(
      `${client.url} puts a chat format of its own around plain text.`,
      'Remove "template" from its entry and use --placement user.',
    );
}

function checkModelNames({ client, namesInReplies: known }: Connection, { models }: Reply): void {
  if (known.size === 0) for (const name of models) known.add(name);
  const other = [...models].find((name) => !known.has(name));
  if (other === undefined) return;
  throw new DocotError(
    `${client.url} now replies as the model "${excerpt(other, client.key)}", not "${[...known].at(-1)}". No such reply was stored.`,
    "Serve the first model again, under a name that stands for it alone, and run the same command; finished trials are kept.",
  );
}

/** How one request is made, beside what it asks. */
export interface SendOptions {
  /** Nothing may come from the server's cache. */
  fresh?: boolean;
  /** Only requests with the same salt share the cache. */
  salt?: string;
  onFirstToken?: () => void;
}

export const encode = async ({ vocabulary }: Connection, prompt: Prompt) =>
  vocabulary ? vocabulary.tokenize(prompt) : promptText(prompt);

/** An API that refuses temperature 0 may refuse its very name, so it is sent only what differs from the defaults. */
function decodingFields({ server, refusesGreedy }: Connection, sampling: Request["sampling"], fresh: boolean): object {
  const fields = { ...server.fields(fresh), ...(sampling && server.sampled(sampling)) };
  if (!refusesGreedy) return fields;
  const defaults: Record<string, number> = { ...GREEDY, temperature: sampling ? 1 : 0 };
  return Object.fromEntries(Object.entries(fields).filter(([name, value]) => value !== defaults[name]));
}

/** One exchange with the server. */
export async function exchange(
  connection: Connection,
  sent: number[] | string,
  { maxTokens, stop, sampling }: Omit<Request, "prompt">,
  { fresh = false, salt, onFirstToken }: SendOptions = {},
): Promise<Reply> {
  const { client, model, chat, limitField } = connection;
  const body = {
    model,
    ...(chat ? { messages: [{ role: "user", content: sent }] } : { prompt: sent }),
    [limitField]: maxTokens,
    ...(salt && { cache_salt: salt }),
    ...decodingFields(connection, sampling, fresh),
    stream: true,
  };
  const url = `${client.url}/${chat ? "chat/completions" : "completions"}`;
  const stream = client.events(url, chunkShape, body, (chunk) => piecesOf(chunk).length > 0);
  const reply = await readReply(stream, stop, onFirstToken);
  if (client.key.isIn([reply.text, ...reply.models].join(" ")))
    throw new Fault("refused", "the reply holds the API key");
  checkModelNames(connection, reply);
  if (reply.counts.prompt !== undefined) checkPromptCount(connection, sent, reply.counts.prompt);
  else if (typeof sent !== "string") reply.counts.prompt = sent.length;
  return reply;
}
