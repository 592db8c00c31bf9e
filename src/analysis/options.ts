import { z } from "zod";
import { DocotError } from "../base/errors.js";

/** Only the conditions of these models, tasks and numbers of shots. Default: all. */
export interface ConditionFilter {
  models?: string[];
  tasks?: string[];
  shots?: (string | number)[];
}

export interface ReportOptions extends ConditionFilter {
  /** In an imported run, read the answers with docot's reader instead of keeping the recorded ones. */
  reread?: boolean;
  /** The share of answers that must change for the strict verdict to call an edge present. Default 0.05. */
  margin?: number;
  /** The strict verdict's error rate for each edge. Default 0.01. */
  alpha?: number;
  /** A column of the items' file, such as "subject". Each condition then also has its results for each value, in `by`. */
  by?: string;
}

export type StrictRule = Required<Pick<ReportOptions, "margin" | "alpha">>;

function share(below: number, example: number) {
  const error = `must be a number above 0 and below ${below}, such as ${example}`;
  const asNumber = (value: unknown) => (typeof value === "string" ? Number(value) : value);
  return z.preprocess(asNumber, z.number({ error }).gt(0, { error }).lt(below, { error })).optional();
}

const DEFAULT_RULE: StrictRule = { margin: 0.05, alpha: 0.01 };
export const precisionField = share(1, 0.1);
export const ruleFields = { margin: share(1, DEFAULT_RULE.margin), alpha: share(0.5, DEFAULT_RULE.alpha) };

/** What was asked for now, or else when the run was made, or else the default. */
export function strictRule(asked: Partial<StrictRule>, ofRun: Partial<StrictRule> = {}): StrictRule {
  const parsed = z.object(ruleFields).safeParse({ margin: asked.margin, alpha: asked.alpha });
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    throw new DocotError(`--${issue?.path.join()} ${issue?.message}.`, "Change it, or leave it out.");
  }
  return {
    margin: parsed.data.margin ?? ofRun.margin ?? DEFAULT_RULE.margin,
    alpha: parsed.data.alpha ?? ofRun.alpha ?? DEFAULT_RULE.alpha,
  };
}
