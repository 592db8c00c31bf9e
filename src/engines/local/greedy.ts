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
