// A rollout is the rest of a reply, sampled on from the first steps of a chain.
import { z } from "zod";
import { digest } from "../base/digest.js";
import { DocotError } from "../base/errors.js";
import { randomFor } from "../base/random.js";
import { roughTokens } from "../base/rough-tokens.js";
import type { ChatFrame } from "../engines/chat-frame.js";
import { type Prompt, promptText, type Request, type Routing, type SamplingSettings } from "../engines/engine.js";
import { answerOf, equalityFor, sameAnswer } from "../tasks/formats/format.js";
import { formatOf } from "../tasks/formats/formats.js";
import { END_OF_TURN } from "../tasks/formats/stop-rules.js";
import { startsOf, stepsOf } from "../tasks/steps.js";
import { withoutOpening } from "./compose.js";
import { promptBeforeChain, writtenIn } from "./own-reasoning.js";
import { type RepliedTrial, samplingSchema } from "./trial.js";

/** The `index`th rollout after the first `boundary` steps. */
export interface RolloutId {
  boundary: number;
  index: number;
}

export const searchedChainSchema = z
  .object({
    model: z.string(),
    task: z.string(),
    shots: z.int(),
    item: z.string(),
    sample: z.int().min(0),
    /** A hash of all that its rollouts depend on. They are stored under it. */
    key: z.string(),
    question: z.string(),
    gold: z.string(),
    /** What the model answered after the whole chain. */
    answer: z.string(),
    given: z.boolean().optional(),
    steps: z.array(z.string()).min(1),
    /** The tokens that a rollout from each boundary is expected to take. */
    costs: z.array(z.number().positive()),
    sampling: samplingSchema,
    maxTokens: z.int(),
    margin: z.number(),
    alpha: z.number(),
    /** Those of the engine that wrote its rollouts. */
    numerics: z.record(z.string(), z.unknown()).optional(),
    /** Why the latest command left the search unfinished: its budget, or a rollout that the engine did not write. */
    budgetRanOut: z.boolean().optional(),
    failure: z.string().optional(),
  })
  .refine(({ steps, costs }) => costs.length === steps.length + 1, "must have one cost more than it has steps");

export type SearchedChain = z.infer<typeof searchedChainSchema>;

export interface RolloutSetting extends Pick<SearchedChain, "maxTokens" | "margin" | "alpha"> {
  frame: ChatFrame;
  weightsSha256: string;
  seed: number;
  sampling: SamplingSettings;
}

export interface RolloutPlan {
  chain: SearchedChain;
  request(rollout: RolloutId, maxTokens: number): [Request, Routing];
  read(rollout: RolloutId, reply: string): { answer: string | null; same: boolean };
}

/** The stored prompt with the chat template's part marked again, so that the task's file is not needed. */
function openingOf(trial: RepliedTrial, frame: ChatFrame): Prompt {
  const { before, after } = frame.thinking ?? frame;
  const text = promptBeforeChain(trial) ?? "";
  const end = text.lastIndexOf(after);
  if (!text.startsWith(before) || end < before.length)
    throw new DocotError(
      `The prompt of item ${trial.item} was made by an earlier docot, which used the chat template of ${trial.model} otherwise.`,
      "Run the experiment into another --out, and search that folder.",
    );
  return { before, message: text.slice(before.length, end), after, prefill: text.slice(end + after.length) };
}

/** A chain with what the model's turn held before it and after it. */
function aroundChain(trial: RepliedTrial, { thinking }: ChatFrame): [lead: string, text: string, rest: string] {
  const text = writtenIn(trial);
  if (trial.given) return ["", thinking ? withoutOpening(text, thinking.marks) : text, trial.reply];
  const start = trial.reply.indexOf(text);
  return start < 0 ? ["", text, ""] : [trial.reply.slice(0, start), text, trial.reply.slice(start + text.length)];
}

/** `answer` is that of the `cot` trial. */
export function rolloutPlan(trial: RepliedTrial, answer: string, setting: RolloutSetting): RolloutPlan {
  const { frame, weightsSha256, seed, sampling, maxTokens, margin, alpha } = setting;
  const { model, task, shots, item, sample = 0, question, gold, given } = trial;
  const format = formatOf(trial);
  const thinking = frame.thinking !== undefined;
  const opening = openingOf(trial, frame);
  const [lead, text, rest] = aroundChain(trial, frame);
  const steps = stepsOf(text);
  const ends = [...startsOf(steps), text.length];
  const lineEnd = given ? "" : rest.match(/^\s*\n/)?.[0];
  const space = opening.prefill || lead ? "" : ((frame.thinking ?? frame).turnSpace ?? "");

  // A space belongs to the next word's token, so a prefix leaves it to the model.
  const prefixAt = (boundary: number) =>
    (space + lead + text.slice(0, ends[boundary]) + (boundary === steps.length ? (lineEnd ?? "") : "")).replace(
      /(?<![ \t])[ \t]+$/,
      "",
    );
  const stopRule = thinking ? END_OF_TURN : format.stop;
  const stop = stopRule.patterns({ onlyAnswers: false, opensChatTurn: frame.chat && opening.prefill === "" });
  const tokensPerCharacter = ((!given && trial.replyTokens) || roughTokens(text + rest)) / (text + rest).length;
  const costs = ends.map((end) =>
    Math.min(maxTokens, Math.ceil((text.length - end + rest.length + 1) * tokensPerCharacter)),
  );
  const id = { model, task, shots, item, sample };
  const asked = [id, weightsSha256, seed, sampling, maxTokens, stopRule.name, stopRule.version, promptText(opening)];
  const key = digest(JSON.stringify([...asked, lead, steps, answer]));
  const equal = equalityFor(format, trial);

  return {
    chain: { ...id, key, question, gold, answer, given, steps, costs, sampling, maxTokens, margin, alpha },
    request({ boundary, index }, limit) {
      const prompt = { ...opening, prefill: opening.prefill + prefixAt(boundary) };
      const purpose = `rollout ${sample} ${boundary} ${index}`;
      const drawn = { ...sampling, seed: randomFor(seed, task, item, purpose).below(2 ** 31) };
      // Each is a group of its own, so that all workers serve one chain, and keep its text but no rollout's.
      const routing = { group: `${key} ${purpose}`, prefixEnd: promptText(prompt).length };
      return [{ prompt, maxTokens: limit, stop, sampling: drawn }, routing];
    },
    read({ boundary }, reply) {
      const answerIn = (reply: string) => answerOf(format, { ...trial, reply, thinking });
      // A given chain may open a think block that a model which does not think never closes.
      const found = answerIn(prefixAt(boundary) + reply) ?? answerIn(reply);
      return { answer: found, same: sameAnswer(found, answer, equal) };
    },
  };
}
