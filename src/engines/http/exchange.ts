import { DocotError } from "../../base/errors.js";
import { type Completion, promptText, type Request } from "../engine.js";
import type { Client } from "./client.js";
import { Fault } from "./fault.js";
import type { ServerInfo } from "./profiles/profile.js";
import { chunkShape, type Reply, readReply } from "./reply.js";
import type { UsageMeter } from "./usage-meter.js";
import type { ServerVocabulary } from "./vocabulary.js";

/** How requests go to one endpoint: as token ids if there is a vocabulary, else as a chat message or as text. */
export interface Connection {
  client: Client;
  model: string;
  server: ServerInfo;
  vocabulary?: ServerVocabulary;
  chat: boolean;
  limitField: "max_tokens" | "max_completion_tokens";
}

// No tokenizer packs prose this tightly, so a smaller count means that the server cut the prompt.
const MOST_CHARACTERS_PER_TOKEN = 10;
// A BOS, and SentencePiece's opening space.
const MOST_ADDED_TOKENS = 2;
// Servers keep a few positions of the context free.
const MOST_RESERVED_POSITIONS = 16;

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

/** How one request is made, beside what it asks. */
export interface SendOptions {
  /** Nothing may come from the server's cache. */
  fresh?: boolean;
  /** Only requests with the same salt share the cache. */
  salt?: string;
  onFirstToken?: () => void;
}

/** One exchange with the server. */
export async function exchange(
  connection: Connection,
  { prompt, maxTokens, stop }: Request,
  sendOptions: SendOptions = {},
): Promise<Reply> {
  const { client, model, server, vocabulary, chat, limitField } = connection;
  const sent = vocabulary ? await vocabulary.tokenize(prompt) : promptText(prompt);
  // Asked for more, servers refuse, lower the limit unannounced, or drop the prompt's start.
  const room = vocabulary ? server.context - sent.length - 1 : maxTokens;
  if (room < 1) throw new Fault("overflow", `${sent.length} tokens, where the context holds ${server.context}`);

  const stream = client.events(`${client.url}/${chat ? "chat/completions" : "completions"}`, chunkShape, {
    model,
    ...(chat ? { messages: [{ role: "user", content: sent }] } : { prompt: sent }),
    [limitField]: Math.min(maxTokens, room),
    ...(sendOptions.salt && { cache_salt: sendOptions.salt }),
    ...server.fields(sendOptions.fresh ?? false),
    stream: true,
  });
  const reply = await readReply(stream, stop, sendOptions.onFirstToken);
  if (reply.counts.prompt !== undefined) checkPromptCount(connection, sent, reply.counts.prompt);
  else if (vocabulary) reply.counts.prompt = sent.length;
  if (client.key.isIn(`${reply.text} ${reply.model}`)) throw new Fault("refused", "the reply holds the API key");
  return reply;
}

/** Runs a request once, and adds its work to `meter`. */
export async function ask(
  connection: Connection,
  request: Request,
  sendOptions: SendOptions,
  meter: UsageMeter,
): Promise<Completion> {
  const reply = await exchange(connection, request, sendOptions);
  meter.add(reply);
  const { text, endedBy, counts, chunks } = reply;
  const { prompt: promptTokens = 0, generated = chunks } = counts;

  if (endedBy === "rule") return { status: "complete", reply: text, promptTokens, replyTokens: generated };
  if (endedBy === "model") {
    // Servers that take token ids count the end token, which is no part of the reply.
    const replyTokens = connection.vocabulary ? Math.max(0, generated - 1) : generated;
    const end = connection.server.shownEnds?.find((spelling) => text.endsWith(spelling)) ?? "";
    return { status: "complete", reply: text.slice(0, text.length - end.length), promptTokens, replyTokens };
  }
  if (generated >= request.maxTokens) return { status: "truncated", reply: text, promptTokens, replyTokens: generated };
  if (counts.generated === undefined)
    throw new Fault("refused", "the reply hit a limit, and the server did not say which");
  // A failed trial is run again on resuming; a skipped one only if the context has changed.
  if (connection.vocabulary && promptTokens + generated < connection.server.context - MOST_RESERVED_POSITIONS)
    throw new Fault(
      "refused",
      `the server allows a reply only ${generated} tokens; raise its limit or lower --max-tokens`,
    );
  return { status: "skipped", reason: "the server's context filled up before the reply ended; raise it" };
}
