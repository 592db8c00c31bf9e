// How a command that stops when settled meets what its folder holds. A smaller command never replaces a larger result.

import { DocotError } from "../base/errors.js";
import { conditionName } from "../design/trial.js";
import type { Manifest, Settling } from "../store/manifest.js";

type Held = Manifest["cells"][number];
type Extent = Pick<Settling, "order" | "arms" | "samples">;

const itemsIn = ({ order }: Extent) => order.flat().length;
const hasArms = (one: Extent, arms: string[]) => arms.every((arm) => one.arms.includes(arm));

function hasItems(one: Extent, other: Extent): boolean {
  const items = new Set(one.order.flat());
  return (one.samples ?? 1) >= (other.samples ?? 1) && other.order.flat().every((item) => items.has(item));
}

export const covers = (one: Extent, other: Extent) => hasItems(one, other) && hasArms(one, other.arms);

export const commandFor = ({ samples, ...extent }: Extent) =>
  `--items ${itemsIn(extent)}${samples ? `, --samples ${samples}` : ""} and all its arms`;

function refuse(held: Held, needs: string): never {
  throw new DocotError(
    `The run folder has a result for ${conditionName(held)} that this command would replace with a narrower one.`,
    `Give ${needs}, or another --out.`,
  );
}

/**
 * The rule to run by. "fixed" is for a run of a fixed size that has got further than this one could, and "larger" for a
 * stopped one that holds all that is asked. `itemsRun` have trials in the folder.
 */
export function settlingBeside(
  asked: Settling,
  held: Held | undefined,
  itemsRun: number,
): Settling | "fixed" | "larger" {
  if (!held) return asked;
  const { settling } = held;
  if (!settling) {
    const [arms, items] = [Object.keys(held.arms), Math.max(...Object.values(held.arms))];
    if (itemsRun >= itemsIn(asked)) return "fixed";
    if (itemsRun < items) return asked;
    const samples = 1 + Object.keys(held.samples ?? {}).length;
    if (!hasArms(asked, arms) || (asked.samples ?? 1) < samples)
      refuse(held, `all its arms (${arms.join(", ")})${samples > 1 ? ` and --samples ${samples}` : ""}`);
    return { ...asked, core: Math.max(asked.core ?? 0, items) };
  }
  const isLargerCore = (asked.core ?? 0) > (settling.core ?? Number.POSITIVE_INFINITY);
  const joined = {
    ...asked,
    ...(settling.core !== undefined && !isLargerCore && { core: settling.core, precision: settling.precision }),
    arms: [...new Set([...settling.arms, ...asked.arms])],
    exact: settling.exact ?? asked.exact,
  };
  if (covers(asked, settling)) return { ...joined, arms: asked.arms };
  if (covers(settling, asked) && !isLargerCore) return "larger";
  const addsOnlyArms =
    settling.core !== undefined && !isLargerCore && hasItems(asked, settling) && hasItems(settling, asked);
  return addsOnlyArms ? joined : refuse(held, `at least ${commandFor(settling)}`);
}
