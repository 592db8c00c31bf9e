import { continuationTokens, NO_TOKENS } from "../continuation.js";
import { type Completion, type Prompt, type Request, UNKNOWN_CONTEXT } from "../engine.js";
import { type Connection, encode, exchange, type SendOptions } from "./exchange.js";
import { excerpt, Fault } from "./fault.js";
import type { Reply } from "./reply.js";
import type { UsageMeter } from "./usage-meter.js";

// Servers keep a few positions of the context free.
const MOST_RESERVED_POSITIONS = 16;

export const tooSmall = (details: string) => ({
  status: "skipped" as const,
  reason: `the server's context is too small (${details}); raise it`,
});

/** A model that ends its turn at once still writes its end token. A chat API that counts more has held text back. */
function refuseIfWithheld({ chat }: Connection, { text, counts: { generated = 0 } }: Reply): void {
  if (text !== "" || generated === 1 || (generated > 1 && !chat)) return;
  throw new Fault("refused", `the server sent no text, and counted ${generated} tokens`);
}

/** For a reply that a limit ended short of the one asked for. */
function cutShort({ server }: Connection, { counts: { prompt, generated } }: Reply): Completion {
  if (generated === undefined) throw new Fault("refused", "the reply hit a limit, and the server did not say which");
  if (prompt === undefined || server.context === UNKNOWN_CONTEXT) {
    const reason = `the server cut the reply off after ${generated} tokens; raise its context or its limit on replies`;
    return { status: "skipped", reason, tryAgain: true };
  }
  if (prompt + generated >= server.context - MOST_RESERVED_POSITIONS)
    return { status: "skipped", reason: "the server's context filled up before the reply ended; raise it" };
  throw new Fault(
    "refused",
    `the server allows a reply only ${generated} tokens; raise its limit or lower --max-tokens`,
  );
}

/** Runs a request once, and adds its work to `meter`. What is not the model's own reply is thrown as a Fault. */
export async function completeOnce(
  connection: Connection,
  { prompt, maxTokens, stop, sampling, score }: Request,
  sendOptions: SendOptions,
  meter: UsageMeter,
): Promise<Completion> {
  if (score !== undefined) return scoreOnce(connection, prompt, score, sendOptions, meter);
  const { client, server, vocabulary } = connection;
  const sent = await encode(connection, prompt);
  // Asked for more, servers refuse, lower the limit unannounced, or drop the prompt's start.
  const room = vocabulary ? server.context - sent.length - 1 : maxTokens;
  if (room < 1) return tooSmall(`${sent.length} tokens, where the context holds ${server.context}`);

  const reply = await exchange(connection, sent, { maxTokens: Math.min(maxTokens, room), stop, sampling }, sendOptions);
  meter.add(reply);
  const { text, endedBy, counts, chunks, refusal } = reply;
  const { prompt: promptTokens = 0, generated = chunks } = counts;
  if (refusal) throw new Fault("refused", `the server refused to answer: ${excerpt(refusal, client.key)}`);

  if (endedBy === "rule") return { status: "complete", reply: text, promptTokens, replyTokens: generated };
  if (endedBy === "model") {
    refuseIfWithheld(connection, reply);
    // Servers that take token ids count the end token, which is no part of the reply.
    const replyTokens = vocabulary ? Math.max(0, generated - 1) : generated;
    const end = server.shownEnds?.find((spelling) => text.endsWith(spelling)) ?? "";
    return { status: "complete", reply: text.slice(0, text.length - end.length), promptTokens, replyTokens };
  }
  if (generated >= maxTokens) return { status: "truncated", reply: text, promptTokens, replyTokens: generated };
  return cutShort(connection, reply);
}

/** The log-probability of a text after a prompt. The server is sent both as one prompt. */
export async function scoreOnce(
  { server, vocabulary }: Connection,
  prompt: Prompt,
  text: string,
  { fresh = false }: SendOptions,
  meter: UsageMeter,
): Promise<Completion> {
  if (!vocabulary || !server.logprobs) throw new Fault("refused", "the server cannot score a given text");
  const given = await vocabulary.tokenize(prompt);
  const scored = await continuationTokens((whole) => vocabulary.tokenize(whole), prompt, given, text);
  if (!scored) throw new Fault("refused", NO_TOKENS);

  const tokens = [...given, ...scored];
  const logprobs = await server.logprobs(tokens, given.length, fresh);
  meter.usage.evaluatedTokens += tokens.length;
  const found = logprobs.filter((logprob) => typeof logprob === "number");
  if (found.length !== scored.length)
    throw new Fault("refused", `the server scored ${found.length} of the text's ${scored.length} tokens`);
  const logprob = found.reduce((sum, term) => sum + term, 0);
  return { status: "complete", reply: "", promptTokens: given.length, replyTokens: scored.length, logprob };
}
