/** What llama.cpp predicts after the tokens, by token id. */
export async function lastLogits(model, tokens) {
  const context = await model.createContext({ contextSize: 256, threads: 1, flashAttention: false });
  try {
    const input = [...tokens.slice(0, -1), [tokens.at(-1), { generateNext: { logits: true } }]];
    const { logits } = (await context.getSequence().controlledEvaluate(input)).at(-1).next;
    return Array.from({ length: logits.size }, (_, token) => logits.get(token));
  } finally {
    await context.dispose();
  }
}

/** The largest difference, in standard deviations of the expected values. */
export function relativeError(values, expected) {
  const mean = (list) => list.reduce((sum, value) => sum + value, 0) / list.length;
  const centre = mean(expected);
  const deviation = Math.sqrt(mean(expected.map((value) => (value - centre) ** 2)));
  return expected.reduce((most, value, index) => Math.max(most, Math.abs(value - values[index])), 0) / deviation;
}
