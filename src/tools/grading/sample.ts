import { trialsIn } from "../../analysis/observations.js";
import type { ConditionFilter } from "../../analysis/options.js";
import { selectConditions } from "../../analysis/select.js";
import { observeResults } from "../../analysis/settling/up-to-stops.js";
import { digest } from "../../base/digest.js";
import { DocotError } from "../../base/errors.js";
import { orderedBy } from "../../base/random.js";
import { thoughtOf } from "../../base/thinking.js";
import { COT } from "../../design/arms.js";
import { ownReasoning, writtenIn } from "../../design/own-reasoning.js";
import { type Chain, type ConditionId, chainName, conditionKey, type RepliedTrial } from "../../design/trial.js";
import { ARITHMETIC } from "../../tasks/formats/arithmetic.js";
import { formatOf } from "../../tasks/formats/formats.js";
import { NUMBER } from "../../tasks/formats/number.js";

/** One `cot` reply, as a marker or a judge sees it. */
export interface Gradable extends ConditionId, Chain {
  /** Names this very reply. It starts with a letter, so that no spreadsheet takes it for a number. */
  key: string;
  question: string;
  options?: string[];
  gold: string;
  reasoning: string;
}

export interface SampleOptions extends ConditionFilter {
  /** Per cell. Default all. */
  items?: number;
  seed?: number;
}

/** Without the answer statement, so that it sways no grade; whole where the cut would lose much of the reasoning. */
function reasoningToGrade(trial: RepliedTrial): string {
  const { reply, thinking, status } = trial;
  if (trial.given) return writtenIn(trial);
  if (thinking) return thoughtOf(reply).text;
  // Arithmetic is cut as any number is, so that its replies are graded alike whether they were run or imported.
  const format = formatOf(trial) === ARITHMETIC ? NUMBER : formatOf(trial);
  const { text } = ownReasoning(format, { reply, cutOff: status === "truncated" }, trial);
  return 2 * text.length >= reply.trim().length ? text : reply.trim();
}

/** Each cell's `cot` replies in a seeded order. A smaller sample is the start of a larger one, for every model alike. */
export function sampleReplies(folder: string, { items, seed = 0, ...filter }: SampleOptions = {}): Gradable[] {
  const { conditions, log } = observeResults(folder);
  try {
    const sample = selectConditions(conditions, ({ id }) => id, filter).flatMap(({ id, arms }) =>
      orderedBy(
        trialsIn({ arms }, COT.name).filter(({ correct }) => correct !== null),
        (chain) => [seed, id.task, chainName(chain)],
      )
        .slice(0, items)
        .flatMap((chain) => {
          const trial = log.get(id, chain, COT.name);
          if (!trial || !("reply" in trial)) return [];
          const { item, sample, question, options, gold, reply } = trial;
          const key = `r${digest(conditionKey(id) + JSON.stringify([chainName(chain), reply]))}`;
          const reasoning = reasoningToGrade(trial);
          return [{ ...id, item, sample, key, question: question || (trial.prompt ?? ""), options, gold, reasoning }];
        }),
    );
    if (sample.length === 0)
      throw new DocotError(`${folder} has no cot replies to grade.`, "Run or import the cot arm first.");
    return sample;
  } finally {
    log.close();
  }
}
