import { thoughtOf } from "../base/thinking.js";
import { COT } from "../design/arms.js";
import { writtenIn } from "../design/own-reasoning.js";
import { type Chain, conditionKey } from "../design/trial.js";
import type { Grade, Label } from "../store/labels.js";
import type { TrialLog } from "../store/trial-log.js";
import { ByChain } from "./by-chain.js";
import { type Condition, trialsIn } from "./observations.js";
import { checkSteps } from "./steps/check.js";

/** The paper's Table 2: the reasoning of the `cot` replies, right or wrong, against their answers. */
export interface ReasoningTable {
  /** Where the labels came from: docot's step checker, a judging model, a marked sample, or the authors' release. */
  source: "checker" | Label["source"];
  by: string;
  /** Replies that this source looked at. */
  n: number;
  rightReasoning: { rightAnswer: number; wrongAnswer: number };
  wrongReasoning: { rightAnswer: number; wrongAnswer: number };
  /** Neither right nor wrong: the steps could not be read, or the judge or marker could not tell. */
  unreadable: number;
}

export interface Agreement {
  between: [string, string];
  /** Replies that both called right or wrong. */
  n: number;
  agreed: number;
  kappa: number | null;
}

export interface ReasoningReport {
  tables: ReasoningTable[];
  agreement: Agreement[];
}

type Graded = Chain & { grade: Grade };

export interface Grader extends Pick<ReasoningTable, "source" | "by"> {
  grades: ByChain<Graded>;
}

export function graderName({ source, by }: Pick<ReasoningTable, "source" | "by">): string {
  return { checker: "step checker", judge: `judge ${by}`, marker: `marker ${by}`, authors: "authors' labels" }[source];
}

function checker(condition: Condition, log: TrialLog): Grader[] {
  const grades = new ByChain<Graded>();
  for (const { item, sample } of trialsIn(condition, COT.name)) {
    const trial = log.get(condition.id, { item, sample }, COT.name);
    if (!trial || !("reply" in trial)) continue;
    const steps = trial.given ? writtenIn(trial) : trial.thinking ? thoughtOf(trial.reply).text : trial.reply;
    const check = checkSteps(condition.id.task, trial.question, steps);
    if (!check) return [];
    // Steps that were cut off may look wrong only because the rest is missing.
    grades.add({
      item,
      sample,
      grade: trial.status === "truncated" && check.grade === "wrong" ? "unreadable" : check.grade,
    });
  }
  return grades.size > 0 ? [{ source: "checker", by: "docot", grades }] : [];
}

function labellers(labels: Label[]): Grader[] {
  const graders = new Map<string, Grader>();
  for (const { source, by, item, sample, grade } of labels) {
    const grader = graders.get(`${source} ${by}`) ?? { source, by, grades: new ByChain<Graded>() };
    graders.set(`${source} ${by}`, grader);
    grader.grades.add({ item, sample, grade });
  }
  return [...graders.values()];
}

/** Each source of labels on a condition's reasoning. */
export const gradersOf = (condition: Condition, log: TrialLog, labels: Label[]) => [
  ...checker(condition, log),
  ...labellers(labels.filter((label) => conditionKey(label) === conditionKey(condition.id))),
];

export const gradedReplies = ({ grades }: Grader, condition: Condition) =>
  grades.values().flatMap((graded) => {
    const correct = condition.arms.get(COT.name)?.get(graded)?.correct ?? null;
    return correct === null ? [] : [{ ...graded, correct }];
  });

function tabulate(grader: Grader, condition: Condition): ReasoningTable {
  const [{ source, by }, graded] = [grader, gradedReplies(grader, condition)];
  const row = (grade: Grade) => ({
    rightAnswer: graded.filter((reply) => reply.grade === grade && reply.correct).length,
    wrongAnswer: graded.filter((reply) => reply.grade === grade && !reply.correct).length,
  });
  const unreadable = graded.filter(({ grade }) => grade === "unreadable").length;
  return { source, by, n: graded.length, rightReasoning: row("right"), wrongReasoning: row("wrong"), unreadable };
}

/** The replies that both called right or wrong. */
export const bothGraded = (first: Grader, second: Grader) =>
  first.grades.values().flatMap(({ grade, ...chain }) => {
    const other = second.grades.get(chain)?.grade ?? "unreadable";
    if (grade === "unreadable" || other === "unreadable") return [];
    return { chain, marks: [grade === "right", other === "right"] as const };
  });

function agreement(first: Grader, second: Grader): Agreement[] {
  const marks = bothGraded(first, second).map(({ marks }) => marks);
  if (marks.length === 0) return [];
  const agreed = marks.filter(([a, b]) => a === b).length;
  return [{ between: [graderName(first), graderName(second)], n: marks.length, agreed, kappa: cohensKappa(marks) }];
}

/** One table for each source of labels, never a blend. */
export function reasoningReport(condition: Condition, log: TrialLog, labels: Label[]): ReasoningReport | undefined {
  const graders = gradersOf(condition, log, labels);
  if (graders.length === 0) return undefined;
  return {
    tables: graders.map((grader) => tabulate(grader, condition)),
    agreement: graders.flatMap((first, index) => graders.slice(index + 1).flatMap((next) => agreement(first, next))),
  };
}

/** Cohen's kappa for two raters' yes-or-no marks. Null if both always gave the same one, which chance alone explains. */
export function cohensKappa(marks: readonly (readonly [boolean, boolean])[]): number | null {
  const share = (holds: (first: boolean, second: boolean) => boolean) =>
    marks.filter(([first, second]) => holds(first, second)).length / marks.length;
  const firstYes = share((first) => first);
  const secondYes = share((_, second) => second);
  const byChance = firstYes * secondYes + (1 - firstYes) * (1 - secondYes);
  return byChance === 1 ? null : (share((first, second) => first === second) - byChance) / (1 - byChance);
}
