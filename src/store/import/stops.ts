// An exported trial carries its part of the rule of `--until-settled`, so that an import stops where the run did.

import { z } from "zod";
import { DocotError } from "../../base/errors.js";
import { type ConditionId, conditionKey, conditionName } from "../../design/trial.js";
import { type Settling, settlingSchema } from "../manifest.js";

const MOST_ITEMS = 1_000_000;
const place = z.int().min(0).max(MOST_ITEMS);

export const stopSchema = settlingSchema
  .omit({ order: true })
  .extend({
    cap: place,
    /** The item's place in the order, and where its cluster starts and ends. Missing for an item outside it. */
    place: z.tuple([place, place, place]).optional(),
  })
  .refine(({ cap, place: [at, from, to] = [0, 0, 1] }) => from <= at && at < to && to <= cap, '"place" is past "cap"');

export type TrialStop = z.infer<typeof stopSchema>;

/** Gives the function that says it for an item. */
export function stopsByItem({ order, ...rule }: Settling): (item: string) => TrialStop {
  const places = new Map<string, TrialStop["place"]>();
  for (const cluster of order) {
    const [items, from] = [[cluster].flat(), places.size];
    for (const item of items) places.set(item, [places.size, from, from + items.length]);
  }
  return (item) => ({ ...rule, cap: places.size, place: places.get(item) });
}

type Gathered = Omit<TrialStop, "place"> & { items: Map<number, string>; clusterEnds: Map<number, number> };

export class ImportedStops {
  readonly #conditions = new Map<string, { text: string; stop: Gathered }>();

  note(trial: ConditionId & { item: string }, { place, ...rule }: TrialStop, where: string): void {
    const text = JSON.stringify(rule);
    const known = this.#conditions.get(conditionKey(trial)) ?? {
      text,
      stop: { ...rule, items: new Map(), clusterEnds: new Map() },
    };
    this.#conditions.set(conditionKey(trial), known);
    if (known.text !== text || (place && (known.stop.items.get(place[0]) ?? trial.item) !== trial.item))
      throw new DocotError(
        `${where} has another "stop" for ${conditionName(trial)} than an earlier line.`,
        "Import the two runs into separate folders.",
      );
    if (!place) return;
    known.stop.items.set(place[0], trial.item);
    known.stop.clusterEnds.set(place[1], place[2]);
  }

  settlingOf(id: ConditionId): Settling | undefined {
    const stop = this.#conditions.get(conditionKey(id))?.stop;
    if (!stop) return undefined;
    const { cap, items, clusterEnds, ...rule } = stop;
    const order: Settling["order"] = [];
    for (let from = 0; from < cap; from = clusterEnds.get(from) ?? from + 1) {
      const length = (clusterEnds.get(from) ?? from + 1) - from;
      const ids = Array.from({ length }, (_, at) => items.get(from + at) ?? `(not run ${from + at})`);
      order.push(length > 1 ? ids : ids.join());
    }
    return { ...rule, order };
  }
}
