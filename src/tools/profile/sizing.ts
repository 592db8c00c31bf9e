import { DocotError } from "../../base/errors.js";
import { flagOf } from "../../base/fields.js";
import { needsSampling } from "../../run/spec/spec.js";
import { AXES, AXES_OF, changesOn, kindOf, pinsOf, settingOf, settingText, widthToFill, workersOf } from "./axes.js";
import { type Profiler, withSession } from "./candidate.js";
import { FULL_SHARE } from "./choice.js";
import type { ProfileRequest } from "./request.js";
import type { Loaded, Session } from "./session.js";

export interface Sized extends Loaded {
  /** In each round. */
  items: number;
  /** The longest reply in a round. Under `maxTokens` if there is no time for whole ones. */
  limit: number;
  hasColdRound: boolean;
  /** How many of the task's items the pilot has shown the engine. */
  used: number;
}

// A warm round and its recheck.
const ROUNDS_IN_A_RUN = 1.2;
// The default, two other widths, and a second run each for two of them.
const FEWEST_RUNS = 5;
// Some hosted APIs take no lower limit.
const SHORTEST_LIMIT = 16;
// With twice as many items as places, a place that comes free is filled again.
const ITEMS_PER_PLACE = 2;
// No more than this share of an item's trials can begin at once, since the others wait for its reasoning.
const TRIALS_AT_ONCE = 1 / 4;
// Other items will fill the batch a little more or less than the pilot's.
const SURELY_FULL = FULL_SHARE + 0.15;

/** A round of the pilot. */
interface Probe {
  count: number;
  limit: number;
  seconds: number;
  isFull: boolean;
  isCut: boolean;
}

/** The changes that the sweep would try if none of them won. */
function plannedChanges({ info }: Loaded, { given }: ProfileRequest, cores: number) {
  const [kind, from] = [kindOf(info), settingOf(info)];
  return AXES_OF[kind]
    .flatMap((axis) => changesOn(axis, from, given, kind, cores))
    .filter((change) => settingText(change, from) !== "");
}

function requireFlagsApply({ info, sampling }: Loaded, { given, spec }: ProfileRequest): void {
  const needing = !sampling && needsSampling(spec);
  if (needing)
    throw new DocotError(
      `${flagOf(needing)} needs a temperature above 0, since this model is otherwise decoded greedily.`,
      "Add one, such as --temperature 0.6.",
    );
  const axes = AXES_OF[kindOf(info)];
  const stray = AXES.find((axis) => given[axis] && !axes.includes(axis));
  if (!stray) return;
  const where = { cpu: "llama.cpp on a CPU", gpu: "llama.cpp", onnx: "an ONNX model", server: "a server" };
  throw new DocotError(
    `${flagOf(stray)} does not apply to ${where[kindOf(info)]}.`,
    `Use ${axes.map(flagOf).join(", ")}.`,
  );
}

/**
 * Spends the budget on a full batch first, then on longer replies, then on cold rounds, and then on more items. It
 * takes a round's time to grow in step with its items and with its limit, which errs on the safe side.
 */
async function pilot(profiler: Profiler, request: ProfileRequest, session: Session, loaded: Loaded): Promise<Sized> {
  const { budget, hasItems, cores, trialsPerItem } = profiler;
  const { info, startsCold, maxTokens } = loaded;
  const changes = plannedChanges(loaded, request, cores);
  const widthWith = (change = {}) => widthToFill({ ...settingOf(info), ...change }, info, request.given);
  const width = widthWith();
  const widest = Math.max(width, ...changes.map(widthWith));
  const allRuns = (changes.length + 1) * request.repeats;
  const widthRuns = Math.min(allRuns, FEWEST_RUNS);
  // One for each setting, and the repeats of those that lead.
  const sweepRuns = Math.min(allRuns, changes.length + request.repeats + 2);

  let [used, timed] = [0, 0];
  async function probe(count: number, limit: number): Promise<Probe> {
    const { seconds, fullShare, cutOff } = (await session.round({ first: used, count, limit, width, warm: true }))
      .measures;
    [used, timed] = [used + count, timed + seconds];
    return { count, limit, seconds, isFull: (fullShare ?? 0) >= SURELY_FULL, isCut: cutOff > 0 };
  }
  /** The items that a round has time for. Each run repeats the pilot's untimed work: loading, and caching the heads. */
  const itemsIn = ({ count, seconds }: Probe, runs: number, rounds = ROUNDS_IN_A_RUN) =>
    (count * (budget.left / runs - (budget.used - timed))) / (rounds * seconds);
  const toFillWidest = ({ count }: Probe) => Math.ceil((count * widest) / width);
  const longestLimit = (last: Probe, items: number) =>
    Math.min(maxTokens, last.limit * 2 ** Math.floor(Math.log2(Math.max(1, itemsIn(last, sweepRuns) / items))));

  let last = await probe(1, Math.min(SHORTEST_LIMIT, maxTokens));
  let filled: Probe | undefined;
  for (;;) {
    let { count, limit } = last;
    if (last.isFull) {
      filled = last;
      if (last.isCut) limit = Math.min(4 * limit, longestLimit(last, toFillWidest(last)));
    } else {
      const more = Math.max(2 * count, Math.ceil(width / Math.ceil(TRIALS_AT_ONCE * trialsPerItem)));
      count = Math.floor(
        Math.min(more, 2 * ITEMS_PER_PLACE * width, itemsIn(last, (filled ? sweepRuns : widthRuns) + 1)),
      );
    }
    if ((count < 1.5 * last.count && limit === last.limit) || !hasItems(used + count)) break;
    last = await probe(count, limit);
  }

  const supplied = (items: number, runs: number): number =>
    items > 1 && !hasItems(startsCold ? 2 * items : used + items * (runs + 1))
      ? supplied(Math.floor(0.9 * items), runs)
      : items;
  const base = filled ?? last;
  const wanted = Math.ceil((ITEMS_PER_PLACE * widest) / (request.spec.samples ?? 1));
  const filling = filled ? toFillWidest(filled) : Math.max(wanted, last.count);
  const least = supplied(
    Math.max(filled?.count ?? 1, Math.floor(Math.min(filling, itemsIn(base, widthRuns)))),
    widthRuns,
  );
  // If a later round was not full, its replies were too long for that.
  const limit = base === last ? longestLimit(base, least) : base.limit;
  const planned = { ...base, seconds: base.seconds * (base.isCut ? limit / base.limit : 1) };
  const hasColdRound =
    (limit === maxTokens || !base.isCut) && itemsIn(planned, sweepRuns, ROUNDS_IN_A_RUN + 1) >= least;
  const ample = Math.floor(Math.min(wanted, itemsIn(planned, allRuns, ROUNDS_IN_A_RUN + Number(hasColdRound))));
  const items = Math.max(least, supplied(ample, allRuns));
  // Each item stays with one worker, so an odd one out would leave the others idle.
  const workers = workersOf(info);
  return { ...loaded, used, limit, hasColdRound, items: items > workers ? items - (items % workers) : items };
}

/** Loads the default setting, and finds the items and the length of reply that a round has time for. */
export function size(profiler: Profiler, request: ProfileRequest): Promise<Sized> {
  const { items } = request.spec;
  if (!profiler.hasItems(2 * (items ?? 1)))
    throw new DocotError(
      `The task has fewer than ${2 * (items ?? 1)} items, and the cold and warm rounds need ${items ?? 1} each.`,
      items ? "Lower --items, or leave it out." : "Use another --task.",
    );
  return withSession(profiler, pinsOf(request.given), Infinity, async (session) => {
    const loaded = await session.load();
    requireFlagsApply(loaded, request);
    if (items) return { ...loaded, items, limit: loaded.maxTokens, hasColdRound: true, used: 0 };
    return pilot(profiler, request, session, loaded);
  });
}
