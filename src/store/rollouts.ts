import { existsSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { type RolloutId, type SearchedChain, searchedChainSchema } from "../design/rollouts.js";
import { trialKey } from "../design/trial.js";
import { JsonLog, type LogLayout, readLatest } from "./json-log.js";

const SEARCHES_FILE = "searches.jsonl";
const ROLLOUTS_FILE = "rollouts.jsonl";
const remedy = "Mend that line, or delete it and run `docot steps` again.";

const rolloutSchema = z.object({
  /** The `key` of its chain. */
  chain: z.string(),
  boundary: z.int().min(0),
  index: z.int().min(0),
  /** One that is `over-budget` was stopped short of its limit. It has no outcome, and is due again. */
  status: z.enum(["complete", "truncated", "over-budget"]),
  reply: z.string(),
  tokens: z.int().min(0),
  /** As read when it ended, since the search went on from that. */
  answer: z.string().nullable(),
  same: z.boolean(),
});

export type Rollout = z.infer<typeof rolloutSchema>;

export const rolloutKey = ({ chain, boundary, index }: RolloutId & { chain: string }) =>
  `${chain} ${boundary} ${index}`;
export const searchKey = (chain: SearchedChain) => trialKey({ ...chain, arm: "" });

const ROLLOUTS: LogLayout<Rollout> = { schema: rolloutSchema, keyOf: rolloutKey, remedy };
const SEARCHES: LogLayout<SearchedChain> = { schema: searchedChainSchema, keyOf: searchKey, remedy };

export const openSearches = (folder: string) => new JsonLog(join(folder, SEARCHES_FILE), SEARCHES, "append");
/** The latest search of each chain. */
export const readSearches = (folder: string) => readLatest(join(folder, SEARCHES_FILE), SEARCHES);
export const openRollouts = (folder: string) => new JsonLog(join(folder, ROLLOUTS_FILE), ROLLOUTS, "append");
export const readRollouts = (folder: string) => readLatest(join(folder, ROLLOUTS_FILE), ROLLOUTS);

type Keyed = Pick<SearchedChain, "key">;

/** The rollouts of a run folder's chains. */
export class RolloutLog {
  readonly #lines?: JsonLog<Rollout>;
  readonly #tokens = new Map<string, number>();

  constructor(folder: string, mode: "read" | "append") {
    const path = join(folder, ROLLOUTS_FILE);
    if (mode === "append" || existsSync(path))
      this.#lines = new JsonLog(path, ROLLOUTS, mode, (rollout) => this.#count(rollout));
  }

  #count({ chain, tokens }: Rollout): void {
    this.#tokens.set(chain, (this.#tokens.get(chain) ?? 0) + tokens);
  }

  /** All that the model has written for this chain, in every command so far. */
  tokensOf = ({ key }: Keyed) => this.#tokens.get(key) ?? 0;

  latest = ({ key }: Keyed, id: RolloutId) => this.#lines?.find(rolloutKey({ ...id, chain: key }));

  /** Nothing until it has an outcome. */
  get(chain: Keyed, id: RolloutId): Rollout | undefined {
    const rollout = this.latest(chain, id);
    return rollout?.status === "over-budget" ? undefined : rollout;
  }

  outcomesOf = (chain: Keyed) => (id: RolloutId) => this.get(chain, id)?.same;

  append(rollout: Rollout): void {
    this.#lines?.append(rollout);
    this.#count(rollout);
  }

  close(): void {
    this.#lines?.close();
  }
}
