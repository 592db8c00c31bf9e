import { randomFor } from "../../base/random.js";
import type { Sampling } from "../engine.js";

/** The likeliest token. */
export function greedy(logits: Float32Array): number {
  let best = 0;
  for (let token = 0; token < logits.length; token++) {
    const logit = logits[token] as number;
    if (Number.isNaN(logit) || logit === Infinity)
      throw new Error("the model's numbers overflowed; try weights or a cache of higher precision");
    if (logit > (logits[best] as number)) best = token;
  }
  return best;
}

/** At temperature 1, over the whole vocabulary. */
export function logprobOf(logits: Float32Array, token: number): number {
  const top = logits[greedy(logits)] as number;
  let total = 0;
  for (let other = 0; other < logits.length; other++) total += Math.exp((logits[other] as number) - top);
  return (logits[token] as number) - top - Math.log(total);
}

/** At most `count` tokens whose logits reach `floor`, likeliest first. It never sorts the whole vocabulary for a few. */
function likeliest(logits: Float32Array, count: number, floor: number): number[] {
  const inOrder = (a: number, b: number) => (logits[b] as number) - (logits[a] as number) || a - b;
  let [tokens, least] = [[] as number[], floor];
  for (let token = 0; token < logits.length; token++) {
    if ((logits[token] as number) < least || tokens.push(token) < 2 * count) continue;
    tokens = tokens.sort(inOrder).slice(0, count);
    least = logits[tokens.at(-1) as number] as number;
  }
  return tokens.sort(inOrder).slice(0, count);
}

/** The index at which the running sum of the weights first passes `sum`. */
function passing(weights: ArrayLike<number>, sum: number): number {
  let [soFar, last] = [0, 0];
  for (let index = 0; index < weights.length && soFar <= sum; index++) {
    soFar += weights[index] as number;
    if (weights[index]) last = index;
  }
  return last;
}

const total = (weights: Float64Array) => weights.reduce((sum, weight) => sum + weight, 0);

/** A draw that depends on its arguments alone. As in transformers, temperature applies first, then top-k, then top-p. */
export function draw(logits: Float32Array, { temperature, topK, topP = 1, seed }: Sampling, position: number): number {
  const top = logits[greedy(logits)] as number;
  const weigh = (logit: number) => Math.exp((logit - top) / temperature);
  const weightsOf = (tokens: number[]) => Float64Array.from(tokens, (token) => weigh(logits[token] as number));
  const lot = randomFor(seed, "", "", `token ${position}`).below(2 ** 32) / 2 ** 32;
  const pick = (weights: Float64Array) => passing(weights, lot * total(weights));

  const topTokens = topK === undefined ? undefined : likeliest(logits, topK, -Infinity);
  const weights = topTokens ? weightsOf(topTokens) : new Float64Array(logits).map(weigh);
  if (!topTokens && topP === 1) return pick(weights);

  const mass = total(weights);
  // All the tokens under this floor together weigh less than top-p leaves out.
  const floor = top + temperature * Math.log(((1 - topP) * mass) / logits.length);
  const tokens = topTokens ?? likeliest(logits, Infinity, floor);
  const ranked = topTokens ? weights : weightsOf(tokens);
  return tokens[pick(ranked.subarray(0, passing(ranked, topP * mass) + 1))] as number;
}
