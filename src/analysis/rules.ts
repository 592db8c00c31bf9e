// The rules of --require, which let a script stop on a result.
import { DocotError } from "../base/errors.js";
import { didYouMean } from "../base/nearest.js";
import { conditionName } from "../design/trial.js";
import { type CellReport, isFinished } from "./cell-report.js";
import { CAUSES } from "./effects/size.js";
import { roughRange } from "./figures.js";

const MEASURES = [...CAUSES, "accuracy"] as const;
const COMPARISONS = {
  "<": (value: number, limit: number) => value < limit,
  "<=": (value: number, limit: number) => value <= limit,
  ">": (value: number, limit: number) => value > limit,
  ">=": (value: number, limit: number) => value >= limit,
};

export interface Rule {
  text: string;
  measure: (typeof MEASURES)[number];
  sign: keyof typeof COMPARISONS;
  limit: number;
}

export interface Judgement {
  outcome: "holds" | "fails" | "cannot be decided";
  message: string;
}

export function parseRule(given: string): Rule {
  const text = given.trim();
  const refusal = (remedy: string) => new DocotError(`--require cannot use the rule "${text}".`, remedy);
  const [, name, sign, number, percent] = text.match(/^([^<>]*?)\s*([<>]=?)\s*(\d*\.?\d+(?:e-\d+)?)\s*(%?)$/) ?? [];
  if (name === undefined)
    throw refusal("Write it like 'instruction<0.1' or 'accuracy>80%', in quotes, since a shell takes < and > itself.");
  const measure = MEASURES.find((one) => one === name.toLowerCase());
  if (!measure) throw refusal(`${didYouMean(name, MEASURES)}Begin it with one of: ${MEASURES.join(", ")}.`);
  const limit = Number(number) / (percent ? 100 : 1);
  if (limit > 1) throw refusal("Its limit must be a share from 0 to 1, or a percentage such as 10%.");
  return { text, measure, sign: sign as Rule["sign"], limit };
}

function judge({ text, measure, sign, limit }: Rule, cell: CellReport): Judgement {
  const found = (outcome: Judgement["outcome"], why: string) => ({
    outcome,
    message: `The rule ${text} ${outcome} for ${conditionName(cell)}: ${why}.`,
  });
  const what = measure === "accuracy" ? "the accuracy" : `the dependence on the ${measure}`;
  const interval = measure === "accuracy" ? cell.accuracyInterval : cell.sizes[measure]?.interval;
  if (!isFinished(cell)) return found("cannot be decided", "some of its trials have failed or not been run");
  if (!interval) return found("cannot be decided", `${what} was not measured`);
  const why = `the interval for ${what} is ${roughRange(interval, limit)}`;
  const kept = interval.map((end) => COMPARISONS[sign](end, limit));
  if (kept[0] !== kept[1]) return found("cannot be decided", `${why}. More items would narrow it`);
  return found(kept[0] ? "holds" : "fails", why);
}

/** Judges each rule on the last checkpoint of each task and number of shots. The cells are in a report's order. */
export function judgeRules(rules: Rule[], cells: CellReport[]): Judgement[] {
  if (cells.length === 0) return [{ outcome: "cannot be decided", message: "There is no result to judge a rule on." }];
  const keyOf = ({ task, shots }: CellReport) => `${shots} ${task}`;
  return [...new Set(cells.map(keyOf))].flatMap((key) => {
    const ofTask = cells.filter((cell) => keyOf(cell) === key);
    // A base model that is listed last is only there to compare with.
    const last = ofTask.findLast(({ stage }) => stage !== "base") ?? (ofTask.at(-1) as CellReport);
    return rules.map((rule) => judge(rule, last));
  });
}
