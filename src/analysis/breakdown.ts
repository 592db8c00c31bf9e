import { DocotError } from "../base/errors.js";
import { didYouMean } from "../base/nearest.js";
import { columnNames, columnsIn, columnValue } from "../store/item-columns.js";
import { ByChain } from "./by-chain.js";
import { type Breakdown, reportCondition } from "./cell-report.js";
import type { Condition, ItemFacts } from "./observations.js";
import type { StrictRule } from "./options.js";
import { samplesIn } from "./trials.js";

const MOST_GROUPS = 500;
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

function columnNamed(wanted: string, folder: string): string {
  const names = columnNames(folder);
  const alike = names.filter((name) => name.toLowerCase() === wanted.trim().toLowerCase());
  const column = names.includes(wanted) ? wanted : alike.length === 1 ? alike[0] : undefined;
  if (column !== undefined) return column;
  throw new DocotError(
    `No item in ${folder} has a column "${wanted}".`,
    names.length > 0
      ? `${didYouMean(wanted, names)}Use --by with one of: ${names.slice(0, 100).join(", ")}.`
      : "If the task's file has it, run the same command as before: that records its columns and repeats no trial.",
  );
}

/** The trials that are still to run cannot be put in a group, so only the whole condition says that it is unfinished. */
function partOf(condition: Condition, ids: string[], samples: number[]): Condition {
  const chains = ids.flatMap((item) => samples.map((sample) => ({ item, sample })));
  const arms = new Map(
    [...condition.arms].map(([name, arm]) => [name, new ByChain(chains.flatMap((chain) => arm.get(chain) ?? []))]),
  );
  return {
    ...condition,
    expected: {},
    arms,
    items: new Map(ids.map((id) => [id, condition.items.get(id) as ItemFacts])),
  };
}

/** Gives the function that breaks a condition down. That gives nothing for a condition whose task lacks the column. */
export function breakdownBy(wanted: string, folder: string, rule: StrictRule) {
  const column = columnNamed(wanted, folder);
  const columnsOf = columnsIn(folder);
  return (condition: Condition): Breakdown | undefined => {
    const groups = new Map<string, string[]>();
    for (const id of condition.items.keys()) {
      const value = columnValue(columnsOf(condition.id.task, id), column) ?? "";
      if (!groups.get(value)?.push(id)) groups.set(value, [id]);
    }
    if ([...groups.keys()].every((value) => value === "")) return undefined;
    if (condition.stopped)
      throw new DocotError(
        `${condition.id.task} was stopped early by --until-settled, so intervals for a part of its items would not hold.`,
        "Run the same command without that flag to complete it, and then use --by.",
      );
    if (groups.size > MOST_GROUPS)
      throw new DocotError(
        `"${column}" has ${groups.size} values in ${condition.id.task}, which is more than the limit of ${MOST_GROUPS}.`,
        "Give --by a column that sorts the items into groups, such as a subject.",
      );
    const samples = samplesIn(condition);
    const sorted = [...groups].sort(([one], [other]) => Number(!one) - Number(!other) || inOrder(one, other));
    return {
      column,
      groups: sorted.map(([value, ids]) => ({
        value: value || null,
        ...reportCondition(partOf(condition, ids, samples), rule),
      })),
    };
  };
}
