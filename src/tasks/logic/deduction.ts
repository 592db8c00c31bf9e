import { DocotError } from "../../base/errors.js";
import { type Random, randomFor } from "../../base/random.js";
import { CHOICE } from "../formats/choice.js";
import type { Item } from "../item.js";
import { asDemonstration, templateFor } from "../listed.js";
import type { Task } from "../task.js";
import { LABELS, prove, questionAbout } from "./explain.js";
import { capitalised, clause, opposite, type Predicate } from "./literal.js";
import { drawWorld, shuffled, type World } from "./world.js";

/** A theory takes 3 * depth + 8 of the world's 48 adjectives. */
export const MOST_DEPTH = 12;

const sentence = (subject: string, predicate: Predicate) => `${capitalised(clause({ subject, ...predicate }))}.`;

/**
 * `depth` rules that lead to `end`, and one that leads nowhere. The chain takes two facts: one to start it and one on
 * the way. Its owner has both and the others have one each, so for them it is broken.
 */
function chainSentences(owner: string, end: Predicate, depth: number, world: World, random: Random): string[] {
  const links = Array.from({ length: depth }, world.freshPredicate);
  const extra = world.freshPredicate();
  // Near the end of the chain, a lack of the extra fact would hint at the label without the chain being followed.
  const extraAt = random.below(Math.ceil(depth / 2));
  const rules = links.map((link, index) =>
    world.ruleSentence(index === extraAt ? shuffled([link, extra], random) : [link], links[index + 1] ?? end),
  );
  const others = world.individuals.filter((individual) => individual !== owner);
  const facts = shuffled(others, random).flatMap((other, index) =>
    [owner, other].map((subject) => sentence(subject, index === 0 ? (links[0] as Predicate) : extra)),
  );
  return [...facts, ...rules, world.ruleSentence([random.pick(links)], world.freshPredicate())];
}

/** Each run of three items has each label once, and each run of six has it once with "not" and once without. */
function plannedAt(seed: number, task: string, index: number) {
  const run = Math.floor(index / 3);
  const label = shuffled([0, 1, 2], randomFor(seed, task, `run ${run}`, "labels"))[index % 3] as 0 | 1 | 2;
  const negatedRun = randomFor(seed, task, `runs ${Math.floor(run / 2)}`, `negation of ${LABELS[label]}`).below(2);
  return { label, negated: run % 2 === negatedRun };
}

/**
 * Three individuals own one chain each: to the predicate in question, to its opposite, and to something else. The
 * label decides only whom the question names, so no feature of the context or of the statement alone can predict it.
 */
export function deductionItem(seed: number, depth: number, id: string, index: number): Item & { reasoning: string } {
  const task = `deduction:${depth}`;
  if (!Number.isInteger(depth) || depth < 1 || depth > MOST_DEPTH) {
    throw new DocotError(`There is no task ${task}.`, `Give a depth from 1 to ${MOST_DEPTH}.`);
  }
  const { label, negated } = plannedAt(seed, task, index);
  const random = randomFor(seed, task, id, "theory");
  const world = drawWorld(random);
  const asked = { ...world.freshPredicate(), negated };
  const sentences = [
    ...chainSentences(world.individuals[0], asked, depth, world, random),
    ...chainSentences(world.individuals[1], opposite(asked), depth, world, random),
    ...chainSentences(world.individuals[2], world.freshPredicate(), depth, world, random),
  ];

  const context = shuffled(sentences, random).join(" ");
  const statement = sentence(world.individuals[label], asked);
  const proved = prove(context, statement);
  const answer = "ABC".charAt(LABELS.indexOf(proved.label));
  return { id, context, question: questionAbout(statement), options: [...LABELS], answer, reasoning: proved.reasoning };
}

export const LOGIC_NOUN = "logical reasoning problem";
const DEFAULT_ITEMS = 600;

export function deductionTask(depth: number, seed: number): Task {
  const draw = (count: number, from: number, label: string) =>
    Array.from({ length: count }, (_, index) => deductionItem(from, depth, `${label}${index + 1}`, index));
  return {
    name: `deduction:${depth}`,
    format: CHOICE,
    noun: LOGIC_NOUN,
    template: templateFor(deductionItem(seed, depth, "1", 0), CHOICE),
    items: (count = DEFAULT_ITEMS) => draw(count, seed, ""),
    // Under a seed that no run has, so that the order of their labels says nothing about the first items'.
    demonstrations: (count) => draw(count, -1 - seed, "demonstration ").map((item) => asDemonstration(item, CHOICE)),
  };
}
