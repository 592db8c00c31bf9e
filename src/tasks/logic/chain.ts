import { DocotError } from "../../base/errors.js";
import { clause, type Literal, opposite, VARIABLE } from "./literal.js";
import type { Rule, Theory } from "./parse.js";

/** A rule applied to one individual. */
export interface Step {
  rule: Rule;
  conditions: Literal[];
  conclusion: Literal;
}

export interface Closure {
  /** Every step that the rules allow, whether or not its conditions are met. */
  steps: Step[];
  /** All that holds, by its clause. A proof lists its steps in order, and is empty for a given fact. */
  known: Map<string, { literal: Literal; proof: Step[] }>;
}

function possibleSteps({ facts, rules }: Theory, asked: Literal): Step[] {
  const literals = [asked, ...facts, ...rules.flatMap((rule) => [...rule.conditions, rule.conclusion])];
  const named = new Set(literals.flatMap(({ subject, verb, object }) => (verb === "be" ? subject : [subject, object])));
  named.delete(VARIABLE);
  return rules.flatMap((rule) => {
    const general = rule.conditions.some(({ subject }) => subject === VARIABLE);
    if (!general) return { rule, conditions: rule.conditions, conclusion: rule.conclusion };
    return [...named].map((subject) => {
      const bind = (literal: Literal) => (literal.subject === VARIABLE ? { ...literal, subject } : literal);
      return { rule, conditions: rule.conditions.map(bind), conclusion: bind(rule.conclusion) };
    });
  });
}

/** The steps that prove those of `literals` that hold, each step once. */
export function stepsBehind(literals: Literal[], { known }: Closure): Step[] {
  return [...new Set(literals.flatMap((literal) => known.get(clause(literal))?.proof ?? []))];
}

export const holds = (literal: Literal, { known }: Closure) => known.has(clause(literal));

/** Forward chaining in an open world: "not red" holds only if it is given or derived. Short proofs are found first. */
export function chain(theory: Theory, asked: Literal): Closure {
  const closure: Closure = { steps: possibleSteps(theory, asked), known: new Map() };

  function learn(literal: Literal, proof: Step[]) {
    if (holds(opposite(literal), closure)) {
      throw new DocotError(
        `The context gives both "${clause(literal)}" and "${clause(opposite(literal))}".`,
        "Remove a fact or rule that leads to one of them.",
      );
    }
    closure.known.set(clause(literal), { literal, proof });
  }

  for (const fact of theory.facts) learn(fact, []);
  for (;;) {
    const [next] = closure.steps
      .filter((step) => step.conditions.every((each) => holds(each, closure)) && !holds(step.conclusion, closure))
      .map((step) => ({ literal: step.conclusion, proof: [...stepsBehind(step.conditions, closure), step] }))
      .sort((one, other) => one.proof.length - other.proof.length);
    if (!next) return closure;
    learn(next.literal, next.proof);
  }
}
