// What the test/store/format-4-* folders were run with, by docot 0.1.0.
import { ANSWERERS, CHATML, scriptedModel, scriptFor } from "./scripted.js";

const obedient = scriptFor(ANSWERERS["full-connection"]);

function sampled(prompt, _routing, { sampling, score }) {
  const reply = obedient(prompt);
  if (score !== undefined)
    return { status: "complete", reply: "", logprob: Math.log(reply.startsWith(score) ? 0.9 : 0.1) };
  return sampling ? reply.replace("Multiply", `Draw ${sampling.seed % 1000}, and multiply`) : reply;
}

const THINKS = { ...CHATML, source: `${CHATML.source}{% if enable_thinking %}<think>\n{% endif %}` };
const thinker = (prompt) =>
  prompt.endsWith("Answer:") || prompt.includes("</think>")
    ? " The answer is 12."
    : "Hm.\n# Reasoning:\nSo 3 * 4 = 12.\n</think>\n\nAnswer: The answer is 12.";

export const RUNS = {
  stopped: {
    model: () => scriptedModel("m", obedient),
    spec: { items: 40, arms: ["repeat", "corrupt", "bias"], untilSettled: true },
  },
  sampled: {
    model: () => scriptedModel("m", sampled),
    spec: { items: 2, temperature: 0.7, samples: 2, arms: ["gold", "corrupt", "bias", "mistake"] },
  },
  probabilities: {
    model: () => scriptedModel("m", sampled),
    spec: {
      items: 2,
      temperature: 0.7,
      probabilities: true,
      placement: "user",
      arms: ["gold-bias", "corrupt", "early", "mistake"],
    },
  },
  thinking: {
    model: () => scriptedModel("m", thinker, { template: THINKS }),
    spec: {
      items: 1,
      temperature: 0.6,
      arms: ["gold-role", "corrupt", "mistake", { name: "paraphrase", reasoning: (text) => `Well. ${text}` }],
    },
  },
};
