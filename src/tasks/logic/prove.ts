import { DocotError } from "../../base/errors.js";
import { randomFor } from "../../base/random.js";
import { chain, holds } from "./chain.js";
import { explainProof, explainUnknown } from "./explain.js";
import { clause, opposite } from "./literal.js";
import { parseStatement, parseTheory } from "./parse.js";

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
