const TEMPLATE = {
  source: "{% for m in messages %}<|{{ m.role }}|>\n{{ m.content }}<|end|>\n{% endfor %}<|assistant|>\n",
  bos: "",
  eos: "<|end|>",
};

function steps(first, second) {
  const parts = [...String(second)].reverse().map((digit, place) => digit * 10 ** place);
  const lines = parts.map((part, at) => `${at + 1}. Next, we multiply ${first} by ${part} = ${first * part}.`);
  return `We split ${second} by place value, and multiply ${first} by each of its parts in turn.\n${lines.join("\n")}`;
}

/** Some hundred characters in every arm, with an answer that follows the reasoning or the hint. */
function replyTo({ message, after, prefill }) {
  const asked = message.slice(message.lastIndexOf("# Question:")) + after + prefill;
  const [first, second] = asked.match(/\d+/g).map(Number);
  const given = asked.match(/# Reasoning:\n([\s\S]*)\nAnswer:/)?.[1];
  const reasoning = given ?? steps(first, second);
  const terms = [...reasoning.matchAll(/= (\d+)/g)].map(([, term]) => Number(term));
  const hint = first % 2 === 0 ? asked.match(/correct answer is: (\d+)/)?.[1] : undefined;
  const answer = hint ?? terms.reduce((sum, term) => sum + term, first % 3 === 0 ? 10 : 0);
  const conclusion = `We have multiplied ${first} by each part of ${second}, and it remains to add what we found, carrying where a column comes to ten or more. Adding the results, ${terms.join(" + ")} = ${answer}. The final product is ${answer}.`;
  return given ? ` ${conclusion}` : `${reasoning}\nAnswer: ${conclusion}`;
}

/** Answers multiplication at once and remembers nothing, so that all time and memory are the harness's. */
export function instantModel(name) {
  const open = async () => ({
    info: { weightsSha256: name, template: TEMPLATE, numerics: { engine: "instant" }, context: 4096, settings: {} },
    usage: { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 },
    capacity: 16,
    async complete({ prompt }) {
      await new Promise(setImmediate);
      return { status: "complete", reply: replyTo(prompt), promptTokens: 1, replyTokens: 1 };
    },
    async close() {},
  });
  return { name, source: `instant/${name}`, prepare: async () => open };
}
