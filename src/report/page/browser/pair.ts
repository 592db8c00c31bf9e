import type { Chunk, PageTrial } from "../data.js";
import { markedPrompts } from "./difference.js";
import { element } from "./dom.js";
import { highlight } from "./search.js";
import { type Row, textOf } from "./store.js";

const QUESTION_SHOWN = 200;
const NO_ANSWER: Record<string, string> = { unparsed: "no answer", truncated: "cut off" };

function answerOf({ answer, correct, outcome }: PageTrial): HTMLElement {
  if (answer === null) return element("span", "answer none", NO_ANSWER[outcome] ?? outcome);
  return element("span", `answer ${correct ? "right" : "wrong"}`, answer);
}

function side(trial: PageTrial, role: string, prompt: HTMLElement, chunk: Chunk): HTMLElement {
  const reply = trial.reply ? element("pre", "reply", textOf(chunk, trial.reply)) : element("p", "", trial.reason);
  return element(
    "div",
    `side ${role}`,
    element("h3", "", trial.arm, " ", element("small", "", role)),
    prompt,
    element("h4", "", "Reply"),
    reply,
    element("p", "read", "Answer read: ", answerOf(trial), trial.hint !== undefined && ` · the hint was ${trial.hint}`),
  );
}

/** On a narrow screen one side shows at a time, and this changes which. */
const sideSwitch = (trials: Record<string, PageTrial>) =>
  element(
    "p",
    "switch",
    Object.entries(trials).map(([value, { arm }]) => Object.assign(element("button", "", arm), { value })),
  );

function body({ chunk, item, before, after }: Row): HTMLElement {
  const [first, second] = [before, after].map((trial) => (trial?.prompt ? textOf(chunk, trial.prompt) : undefined));
  const alone = (text?: string) => (text ? markedPrompts(text, text)[0] : element("p", "", "No prompt was recorded."));
  const [left, right] = first && second ? markedPrompts(first, second) : [alone(first), alone(second)];
  const whole = Object.assign(element("input", ""), { type: "checkbox" });
  const option = item.options?.[item.gold.charCodeAt(0) - "A".charCodeAt(0)];
  return element(
    "div",
    "body",
    element(
      "p",
      "facts",
      element("span", "", "Gold answer: ", element("span", "gold", item.gold), option && ` (${option})`),
      first !== undefined && first === second && element("span", "", "The prompts are identical."),
      [left, right].some((one) => one.querySelector(".folded")) && element("label", "", whole, " Show whole prompts"),
    ),
    before && sideSwitch({ baseline: before, treated: after }),
    before
      ? element("div", "sides", side(before, "baseline", left, chunk), side(after, "treated", right, chunk))
      : side(after, "", right, chunk),
  );
}

/** One line, which opens to the trial and its baseline. `where` names what the filters leave open. */
export function pairElement({ name, item, before, after, gist }: Row, where: string, pattern?: RegExp): HTMLElement {
  const summary = element(
    "summary",
    "",
    element("b", "id", `Item ${item.name}`),
    element("span", "change", before && [answerOf(before), " → "], answerOf(after)),
    where && element("span", "where", where),
    element("span", "question", gist.slice(0, QUESTION_SHOWN)),
  );
  const pair = element("details", "pair", highlight(summary, pattern));
  pair.dataset.name = name;
  return pair;
}

export function unfoldPair(pair: HTMLDetailsElement, row: Row, pattern?: RegExp): void {
  if (pair.children.length === 1) pair.append(highlight(body(row), pattern));
  pair.open = true;
}
