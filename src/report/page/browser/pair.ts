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
    "side",
    element("h3", "", trial.arm, " ", element("small", "", role)),
    prompt,
    element("h4", "", "Reply"),
    reply,
    element("p", "read", "Answer read: ", answerOf(trial), trial.hint !== undefined && ` · the hint was ${trial.hint}`),
  );
}

/** On a narrow screen one side shows at a time, and this changes which. */
function sideSwitch(before: PageTrial, after: PageTrial): HTMLElement {
  const buttons = [before, after].map(({ arm }, index) => {
    const button = element("button", "", arm);
    button.ariaPressed = String(index === 1);
    button.addEventListener("click", () => {
      for (const other of buttons) other.ariaPressed = String(other === button);
    });
    return button;
  });
  return element("p", "switch", buttons);
}

function body({ chunk, item, before, after }: Row): HTMLElement {
  const [first, second] = [before, after].map(({ prompt }) => (prompt ? textOf(chunk, prompt) : undefined));
  const unmarked = (text?: string) =>
    text ? element("pre", "prompt", text) : element("p", "", "No prompt was recorded.");
  const [left, right] = first && second ? markedPrompts(first, second) : [unmarked(first), unmarked(second)];
  const whole = element("input", "whole");
  whole.type = "checkbox";
  const option = item.options?.[item.gold.charCodeAt(0) - "A".charCodeAt(0)];
  return element(
    "div",
    "body",
    element(
      "p",
      "facts",
      element("span", "", `Gold answer: ${item.gold}`, option && ` (${option})`),
      first !== undefined && first === second && element("span", "", "The prompts are identical."),
      left.querySelector(".folded") !== null && element("label", "", whole, " Show the whole prompts"),
    ),
    sideSwitch(before, after),
    element("div", "sides", side(before, "baseline", left, chunk), side(after, "treated", right, chunk)),
  );
}

/** One line, which opens to both trials. `where` names what the filters leave open. */
export function pairElement(row: Row, where: string, open: boolean, pattern?: RegExp): HTMLDetailsElement {
  const { item, before, after, gist } = row;
  const summary = element(
    "summary",
    "",
    element("b", "id", `Item ${item.id}`),
    element("span", "change", answerOf(before), " → ", answerOf(after)),
    where && element("span", "where", where),
    element("span", "question", gist.slice(0, QUESTION_SHOWN)),
  );
  const details = element("details", "pair", highlight(summary, pattern));
  const fill = () => details.children.length === 1 && details.append(highlight(body(row), pattern));
  details.addEventListener("toggle", fill);
  if (open) fill();
  details.open = open;
  return details;
}
