import { type Closure, holds, type Step } from "./chain.js";
import { clause, type Literal } from "./literal.js";

/** A step that cannot be taken, and a condition of it that does not hold. */
export interface Gap {
  step: Step;
  missing: Literal;
}

/** Gaps that lead back from a goal: each step would give what the one before it is missing. */
export interface Trail {
  gaps: [Gap, ...Gap[]];
  /** What the last gap is missing. */
  end: Literal;
  /** Rules do conclude `end`, but only from each other's conclusions. Otherwise no rule concludes it. */
  circular: boolean;
}

/** For a goal that does not hold: the gaps of the steps that would give it, those nearest to being taken first. */
function gapsBefore(goal: Literal, closure: Closure): Gap[] {
  return closure.steps
    .filter((step) => clause(step.conclusion) === clause(goal))
    .map((step) => step.conditions.filter((each) => !holds(each, closure)).map((missing) => ({ step, missing })))
    .sort((one, other) => one.length - other.length)
    .flat();
}

/** The shortest trail from any of `starts` to something that no rule concludes. */
function shortestTrail(starts: Gap[], closure: Closure): Trail {
  const queue: Trail[] = starts.map((gap) => ({ gaps: [gap], end: gap.missing, circular: true }));
  const seen = new Set(starts.flatMap((gap) => [clause(gap.step.conclusion), clause(gap.missing)]));
  for (const trail of queue) {
    const further = gapsBefore(trail.end, closure);
    if (further.length === 0) return { ...trail, circular: false };
    for (const gap of further) {
      if (seen.has(clause(gap.missing))) continue;
      seen.add(clause(gap.missing));
      queue.push({ gaps: [...trail.gaps, gap], end: gap.missing, circular: true });
    }
  }
  return queue[0] as Trail;
}

/** One trail for each rule that concludes a goal that does not hold. */
export function trailsTo(goal: Literal, closure: Closure): Trail[] {
  const gaps = gapsBefore(goal, closure);
  const rules = new Set(gaps.map((gap) => gap.step.rule));
  const gapsOf = (rule: Step["rule"]) => gaps.filter((gap) => gap.step.rule === rule);
  return [...rules].map((rule) => shortestTrail(gapsOf(rule), closure));
}
