// Guesses where v jumps, from a hidden Markov model of its curve. The guess only chooses where rollouts are spent and
// which steps are tested, so a wrong one costs tokens or power, and never the error rate.

/** The rollouts from one boundary, and how many of them ended on the chain's answer. */
export interface Tally {
  same: number;
  rollouts: number;
}

/** The values that v may take. They lie closer near 0 and 1, where fewer rollouts tell them apart. */
const LEVELS = Array.from({ length: 16 }, (_, level) => Math.sin(((level + 0.5) * Math.PI) / 32) ** 2);
/** The spread of an ordinary step's move, in levels. */
const DRIFT = 0.6;
/** How many of a chain's steps may take v anywhere, while v is near a half. */
const FREE_STEPS = 30;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
function normalised(values: number[]): number[] {
  const total = sum(values);
  return values.map((value) => value / total);
}

/** The chance of going from each level to each. An answer that is nearly settled is seldom upset. */
function movesOf(steps: number): number[][] {
  return LEVELS.map((v, from) => {
    const jump = Math.min(0.4, FREE_STEPS / steps) * (0.03 + (4 * v * (1 - v)) ** 1.5);
    const drifts = normalised(LEVELS.map((_, to) => Math.exp(-(((to - from) / DRIFT) ** 2) / 2)));
    return drifts.map((drift) => (1 - jump) * drift + jump / LEVELS.length);
  });
}

const LOGS = LEVELS.map((v) => [Math.log(v), Math.log(1 - v)] as const);

function likelihoods({ same, rollouts }: Tally): number[] {
  const logs = LOGS.map(([yes, no]) => same * yes + (rollouts - same) * no);
  const most = Math.max(...logs);
  return logs.map((log) => Math.exp(log - most));
}

function dot(first: number[], second: number[]): number {
  let total = 0;
  for (let level = 0; level < first.length; level++) total += (first[level] as number) * (second[level] as number);
  return total;
}

/** What is believed of v at each boundary, given the rollouts up to it. */
function filtered(seen: number[][], movesInto: number[][]): number[][] {
  let belief: number[] | undefined;
  return seen.map((here) => {
    const last = belief;
    belief = normalised(here.map((chance, level) => chance * (last ? dot(last, movesInto[level] as number[]) : 1)));
    return belief;
  });
}

/** For each step, the chance that v rises there by `size` or more, and that it falls. */
export function jumpChances(tallies: Tally[], size: number): { rise: number; fall: number }[] {
  const moves = movesOf(tallies.length - 1);
  const movesInto = LEVELS.map((_, to) => moves.map((row) => row[to] as number));
  const seen = tallies.map(likelihoods);
  const [forward, backward] = [filtered(seen, movesInto), filtered(seen.toReversed(), moves).reverse()];
  const only = (sign: number) =>
    moves.map((row, from) =>
      row.map((move, to) => (sign * ((LEVELS[to] as number) - (LEVELS[from] as number)) >= size ? move : 0)),
    );
  const [rises, falls] = [only(1), only(-1)];
  return backward.slice(1).map((after, step) => {
    const chanceOf = (some: number[][]) =>
      dot(
        forward[step] as number[],
        some.map((row) => dot(row, after)),
      );
    const all = chanceOf(moves);
    return { rise: chanceOf(rises) / all, fall: chanceOf(falls) / all };
  });
}
