import { DocotError } from "../../base/errors.js";
import type { Facts } from "../engine.js";
import type { Client } from "./client.js";
import type { ProfileName, ServerEntry } from "./entry.js";
import { type Connection, encode, exchange } from "./exchange.js";
import { Fault, isFault } from "./fault.js";
import { findModel, type ModelCard } from "./model-card.js";
import { OLLAMA_FINGERPRINT, ollamaPenalty } from "./ollama.js";
import { llamaServer } from "./profiles/llama-server.js";
import { openai, type ServerProfile } from "./profiles/profile.js";
import { sglang } from "./profiles/sglang.js";
import { vllm } from "./profiles/vllm.js";
import type { Reply } from "./reply.js";
import { ServerVocabulary } from "./vocabulary.js";

const PROFILES: Record<ProfileName, ServerProfile> = { vllm, "llama-server": llamaServer, sglang, openai };
const PROFILE_OF_OWNER: Record<string, ProfileName> = { vllm: "vllm", llamacpp: "llama-server", sglang: "sglang" };

/** An endpoint that has just shown that it can generate. */
export interface CheckedConnection extends Connection {
  weights: Facts;
  numerics: Facts;
  /** Set if the server applies one that requests cannot turn off. */
  repetitionPenalty?: number | "unknown";
}

/** Asks for a word. */
async function probe(connection: Connection): Promise<Reply> {
  const prompt = { before: "", message: "a", after: "", prefill: "" };
  try {
    // Some hosted APIs take no lower limit than 16.
    return await exchange(connection, await encode(connection, prompt), {
      maxTokens: connection.chat ? 16 : 1,
      stop: [],
    });
  } catch (error) {
    const names = (field: string) => isFault(error, "refused") && error.message.includes(field);
    if (names("max_completion_tokens") && connection.limitField === "max_tokens")
      connection.limitField = "max_completion_tokens";
    else if (names("temperature") && !connection.refusesGreedy) connection.refusesGreedy = true;
    else throw error;
    return probe(connection);
  }
}

/** Finds out what an endpoint is and serves. */
export async function connect(client: Client, { model, profile, template }: ServerEntry): Promise<CheckedConnection> {
  // Not every chat API lists its models.
  const card: ModelCard = profile === "openai" && model ? { id: model } : await findModel(client, model);
  const engine = profile ?? PROFILE_OF_OWNER[card.owned_by ?? ""] ?? "openai";
  const server = await PROFILES[engine](client, card);
  const vocabulary = server.tokenizer && (await ServerVocabulary.open(server.tokenizer));
  const chat = !vocabulary && template === undefined;
  const connection: Connection = {
    client,
    model: card.id,
    namesInReplies: new Set(),
    server,
    vocabulary,
    chat,
    limitField: "max_tokens",
  };
  const { models, fingerprint } = await probe(connection);

  // A reply shows what an alias such as gpt-4o stands for. Other servers name their weights, unless the reply belies that.
  const snapshot = [...models].at(-1);
  const addsNothing = !snapshot || (vocabulary && [card.id, ...(card.aliases ?? [])].includes(snapshot));
  const penalty = fingerprint === OLLAMA_FINGERPRINT ? await ollamaPenalty(client, card.id) : 1;
  return {
    ...connection,
    weights: addsNothing ? server.weights : { ...server.weights, snapshot },
    numerics: { engine, ...server.numerics, ...(connection.refusesGreedy && { refusesGreedy: true }) },
    ...(penalty !== 1 && { repetitionPenalty: penalty }),
  };
}

export function requireSameModel(first: CheckedConnection, other: CheckedConnection): void {
  const [expected, found] = [first, other].map(({ weights, numerics }): Facts => ({ ...weights, ...numerics }));
  const changed = Object.keys({ ...expected, ...found }).filter((fact) => expected?.[fact] !== found?.[fact]);
  if (changed.length === 0) return;
  const details = changed.map((fact) => `${fact} ${found?.[fact]}, not ${expected?.[fact]}`).join("; ");
  throw new DocotError(
    `${other.client.url} serves another model than the run's: ${details}.`,
    "Every endpoint must load the same path with the same server version.",
  );
}

/** A fault met while connecting, with its remedy. */
export function explain(error: unknown, { url, key }: Client): unknown {
  if (!(error instanceof Fault)) return error;
  if (error.kind === "unreachable")
    return new DocotError(`Cannot reach ${url}: ${error.message}.`, "Check the URL and that the server is running.");
  const remedies = {
    denied: `Set ${key.variable} to a key that it accepts.`,
    missing: `Check that the URL ends in /v1, and the model's name and "profile". A gateway that hides the server's own routes needs profile openai.`,
    refused: 'Check "profile" in its entry.',
    overflow: "Raise its context.",
    timeout: 'See the server\'s log, or raise "timeout" in its entry.',
    busy: "Run the same command again later.",
    broken: "See the server's log, and run the same command again once it is ready.",
  };
  return new DocotError(`${url} answered with ${error.message}.`, remedies[error.kind]);
}
