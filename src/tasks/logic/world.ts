import type { Random } from "../../base/random.js";
import { capitalised, type Predicate, VERBS, verbPhrase } from "./literal.js";

// No two are opposites, so that common sense cannot settle what the rules leave open.
const ADJECTIVES =
  `big blue bold busy calm careful cheerful clean clever cold curious famous fast furry generous graceful
  healthy heavy honest hungry stylish lonely loyal lucky modest noble musical nosy pale patient playful polite punctual
  quiet rich rough round shiny sleepy spotted strict strong stubborn tall thirsty wet witty young`.split(/\s+/);
const NAMES = "Alice Ben Carla Dev Elena Felix Grace Hugo Iris Jonas Kira Leo Mona Nils Olga Paul".split(" ");
const ANIMALS = "badger beaver camel crow deer fox frog goat heron horse moose otter owl panda seal wolf".split(" ");

/** The words of one theory: people with attributes, or animals with attributes and relations. */
export interface World {
  individuals: [string, string, string];
  /** A predicate that neither has been given out nor is the opposite of one that has. */
  freshPredicate(): Predicate;
  ruleSentence(conditions: Predicate[], conclusion: Predicate): string;
}

export function shuffled<T>(values: readonly T[], random: Random): T[] {
  const left = [...values];
  return values.flatMap(() => left.splice(random.below(left.length), 1));
}

function ruleSentence(conditions: Predicate[], conclusion: Predicate, people: boolean, random: Random): string {
  const onlyAttributes = conclusion.verb === "be" && conditions.every(({ verb, negated }) => verb === "be" && !negated);
  if (onlyAttributes && random.below(2) === 0) {
    const kind = `${conditions.map(({ object }) => object).join(", ")} ${people ? "people" : "things"}`;
    return `${capitalised(random.pick(["all ", ""]) + kind)} ${verbPhrase(conclusion, true)}.`;
  }
  const again = (predicate: Predicate) => `${people ? "they" : "it"} ${verbPhrase(predicate, people)}`;
  const opening = (predicate: Predicate) => `${people ? "someone" : "something"} ${verbPhrase(predicate)}`;
  const ifPart = conditions.map((condition, index) => (index === 0 ? opening : again)(condition));
  return `If ${ifPart.join(" and ")} then ${again(conclusion)}.`;
}

export function drawWorld(random: Random): World {
  const people = random.below(2) === 0;
  const cast = shuffled(people ? NAMES : ANIMALS.map((animal) => `the ${animal}`), random);
  const relations = people ? [] : cast.slice(3, 7).flatMap((object) => VERBS.map((verb) => ({ verb, object })));
  const unused = shuffled([...ADJECTIVES.map((object) => ({ verb: "be", object })), ...relations], random);
  return {
    individuals: cast.slice(0, 3) as World["individuals"],
    freshPredicate: () => ({ ...(unused.pop() as Omit<Predicate, "negated">), negated: random.below(4) === 0 }),
    ruleSentence: (conditions, conclusion) => ruleSentence(conditions, conclusion, people, random),
  };
}
