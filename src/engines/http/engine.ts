import { createHash, randomUUID } from "node:crypto";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import { RETRY_POLICY } from "../../base/retry.js";
import type { ChatTemplate, Engine } from "../engine.js";
import { type ClientPool, openClientPool, retryAtStart } from "./client-pool.js";
import { type CheckedConnection, connect, requireSameModel } from "./connect.js";
import { addressesOf, type ServerEntry } from "./entry.js";
import { penaltyWarning } from "./ollama.js";
import { templateFile } from "./rendered-template.js";
import { Router } from "./router.js";
import type { ServerTotals } from "./usage-meter.js";

const DEFAULT_PATIENCE_S = 600;
// A group may have just one request under way, and a request that ends should find another waiting.
const GROUPS_PER_REQUEST = 1.25;

export interface ServerEngine extends Engine {
  readonly reported: ServerTotals;
  /** From now on nothing that the server has cached before is used. Gives false if it has no way to do that. */
  emptyCache(): boolean;
}

async function templateOf(
  { template }: ServerEntry,
  { server, vocabulary }: CheckedConnection,
): Promise<ChatTemplate | null> {
  if (template === undefined) return server.template();
  return template === "none" ? null : templateFile(template, { bos: server.bos ?? vocabulary?.bos, eos: server.eos });
}

async function start(entry: ServerEntry, pool: ClientPool): Promise<ServerEngine> {
  const connecting = pool.clients.map((client) => retryAtStart(pool, client, () => connect(client, entry)));
  const connections = await Promise.all(connecting);
  const first = connections[0] as CheckedConnection;
  for (const connection of connections) requireSameModel(first, connection);
  const template = await retryAtStart(pool, first.client, () => templateOf(entry, first));
  if (!template && entry.template === undefined)
    pool.notify(`${first.model} has no chat template of its own, so it gets plain text.`);
  const penalised = connections.find(({ repetitionPenalty }) => repetitionPenalty !== undefined);
  const repetitionPenalty = penalised?.repetitionPenalty;
  if (penalised && repetitionPenalty) pool.notify(penaltyWarning(penalised.client.url, first.model, repetitionPenalty));

  // With one context for all, whether a request is skipped does not depend on where it went.
  const context = Math.min(...connections.map(({ server }) => server.context));
  function withSharedContext(connection: CheckedConnection): CheckedConnection {
    requireSameModel(first, connection);
    if (connection.server.context < context)
      throw new DocotError(
        `${connection.client.url} has a smaller context than before.`,
        "Restore it, or run the same command to go on with the smaller one.",
      );
    return { ...connection, server: { ...connection.server, context } };
  }
  const router = new Router({
    pool,
    endpoints: connections.map((connection) => ({
      connection: withSharedContext(connection),
      limit: entry.concurrency ?? connection.server.concurrency,
    })),
    patienceSeconds: entry.patience ?? DEFAULT_PATIENCE_S,
    reconnect: async ({ connection }) => withSharedContext(await connect(connection.client, entry)),
  });

  return {
    info: {
      weightsSha256: createHash("sha256").update(JSON.stringify(first.weights)).digest("hex"),
      quantisation: first.server.quantisation,
      template,
      chatOnly: first.chat,
      cannot: { greedy: first.refusesGreedy, topK: !first.server.takesTopK, score: !first.server.logprobs },
      numerics: first.numerics,
      context,
      settings: {
        server: String(first.numerics.engine),
        endpoints: connections.length,
        concurrency: router.concurrency,
        ...(repetitionPenalty && { repetitionPenalty }),
      },
    },
    usage: router.meter.usage,
    reported: router.meter.reported,
    emptyCache() {
      if (first.server.takesSalt) router.salt = randomUUID();
      return router.salt !== undefined;
    },
    capacity: Math.ceil(router.concurrency * GROUPS_PER_REQUEST),
    async complete(request, routing) {
      if (first.chat && request.prompt.prefill !== "")
        throw new DocotError(
          `${first.client.url} is a chat API, which cannot continue the model's turn.`,
          "Use --placement user.",
        );
      if (first.refusesGreedy && !request.sampling)
        throw new DocotError(
          `${first.client.url} refuses temperature 0, which this work needs.`,
          "Use a model that allows greedy decoding.",
        );
      return router.complete(request, routing);
    },
    close: () => pool.end(new Error("The engine is closed.")),
  };
}

/** Every endpoint must answer now. Later, any may die and come back. */
export async function openHttpEngine(
  entry: ServerEntry,
  options: RunOptions = {},
  policy = RETRY_POLICY,
): Promise<ServerEngine> {
  const pool = openClientPool(entry, options, policy);
  try {
    const named = { ...entry, model: addressesOf(entry).model };
    return await start(named, pool);
  } catch (error) {
    await pool.end(error);
    throw error;
  }
}
