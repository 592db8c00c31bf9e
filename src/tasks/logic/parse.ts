import { DocotError } from "../../base/errors.js";
import { type Literal, VARIABLE, VERBS } from "./literal.js";

export interface Rule {
  /** As the context words it, without the full stop. */
  text: string;
  conditions: Literal[];
  conclusion: Literal;
}

export interface Theory {
  facts: Literal[];
  rules: Rule[];
}

// The grammar is narrow on purpose: a sentence that is misread gives a wrong label with no sign of it.
const NOT_A_NAME = "(?:Some|Any|Every|No)(?:one|body|thing)|None|All|It|They|He|She|This|That|There";
const INDIVIDUAL = String.raw`[Tt]he (?:bald )?[a-z]+|(?!(?:${NOT_A_NAME})\b)[A-Z][a-z]+`;
const ADJECTIVE = String.raw`(?!(?:not|all|no|some|most|many|few|only)\b)[a-z]+`;
const CLAUSE = new RegExp(
  `^(?<subject>${INDIVIDUAL}|something|someone|it|they) (?:(?:is|are) (?<not>not )?(?<adjective>${ADJECTIVE})` +
    `|(?<doNot>do(?:es)? not )?(?<verb>${VERBS.join("|")})s? (?<object>${INDIVIDUAL}))$`,
);
const FURTHER_ADJECTIVE = new RegExp(`^(not )?(${ADJECTIVE})$`);
const GENERALISATION = new RegExp(`^(?:all )?(${ADJECTIVE}(?:, ${ADJECTIVE})*) (?:things|people) (are .+)$`);

const individual = (name: string) => name.replace(/^The /, "the ");

function parseClause(text: string, variables: string[] = []): Literal | undefined {
  const { subject, not, adjective, doNot, verb, object } = CLAUSE.exec(text)?.groups ?? {};
  if (subject === undefined) return undefined;
  const isVariable = /^(?:something|someone|it|they)$/.test(subject);
  if (isVariable && !variables.includes(subject)) return undefined;
  return {
    subject: isVariable ? VARIABLE : individual(subject),
    verb: verb ?? "be",
    object: adjective ?? individual(object ?? ""),
    negated: (not ?? doNot) !== undefined,
  };
}

function parseConditional(text: string): Rule | undefined {
  const [ifPart, thenPart, ...extra] = text.slice("If ".length).split(/,? then /);
  const [opening = "", ...others] = ifPart?.split(" and ") ?? [];
  const first = parseClause(opening, ["something", "someone"]);
  if (!first || thenPart === undefined || extra.length > 0) return undefined;

  const pronouns = first.subject === VARIABLE ? ["it", "they"] : [];
  const conditions = [first];
  let previous = first;
  for (const part of others) {
    // "is red and not big" leaves out the second subject and verb.
    const short = previous.verb === "be" && FURTHER_ADJECTIVE.exec(part);
    const condition = short
      ? { ...previous, object: short[2] ?? "", negated: !!short[1] }
      : parseClause(part, pronouns);
    if (!condition) return undefined;
    conditions.push(condition);
    previous = condition;
  }
  const conclusion = parseClause(thenPart, pronouns);
  return conclusion && { text, conditions, conclusion };
}

function parseGeneralisation(text: string): Rule | undefined {
  const [, adjectives, said] = GENERALISATION.exec(text.toLowerCase()) ?? [];
  const conclusion = parseClause(`they ${said}`, ["they"]);
  if (!adjectives || !conclusion) return undefined;
  const conditions = adjectives
    .split(", ")
    .map((object) => ({ subject: VARIABLE, verb: "be", object, negated: false }));
  return { text, conditions, conclusion };
}

function refuse(sentence: string, expected: string): never {
  throw new DocotError(`Cannot parse the sentence "${sentence}".`, `Write it as ${expected}.`);
}

const tidy = (sentence: string) => sentence.trim().replace(/\s+/g, " ").replace(/\.$/, "");
const A_FACT = `a fact ("Bob is not red", "The cat chases the dog"; the verbs are ${VERBS.join(", ")})`;

export function parseStatement(statement: string): Literal {
  return parseClause(tidy(statement)) ?? refuse(tidy(statement), A_FACT);
}

export function parseTheory(context: string): Theory {
  const theory: Theory = { facts: [], rules: [] };
  for (const sentence of context.split(".").map(tidy).filter(Boolean)) {
    const rule = sentence.startsWith("If ") ? parseConditional(sentence) : parseGeneralisation(sentence);
    if (rule) theory.rules.push(rule);
    else {
      const fact = parseClause(sentence);
      theory.facts.push(fact ?? refuse(sentence, `${A_FACT}, as "If ... then ..." or as "All red things are big"`));
    }
  }
  return theory;
}
