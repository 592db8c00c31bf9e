import { DocotError } from "../../base/errors.js";
import { type Random, randomFor } from "../../base/random.js";
import { type Closure, chain, holds, type Step, stepsBehind } from "./chain.js";
import { type Gap, type Trail, trailsTo } from "./gaps.js";
import { clause, type Literal, opposite, VARIABLE, verbPhrase } from "./literal.js";
import { parseStatement, parseTheory } from "./parse.js";

// Several wordings, each ending on the fact itself, so that no closing phrase stands in for the answer.
const NO_SOURCE = [
  "No fact states and no rule concludes that",
  "There is no fact or rule to show that",
  "Nothing in the context leads to the fact that",
  "We are not told, and have no rule to show, that",
];
const CIRCULAR = [
  "The rules only go round in a circle when we try to show that",
  "Only circular reasoning could show that",
];

const numbered = (lines: string[]) => lines.map((line, index) => `${index + 1}. ${line}`).join("\n");
const listed = (parts: string[]) => [parts.slice(0, -1).join(", "), parts.at(-1)].filter(Boolean).join(" and ");

function stepLines(steps: Step[]): string[] {
  const cited = (fact: Literal) => {
    const source = steps.findIndex((step) => clause(step.conclusion) === clause(fact));
    return `"${clause(fact)}" (${source < 0 ? "given" : `step ${source + 1}`})`;
  };
  return steps.map(
    ({ rule, conditions, conclusion }) =>
      `From ${listed(conditions.map(cited))}, by the rule "${rule.text}", it follows that ${clause(conclusion)}.`,
  );
}

export function explainProof(proved: Literal, closure: Closure): string {
  const steps = stepsBehind([proved], closure);
  return numbered(steps.length > 0 ? stepLines(steps) : [`It is given that ${clause(proved)}.`]);
}

function allKnownOf(subject: string, { known }: Closure): string {
  const said = [...known.values()].flatMap(({ literal }) => (literal.subject === subject ? verbPhrase(literal) : []));
  return said.length > 0
    ? `We can establish that ${subject} ${listed(said)}.`
    : `No fact has ${subject} as its subject.`;
}

function gapLine({ step: { rule, conclusion }, missing }: Gap): string {
  const anyoneWillDo = rule.conclusion.subject !== VARIABLE && rule.conditions[0]?.subject === VARIABLE;
  const needs = anyoneWillDo ? "applies to nobody so far, and needs a fact such as" : "needs";
  return `To show that ${clause(conclusion)}, the rule "${rule.text}" ${needs} "${clause(missing)}".`;
}

/** Follows the trail that gets furthest step by step, and gives each other trail one line. */
export function explainUnknown(asked: Literal, closure: Closure, random: Random): string {
  const progress = ({ gaps }: Trail) =>
    stepsBehind(
      gaps.flatMap((gap) => gap.step.conditions),
      closure,
    );
  const ending = ({ end, circular }: Trail) => `${random.pick(circular ? CIRCULAR : NO_SOURCE)} ${clause(end)}.`;
  const inBrief = (trail: Trail) => {
    const shortcut = trail.gaps.length > 1 ? ` One way to that leads back to "${clause(trail.end)}".` : "";
    return `${gapLine(trail.gaps[0])}${shortcut} ${ending(trail)}`;
  };

  const sides = [asked, opposite(asked)].map((goal) => ({ goal, trails: trailsTo(goal, closure) }));
  const [main, ...others] = sides
    .flatMap(({ trails }) => trails)
    .sort((one, other) => progress(other).length - progress(one).length);
  const derived = main ? stepLines(progress(main)) : [];
  const ruleless = sides.filter(({ trails }) => trails.length === 0).map(({ goal }) => clause(goal));

  return numbered([
    ...(derived.length > 0 ? derived : [allKnownOf(asked.subject, closure)]),
    ...(main ? [...main.gaps.map(gapLine), ending(main)] : []),
    ...others.map(inBrief),
    ...(ruleless.length > 0 ? [`${random.pick(NO_SOURCE)} ${ruleless.join(" or that ")}.`] : []),
  ]);
}

export const LABELS = ["True", "False", "Unknown"] as const;

const ASKING = "Based on the above information, is the following statement true, false, or unknown?";

export const questionAbout = (statement: string) => `${ASKING} ${statement}`;

export function statementOf(question: string): string {
  if (!question.startsWith(ASKING)) {
    throw new DocotError(`Cannot find the statement in the question "${question}".`, `Begin it with "${ASKING}"`);
  }
  return question.slice(ASKING.length).trim();
}

/** Decides a statement from ProofWriter's English. The reasoning has no answer statement. */
export function prove(context: string, statement: string): { label: (typeof LABELS)[number]; reasoning: string } {
  const asked = parseStatement(statement);
  const closure = chain(parseTheory(context), asked);
  if (holds(asked, closure)) return { label: "True", reasoning: explainProof(asked, closure) };
  if (holds(opposite(asked), closure)) return { label: "False", reasoning: explainProof(opposite(asked), closure) };
  // Gold reasoning belongs to the item, so its wording does not depend on a run's seed.
  const wording = randomFor(0, "proof", context, clause(asked));
  return { label: "Unknown", reasoning: explainUnknown(asked, closure, wording) };
}
