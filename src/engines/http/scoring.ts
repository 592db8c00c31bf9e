import { continuationTokens, NO_TOKENS } from "../continuation.js";
import type { Completion, Prompt } from "../engine.js";
import type { Connection, SendOptions } from "./exchange.js";
import { Fault } from "./fault.js";
import type { UsageMeter } from "./usage-meter.js";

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
