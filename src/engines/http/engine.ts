import { createHash, randomUUID } from "node:crypto";
import { DocotError } from "../../base/errors.js";
import type { RunOptions } from "../../base/events.js";
import type { ChatTemplate, Engine } from "../engine.js";
import { RETRY_POLICY } from "./backoff.js";
import { type Connection, connect, requireSameModel } from "./connect.js";
import { addressesOf, type ServerEntry } from "./entry.js";
import { Fleet } from "./fleet.js";
import { atStart, type Line, openLine } from "./line.js";
import type { ServerTotals } from "./meter.js";
import { templateFile } from "./template-file.js";

const DEFAULT_PATIENCE_S = 600;
// A group may have just one request under way, and a free place should find another waiting.
const GROUPS_PER_PLACE = 1.25;

export interface ServerEngine extends Engine {
  readonly told: ServerTotals;
  /** From now on nothing that the server has cached before is used. Gives false if it has no way to do that. */
  emptyCache(): boolean;
}

async function templateOf({ template }: ServerEntry, { served, vocabulary }: Connection): Promise<ChatTemplate | null> {
  if (template === undefined) return served.template();
  return template === "none" ? null : templateFile(template, { bos: served.bos ?? vocabulary?.bos, eos: served.eos });
}

async function start(entry: ServerEntry, line: Line, notify: (message: string) => void): Promise<ServerEngine> {
  const connecting = line.clients.map((client) => atStart(line, client, () => connect(client, entry)));
  const connections = await Promise.all(connecting);
  const first = connections[0] as Connection;
  for (const connection of connections) requireSameModel(first, connection);
  const template = await atStart(line, first.client, () => templateOf(entry, first));
  if (!template && entry.template === undefined)
    notify(`${first.model} has no chat template of its own, so it gets plain text.`);

  // With one context for all, whether a request is skipped does not depend on where it went.
  const context = Math.min(...connections.map(({ served }) => served.context));
  function enlist(connection: Connection): Connection {
    requireSameModel(first, connection);
    if (connection.served.context < context)
      throw new DocotError(`${connection.client.url} has a smaller context than before.`, `Give it ${context} tokens.`);
    return { ...connection, served: { ...connection.served, context } };
  }
  const fleet = new Fleet({
    line,
    endpoints: connections.map((connection) => ({
      connection: enlist(connection),
      limit: entry.concurrency ?? connection.served.concurrency,
    })),
    patienceSeconds: entry.patience ?? DEFAULT_PATIENCE_S,
    reconnect: async ({ connection }) => enlist(await connect(connection.client, entry)),
    notify,
  });

  return {
    info: {
      weightsSha256: createHash("sha256").update(JSON.stringify(first.weights)).digest("hex"),
      quantisation: first.served.quantisation,
      template,
      chatOnly: first.chat,
      numerics: first.numerics,
      context,
      settings: { server: String(first.numerics.engine), endpoints: connections.length, concurrency: fleet.places },
    },
    usage: fleet.meter.usage,
    told: fleet.meter.told,
    emptyCache() {
      if (first.served.takesSalt) fleet.salt = randomUUID();
      return fleet.salt !== undefined;
    },
    capacity: Math.ceil(fleet.places * GROUPS_PER_PLACE),
    async complete(request, routing) {
      if (first.chat && request.prompt.prefill !== "")
        throw new DocotError(
          `${first.client.url} is a chat API, which cannot continue the model's turn.`,
          "Use --placement user.",
        );
      return fleet.complete(request, routing);
    },
    close: () => line.end(new Error("The engine is closed.")),
  };
}

/** Every endpoint must answer now. Later, any may die and come back. */
export async function openHttpEngine(
  entry: ServerEntry,
  options: RunOptions = {},
  policy = RETRY_POLICY,
): Promise<ServerEngine> {
  const line = openLine(entry, options, policy);
  try {
    const named = { ...entry, model: addressesOf(entry).model };
    return await start(named, line, (message) => options.onEvent?.({ type: "notice", message }));
  } catch (error) {
    await line.end(error);
    throw error;
  }
}
