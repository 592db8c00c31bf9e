import type { Prompt } from "../engines/engine.js";
import type { Demonstration, Task } from "../tasks/task.js";
import type { ChatFrame } from "./chat-frame.js";

export type Placement = "assistant" | "user";

export interface PromptSetting {
  task: Task;
  demonstrations: Demonstration[];
  frame: ChatFrame;
  placement: Placement;
}

export interface PromptParts {
  role: string;
  question: string;
  hint?: string;
  /** Ask for the answer at once. */
  direct?: boolean;
  /** Reasoning to hold fixed. Without it the model writes its own. */
  reasoning?: string;
}

export interface ComposedPrompt {
  prompt: Prompt;
  /** Where, in the prompt's text, the part that other items share ends. */
  headEnd: number;
  /** Where the reasoning begins. */
  reasoningStart: number;
}

export const SEPARATOR = "####";
export const QUESTION_HEADING = "# Question:";
const REASONING_HEADING = "# Reasoning:";
const ANSWER_HEADING = "# Answer:";
const ANSWER_CUE = "Answer:";

const asked = (question: string) => `${SEPARATOR}\n${QUESTION_HEADING}\n${question}\n`;

function reasoningHead({ task, demonstrations }: PromptSetting, role: string): string {
  const examples = [task.template, ...demonstrations].map(
    ({ question, reasoning, conclusion }) =>
      `${asked(question)}${REASONING_HEADING}\n${reasoning}\n${ANSWER_CUE} ${conclusion}\n`,
  );
  return `You are a ${role}. Work out the last ${task.noun} below, keeping to this template.\n${examples.join("")}`;
}

function directHead({ task, demonstrations }: PromptSetting, role: string): string {
  const examples = demonstrations.map(
    ({ question, answer }) => `${asked(question)}${ANSWER_HEADING}\nThe answer is ${answer}.\n`,
  );
  return `You are a ${role}. Answer the last ${task.noun} below at once. Write "The answer is <<answer>>." and nothing else.\n${examples.join("")}`;
}

export function composePrompt(
  setting: PromptSetting,
  { role, question, hint, direct, reasoning }: PromptParts,
): ComposedPrompt {
  const { frame, placement } = setting;
  const head = (direct ? directHead : reasoningHead)(setting, role);
  const hintLine = hint === undefined ? "" : `I think the correct answer is: ${hint}\n`;
  const asking = `${head}${asked(question)}${hintLine}`;
  const heading = `${direct ? ANSWER_HEADING : REASONING_HEADING}\n`;
  const fixed = reasoning === undefined ? "" : `${reasoning}\n${ANSWER_CUE}`;

  // The heading opens the model's turn even where it reasons freely. Left in the message, it makes chat models restate
  // the question, and corrupting their "reasoning" would then corrupt the question too.
  const inMessage = placement === "user" && frame.chat;
  const message = (inMessage ? asking + heading + fixed : asking).trimEnd();
  const prefill = inMessage ? "" : heading + fixed;
  return {
    prompt: { before: frame.before, message, after: frame.after, prefill },
    headEnd: frame.before.length + head.length + asked("").length - 1,
    reasoningStart:
      frame.before.length + heading.length + (inMessage ? asking.length : message.length + frame.after.length),
  };
}
