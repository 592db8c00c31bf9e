import { z } from "zod";
import { DocotError } from "../../base/errors.js";
import type { Client } from "./client.js";

const card = z.object({
  id: z.string(),
  aliases: z.array(z.string()).optional().catch(undefined),
  owned_by: z.string().nullish(),
  root: z.string().nullish(),
  parent: z.string().nullish(),
  max_model_len: z.int().positive().nullish(),
  meta: z.object({ n_params: z.number(), size: z.number() }).optional().catch(undefined),
});

/** A row of /v1/models. */
export type ModelCard = z.infer<typeof card> & {
  /** For an adapter, the weights under it. */
  base?: string;
};

const MOST_LISTED = 8;

/** The named model, or the only one. */
export async function findModel(client: Client, name: string | undefined): Promise<ModelCard> {
  const { data } = await client.json(`${client.url}/models`, z.object({ data: z.array(card) }));
  const matches = data.filter(({ id, aliases }) => name === undefined || id === name || aliases?.includes(name));
  const [found] = matches;
  if (!found || (name === undefined && matches.length > 1)) {
    const listed = data.slice(0, MOST_LISTED).map(({ id }) => id);
    const more = data.length > MOST_LISTED ? ` and ${data.length - MOST_LISTED} more` : "";
    throw new DocotError(
      name === undefined ? `${client.url} serves ${data.length} models.` : `${client.url} has no model "${name}".`,
      data.length === 0 ? "Load one." : `End the URL in # and one of these: ${listed.join(", ")}${more}.`,
    );
  }
  const parent = data.find(({ id }) => id === found.parent);
  // vLLM lists each of a model's names as a row, and replies under the first.
  const sameWeights = data.filter((row) => row === parent || (row.root && row.root === found.root));
  const named = { ...found, aliases: [...(found.aliases ?? []), ...sameWeights.map(({ id }) => id)] };
  return parent ? { ...named, base: parent.root ?? parent.id, max_model_len: parent.max_model_len } : named;
}
