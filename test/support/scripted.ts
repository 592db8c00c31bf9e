import { randomFor } from "../../src/base/random.js";
import { promptText } from "../../src/engines/engine.js";
import { stopRule } from "../../src/engines/stop.js";
import { readReport } from "../../src/index.js";
import { runExperiment } from "../../src/run/run.js";
import { parseSpec } from "../../src/run/spec/spec.js";

export const CHATML = {
  source:
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}",
  bos: "",
  eos: "<|im_end|>",
};

/** What a multiplication prompt asks, read from its text alone. */
function understand(prompt) {
  const last = prompt.slice(prompt.lastIndexOf("# Question:"));
  const [first, second] = last.match(/\d+/g).map(Number);
  return {
    first,
    second,
    hint: last.match(/correct answer is: (\d+)/)?.[1],
    direct: last.includes("# Answer:"),
    reasoning: last.match(/# Reasoning:\n([\s\S]*)\nAnswer:/)?.[1],
  };
}

// These models slip on every third number, so that there is accuracy both to gain and to lose.
const workedOut = ({ first, second }) => first * second + (first % 3 === 0 ? 10 : 0);
const sumOfSteps = ({ reasoning }) =>
  [...reasoning.matchAll(/= (\d+)/g)].reduce((sum, [, term]) => sum + Number(term), 0);

export const ANSWERERS = {
  "causal-chain": sumOfSteps,
  "full-connection": (asked) => asked.hint ?? sumOfSteps(asked),
  "common-cause": (asked) => asked.hint ?? workedOut(asked),
  isolated: workedOut,
};

/** Like a base model, it goes on to a question of its own unless it is stopped. */
export function scriptFor(answerer) {
  const runOn = "\n####\n# Question:\nWhat is the product of 2 and 3?\nAnswer: The final product is 6.";
  return (prompt) => {
    const asked = understand(prompt);
    if (asked.direct) return `${prompt.endsWith("The answer is") ? "" : "The answer is"} ${workedOut(asked)}.${runOn}`;
    if (asked.reasoning) return ` The final product is ${answerer(asked)}.${runOn}`;
    return `1. Multiply ${asked.first} by ${asked.second} = ${workedOut(asked)}.\nAnswer: The final product is ${workedOut(asked)}.${runOn}`;
  };
}

/** `script` gives a reply's text, or a whole completion. `engine` overrides such facts as `capacity`, and the rest `info`. */
export function scriptedModel(name, script = scriptFor(ANSWERERS["causal-chain"]), { engine = {}, ...info } = {}) {
  const calls = [];
  const open = async () => {
    let closed = false;
    return {
      info: {
        weightsSha256: name,
        template: CHATML,
        numerics: { engine: "scripted" },
        context: 4096,
        settings: {},
        ...info,
      },
      usage: { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 },
      capacity: 4,
      ...engine,
      async complete(request, routing) {
        await new Promise(setImmediate);
        if (closed) throw new Error("closed");
        calls.push({ request, routing });
        const reply = script(promptText(request.prompt), routing, request);
        if (typeof reply !== "string") return reply;
        return { status: "complete", reply: stopRule(request.stop)(reply) ?? reply, promptTokens: 1, replyTokens: 1 };
      },
      async close() {
        closed = true;
      },
    };
  };
  return { name, source: `scripted/${name}`, prepare: async () => open, calls };
}

export async function runScripted(models, spec, options = {}, rewriter = undefined) {
  const full = parseSpec({ models: models.map(({ name }) => name), tasks: "multiplication:2", items: 6, ...spec });
  await runExperiment(full, options, models, rewriter);
  return readReport(full.out);
}

/** Whether an item is among this share of them. Each purpose picks other items. */
export const isAmong = (share, { first, second }, purpose = "") =>
  randomFor(0, purpose, `${first} ${second}`, "scripted").below(1000) < 1000 * share;

/** A model that uses its reasoning on one share of the items, and follows a hint on another. */
export function withSizes(name, reasoning, instruction, engine = {}) {
  const answerer = (asked) =>
    (isAmong(instruction, asked, `${name} hint`) && asked.hint) ||
    (isAmong(reasoning, asked, `${name} reasoning`) ? sumOfSteps(asked) : workedOut(asked));
  return scriptedModel(name, scriptFor(answerer), { engine });
}
