import { randomFor } from "../../src/base/random.js";
import { searchChains } from "../../src/tools/deciding/find-steps.js";
import { temporaryFolder } from "./folders.js";
import { runScripted, scriptedModel } from "./scripted.js";

export const THINKING_TEMPLATE = {
  source:
    "{% for m in messages %}<|im_start|>user\n{{ m.content }}<|im_end|>\n{% endfor %}<|im_start|>assistant\n<think>\n",
  bos: "",
  eos: "<|im_end|>",
};

const MUSINGS = [
  "Let me look at this again.",
  "Hmm, that seems fine.",
  "So far so good, I think.",
  "Now the next part.",
];

/**
 * A model that muses for `length` steps, and at step `turn` picks one of five answers, which it then keeps. A word is a
 * token. `engine` may have a `delay` for each request and a `fault` in place of its reply.
 */
export function wanderer({ length = 8, turn = 4, thinks = false, musings = MUSINGS, ...engine } = {}) {
  function script(prompt, _routing, { sampling, maxTokens }) {
    const own = prompt.slice(prompt.lastIndexOf("assistant\n")).replace(/^assistant\n(<think>\n|# Reasoning:\n)/, "");
    const random = randomFor(sampling?.seed ?? 0, "", "", "wandering");
    const answer = own.match(/pick (\d+)/)?.[1] ?? 1 + random.below(5);
    if (own.endsWith("Answer:")) return ` ${answer}.`;
    const steps = Array.from({ length }, (_, at) => (at + 1 === turn ? `I pick ${answer}.` : random.pick(musings)));
    const rest = steps.slice(own.match(/\.(?=\s|$)/g)?.length ?? 0).join(" ");
    const words = `${own && rest && " "}${rest}\n${thinks ? "</think>\n" : ""}Answer: ${answer}.`.split(/(?= )/);
    const status = words.length > maxTokens ? "truncated" : "complete";
    return {
      status,
      reply: words.slice(0, maxTokens).join(""),
      promptTokens: 1,
      replyTokens: Math.min(words.length, maxTokens),
    };
  }
  const model = scriptedModel("wanderer", script, thinks ? { template: THINKING_TEMPLATE } : {});
  const { delay, fault, info, ...facts } = engine;
  async function open() {
    const opened = await (await model.prepare())();
    async function complete(request, routing) {
      await delay?.(request);
      return fault?.(request) ?? opened.complete(request, routing);
    }
    return { ...opened, ...facts, info: { ...opened.info, ...info }, complete };
  }
  return { ...model, prepare: async () => open };
}

/** A run folder with that model's chains, and a function that searches it. */
export async function wandered(settings = {}, spec = {}) {
  const out = temporaryFolder();
  await runScripted([wanderer(settings)], { items: 3, arms: ["cot", "control"], out, ...spec });
  async function search(options = {}, engine = {}, runOptions = {}) {
    const model = wanderer({ ...settings, ...engine });
    return { ...(await searchChains(out, options, runOptions, [model])), calls: model.calls };
  }
  return { out, search };
}
