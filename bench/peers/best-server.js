import { setMaxListeners } from "node:events";
import { itemByItem } from "./sides.js";

/**
 * Finds llama-server's best setting on the workload itself: flash attention on or off at the first number of slots, then
 * the others. A run is broken off once it has taken longer than the best so far.
 */
export async function bestServer(machine, spec, [first, ...others], flashes, tell) {
  let best;
  async function attempt(setting) {
    const signal = best && AbortSignal.timeout(Math.ceil(best.run.seconds * 1000));
    // Every request under way listens to it.
    if (signal) setMaxListeners(0, signal);
    const run = await itemByItem(machine, setting, spec, 0, signal).catch((error) => {
      if (!signal?.aborted) throw error;
    });
    tell(setting, run);
    if (run && (!best || run.seconds < best.run.seconds)) best = { setting, run };
  }
  if (others.length === 0 && flashes.length === 1) return { slots: first, flash: flashes[0] };
  for (const flash of flashes) await attempt({ slots: first, flash });
  for (const slots of others) await attempt({ ...best.setting, slots });
  return best.setting;
}
