import { median } from "simple-statistics";
import { duration } from "../../base/duration.js";
import { type Given, kindOf, settingOf, settingText, widthToFill } from "./axes.js";
import { Stopped } from "./budget.js";
import { type Candidate, type Profiler, problemOf, withSession } from "./candidate.js";
import type { Heard, Session } from "./session.js";
import type { Sized } from "./sizing.js";

// A setting is given up once it has taken this many times as long as the default, and this much more.
const PATIENCE = { times: 3, seconds: 30 };

export const labelOf = ({ setting }: Candidate, usual: Candidate) => settingText(setting, usual.setting) || "default";

/** Keeps what a round said, and gives whether its figures count. */
function accept(candidate: Candidate, heard: Heard): boolean {
  const { asked, failed, skipped } = heard;
  candidate.heard.push(heard);
  if (failed.length > 0)
    candidate.problem = { status: "failed-trials", reason: `${failed.length} failed, the first with: ${failed[0]}` };
  else if (asked.length === 0)
    candidate.problem = { status: "failed-trials", reason: `none ran: ${skipped[0] ?? "all were skipped"}` };
  return !candidate.problem;
}

/** Makes single runs: a fresh engine, a cold round if there is time for those, and a warm one on other items. */
export class Runner {
  readonly #profiler: Profiler;
  readonly #sized: Sized;
  readonly #usual: Candidate;
  readonly #given: Given;
  /** Where the items begin that the engine has never been asked. */
  #unseen: number;

  constructor(profiler: Profiler, sized: Sized, usual: Candidate, given: Given) {
    this.#profiler = profiler;
    this.#sized = sized;
    this.#usual = usual;
    this.#given = given;
    this.#unseen = Math.max(sized.used, sized.items);
  }

  /** Gives why not, if the run could not be made to its end. What goes wrong with the setting is its `problem`. */
  async run(candidate: Candidate): Promise<string | undefined> {
    const { budget, hasItems, notify } = this.#profiler;
    const { info, items, startsCold } = this.#sized;
    const outOfTime = () => (budget.interrupted ? "interrupted" : "out of time");
    const usualSeconds = this.#usual.runSeconds[0];
    const known = candidate.runSeconds.length > 0 ? median(candidate.runSeconds) : usualSeconds;
    if (budget.left <= (known ?? 0)) return outOfTime();
    if (!startsCold && !hasItems(this.#unseen + items)) return "no unseen items left";

    const longest = PATIENCE.times * (usualSeconds ?? Infinity) + PATIENCE.seconds;
    const isCapped = longest < budget.left;
    const tuning = { ...candidate.asked, ...(kindOf(info) !== "server" && { context: info.context }) };
    const start = budget.used;
    try {
      await withSession(this.#profiler, tuning, longest, (session) => this.#rounds(candidate, session));
      candidate.runSeconds.push(budget.used - start);
    } catch (error) {
      if (!(error instanceof Stopped)) candidate.problem = problemOf(error);
      else if (!isCapped || budget.interrupted) return outOfTime();
      else candidate.problem = { status: "too-slow", reason: `given up after ${duration(longest)}` };
    }
    const outcome = candidate.problem?.status ?? `${candidate.warm.at(-1)?.trialsPerSecond?.toPrecision(3)} trials/s`;
    notify(`${labelOf(candidate, this.#usual)}: ${outcome}; ${duration(budget.left)} left`);
    return undefined;
  }

  async #rounds(candidate: Candidate, session: Session): Promise<void> {
    const { items: count, limit, startsCold, hasColdRound } = this.#sized;
    const runs = candidate.warm.length;
    const { info, loadSeconds } = await session.load();
    Object.assign(candidate, { info, setting: settingOf(info) });
    if (kindOf(info) !== "server") candidate.loadSeconds.push(loadSeconds);
    const plan = { count, limit, width: widthToFill(candidate.setting, info, this.#given), backwards: runs % 2 === 1 };

    if (hasColdRound) {
      // A server that keeps its cache may hold these prompts whole. They then serve only to compare replies.
      const cold = await session.round({ ...plan, first: 0, warm: false });
      if (!accept(candidate, cold)) return;
      if (startsCold) candidate.cold.push(cold.measures);
    }

    const first = startsCold ? count : this.#unseen;
    this.#unseen += count;
    const warm = await session.round({ ...plan, first, warm: true });
    if (!accept(candidate, warm)) return;
    candidate.warm.push(warm.measures);
    if (runs === 0) accept(candidate, await session.recheck());
  }
}
