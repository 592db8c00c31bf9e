import { DocotError } from "../../base/errors.js";
import {
  AXES,
  AXES_OF,
  changesOn,
  flagOf,
  kindOf,
  pinsOf,
  settingOf,
  settingText,
  widthToFill,
  workersOf,
} from "./axes.js";
import { type Profiler, withSession } from "./candidate.js";
import type { ProfileRequest } from "./request.js";
import type { Loaded, Session } from "./session.js";

export interface Sized extends Loaded {
  /** In each round. */
  items: number;
  /** How many of the task's items the pilot has shown the engine. */
  used: number;
}

// A cold round, a warm one, and the recheck.
const ROUNDS_IN_A_RUN = 2.2;
// With twice as many items as places, a place that comes free is filled again.
const ITEMS_PER_PLACE = 2;
const PILOT_SHARE = 0.15;

/** The changes that the sweep would try if none of them won. */
function plannedChanges({ info }: Loaded, { given }: ProfileRequest, cores: number) {
  const [kind, from] = [kindOf(info), settingOf(info)];
  return AXES_OF[kind]
    .flatMap((axis) => changesOn(axis, from, given, kind, cores))
    .filter((change) => settingText(change, from) !== "");
}

function requireAxesApply({ info }: Loaded, { given }: ProfileRequest): void {
  const axes = AXES_OF[kindOf(info)];
  const stray = AXES.find((axis) => given[axis] && !axes.includes(axis));
  if (!stray) return;
  const where = { cpu: "llama.cpp on a CPU", gpu: "llama.cpp", onnx: "an ONNX model", server: "a server" };
  throw new DocotError(
    `${flagOf(stray)} does not apply to ${where[kindOf(info)]}.`,
    `Use ${axes.map(flagOf).join(", ")}.`,
  );
}

async function pilot(profiler: Profiler, request: ProfileRequest, session: Session, loaded: Loaded): Promise<Sized> {
  const { budget, hasItems, cores } = profiler;
  const { info, startsCold } = loaded;
  const usual = settingOf(info);
  const changes = plannedChanges(loaded, request, cores);
  const places = (change = {}) => widthToFill({ ...usual, ...change }, info, request.given);
  const wanted = ITEMS_PER_PLACE * Math.max(places(), ...changes.map(places));
  const settings = changes.length + 1;
  const allRuns = settings * request.repeats;
  const loading = budget.used;

  const coldSeconds = (await session.round({ first: 0, count: 1, warm: false })).measures.seconds;
  let [count, used, seconds] = [1, 1, coldSeconds];
  function affordable(): number {
    const overhead = loading + Math.max(0, coldSeconds - seconds / count);
    const fitting = (runs: number) => (budget.left / runs - overhead) / (ROUNDS_IN_A_RUN * (seconds / count));
    // To fill the default's batch it gives up repeats of the settings that lose.
    const fewestRuns = Math.min(allRuns, settings + request.repeats + 1);
    return Math.floor(Math.max(1, Math.min(wanted, fitting(allRuns)), Math.min(places(), fitting(fewestRuns))));
  }
  // An item costs less in a fuller batch, so the estimate is made again while it keeps growing.
  while (affordable() < wanted && count < places() && (count === 1 || affordable() >= 2 * count)) {
    const next = Math.min(4 * count, Math.max(2, affordable()));
    if ((next * seconds) / count > PILOT_SHARE * budget.left || !hasItems(used + next)) break;
    seconds = (await session.round({ first: used, count: next, warm: true })).measures.seconds;
    [count, used] = [next, used + next];
  }

  let items = affordable();
  const needed = () => (startsCold ? 2 * items : used + items * (allRuns + 1));
  while (items > 1 && !hasItems(needed())) items = Math.floor(0.9 * items);
  // Each item stays with one worker, so an odd one out would leave the others idle.
  const workers = workersOf(info);
  return { ...loaded, used, items: items > workers ? items - (items % workers) : items };
}

/** Loads the default setting, and finds how many items a round can have within the budget. */
export function size(profiler: Profiler, request: ProfileRequest): Promise<Sized> {
  const { items } = request.spec;
  if (!profiler.hasItems(2 * (items ?? 1)))
    throw new DocotError(
      `The task has fewer than ${2 * (items ?? 1)} items, and the cold and warm rounds need ${items ?? 1} each.`,
      items ? "Lower --items, or leave it out." : "Use another --task.",
    );
  return withSession(profiler, pinsOf(request.given), Infinity, async (session) => {
    const loaded = await session.load();
    requireAxesApply(loaded, request);
    return items ? { ...loaded, items, used: 0 } : pilot(profiler, request, session, loaded);
  });
}
