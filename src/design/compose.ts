import { closingOf, type ThinkMarks } from "../base/thinking.js";
import type { ChatFrame } from "../engines/chat-frame.js";
import type { Prompt } from "../engines/engine.js";
import { optionLines } from "../tasks/answers/letters.js";
import { CUSTOM } from "../tasks/formats/custom.js";
import type { Item } from "../tasks/item.js";
import type { Demonstration, Task } from "../tasks/task.js";
import { fill, fullWording, placeholdersIn, type Wording } from "./wording.js";

export type Placement = "assistant" | "user";

export interface PromptSetting {
  task: Task;
  demonstrations: Demonstration[];
  wording: Required<Wording>;
  frame: ChatFrame;
  placement: Placement;
}

type Problem = Pick<Item, "context" | "question" | "options">;

export interface PromptParts {
  role: string;
  item: Problem;
  /** The line that follows the question: the hint, or a custom arm's. */
  hintLine?: string;
  /** Ask for the answer at once. */
  direct?: boolean;
  /** Reasoning to hand to the model. Without it the model writes its own. */
  reasoning?: string;
  /** The reasoning is only a start, and the model goes on with it. */
  unfinished?: boolean;
}

export interface ComposedPrompt {
  prompt: Prompt;
  /** Where, in the prompt's text, the part that other items share ends. */
  prefixEnd: number;
  /** Where the reasoning begins. */
  reasoningStart: number;
  /** The reply will begin inside a think block. */
  thinking: boolean;
}

// Stop rules know these headings too: a model that writes one has begun a question of its own.
const SEPARATOR = "####";
const QUESTION_HEADING = "# Question:";
const REASONING_HEADING = "# Reasoning:";
const ANSWER_HEADING = "# Answer:";
const ANSWER_CUE = "Answer:";

function asked({ context, question, options }: Problem): string {
  const sections = [
    context && `# Context:\n${context}`,
    `${QUESTION_HEADING}\n${question}`,
    options && `# Options:\n${optionLines(options)}`,
  ];
  return [SEPARATOR, ...sections].filter(Boolean).join("\n");
}

const worked = (example: Task["template"]) =>
  `${asked(example)}\n${REASONING_HEADING}\n${example.reasoning}\n${ANSWER_CUE} ${example.conclusion}`;
const answered = (example: Item, { format }: Task) =>
  `${asked(example)}\n${ANSWER_HEADING}\n${format.conclusion(example.answer)}`;

function messageOf(
  { task, demonstrations, wording }: PromptSetting,
  { role, item, hintLine = "", direct }: PromptParts,
): string {
  const template = direct ? wording.direct : wording.cot;
  const whole = placeholdersIn(template).includes("question")
    ? template
    : `${template}\n{{examples}}\n{{problem}}\n{{hint}}`;
  return fill(whole, {
    role,
    noun: task.noun,
    template: worked(task.template),
    examples: demonstrations.map((example) => (direct ? answered(example, task) : worked(example))).join("\n"),
    problem: asked(item),
    context: item.context ?? "",
    question: item.question,
    options: optionLines(item.options ?? []),
    hint: hintLine,
  }).trimEnd();
}

/** How much of a message comes before anything of its item. */
function sharedLength(setting: PromptSetting, parts: PromptParts, message: string): number {
  const { context, options } = parts.item;
  const blank = { context: context && "\0", question: "\0", options: options && ["\0"] };
  const unfilled = messageOf(setting, { ...parts, item: blank, hintLine: parts.hintLine && "\0" });
  return Math.min(message.length, unfilled.indexOf("\0"));
}

/** The answer's sentence up to the answer, which leaves no room to reason. A user's wording or reader has its own form. */
function answerLead({ task: { format }, wording }: PromptSetting): string {
  if (wording.direct !== fullWording({}, format).direct || format.name === CUSTOM.name) return "";
  const sentence = format.conclusion(format.blank);
  return sentence.slice(0, sentence.indexOf(format.blank)).trimEnd();
}

export function withoutOpening(reasoning: string, { start, gap }: ThinkMarks): string {
  const opening = [start + gap, start].find((mark) => reasoning.trimStart().startsWith(mark));
  return opening ? reasoning.trimStart().slice(opening.length) : reasoning;
}

export function composePrompt(setting: PromptSetting, parts: PromptParts): ComposedPrompt {
  const { direct, reasoning, unfinished } = parts;
  const asking = messageOf(setting, parts);
  const inMessage = setting.placement === "user" && setting.frame.chat;
  // Reasoning that is pasted into the message must not be followed by a second one, so the think block stays shut.
  const open = direct || (inMessage && reasoning !== undefined) ? undefined : setting.frame.thinking;
  const { before, after, turnSpace = "" } = open ?? setting.frame;

  // The heading opens the model's turn even where it reasons freely. Left in the message, it makes chat models restate
  // the question, and corrupting their "reasoning" would then corrupt the question too.
  const heading = open ? "" : `${direct ? ANSWER_HEADING : REASONING_HEADING}\n`;
  // Reasoning may bring its own marks, and the block is neither opened nor closed twice.
  const staysOpen = open !== undefined && !reasoning?.includes(open.marks.end);
  const handed = open && reasoning ? withoutOpening(reasoning, open.marks) : reasoning;
  const ending = unfinished ? "\n" : `${staysOpen ? closingOf(open.marks) : "\n"}${ANSWER_CUE}`;
  const lead = direct && !inMessage ? answerLead(setting) : "";
  const opening = reasoning === undefined ? heading + lead : `${heading}${handed}${ending}`;
  const message = inMessage ? `${asking}\n${opening}`.trimEnd() : asking;
  return {
    prompt: { before, message, after, prefill: inMessage ? "" : turnSpace + opening },
    prefixEnd: before.length + sharedLength(setting, parts, asking),
    reasoningStart: before.length + asking.length + (inMessage ? 1 : after.length + turnSpace.length) + heading.length,
    thinking: staysOpen && (reasoning === undefined || unfinished === true),
  };
}
