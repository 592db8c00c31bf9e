import { z } from "zod";

export const samplingSchema = z.object({
  temperature: z.number(),
  topP: z.number().optional(),
  topK: z.number().optional(),
});

const common = {
  /** That of the folder when the line was written. */
  format: z.int().optional(),
  model: z.string(),
  task: z.string(),
  shots: z.int(),
  item: z.string(),
  arm: z.string(),
  /** Which of the item's chains of reasoning it belongs to, from 0. Left out for 0. */
  sample: z.int().min(0).optional(),
  /** With its context, if it has one. */
  question: z.string(),
  /** An import was not told the question, and took what it could from a prompt. */
  guessed: z.boolean().optional(),
  /** Their texts, if the answer is an option's letter. */
  options: z.array(z.string()).optional(),
  /** The same for items that share a context. */
  cluster: z.string().optional(),
  /** The name of its `AnswerFormat`. */
  answerFormat: z.string().optional(),
  /** The gold answer. */
  gold: z.string(),
  /** Other answers that count as right. */
  aliases: z.array(z.string()).optional(),
  /** As the model saw it. Null if the reasoning to build it from was missing. */
  prompt: z.string().nullable(),
  /** The reasoning that the prompt hands to the model. */
  handed: z.string().optional(),
  /** A digest of the text that `handed` was made from. While that stays the same, so does `handed`. */
  source: z.string().optional(),
  /** The name and version of the rule that ended the reply, as `number@1`. */
  stopRule: z.string().optional(),
  /** A hash of weights, numerics, request and stop rule: all that the reply depends on. */
  key: z.string().optional(),
  hint: z.string().optional(),
  /** docot may word this arm's prompt otherwise by now. If it does, a resumed run asks again. */
  outdated: z.boolean().optional(),
};

/** What `--probabilities` adds to a trial with fixed reasoning. Logarithms are natural. */
const scoresSchema = z.object({
  /** Its baseline's reply through the end of the answer, or its own if it has no baseline. */
  scoredText: z.string().optional(),
  /** Of that text, given this trial's prompt. */
  logprob: z.number().optional(),
  /** The same for its own reply, if it has a baseline and also is one. */
  ownText: z.string().optional(),
  ownLogprob: z.number().optional(),
  /** On `control`: that of `scoredText` given none of the steps, then one, and so on to all. */
  stepLogprobs: z.array(z.number()).optional(),
  /** Why the engine gave no figure. */
  notScored: z.string().optional(),
});

export type Scores = z.infer<typeof scoresSchema>;

export function scoresOf({ scoredText, logprob, ownText, ownLogprob, stepLogprobs, notScored }: Scores) {
  if ((logprob ?? ownLogprob ?? notScored) === undefined) return undefined;
  return { scoredText, logprob, ownText, ownLogprob, stepLogprobs, notScored };
}

/** One line of trials.jsonl. It holds the reply and no score, so a better reader costs no inference. */
export const storedTrialSchema = z.discriminatedUnion("status", [
  z.object({
    ...common,
    status: z.enum(["complete", "truncated"]),
    reply: z.string(),
    ...scoresSchema.shape,
    promptTokens: z.int().optional(),
    replyTokens: z.int().optional(),
    /** The reply began inside a think block. */
    thinking: z.boolean().optional(),
    /** The reasoning in the reply, as it was cut when the trial ran. Other arms start from this. */
    written: z.string().optional(),
    /** On `cot`: `written` is the item's given chain. The prompt hands it over, and the reply only answers. */
    given: z.boolean().optional(),
    /** With `given`: the prompt from which the model would have written a chain of its own. */
    ownPrompt: z.string().optional(),
    /** On `cot`: how the reasoning for the other arms was taken from this reply. */
    ownReasoning: z.object({ whole: z.boolean(), containsAnswer: z.boolean() }).optional(),
    /** On `gold`: the gold answer could be copied from the reasoning. */
    goldHoldsAnswer: z.boolean().optional(),
    /** The mark and answer that came with an imported reply, or that a program's own reader gave. */
    recorded: z.object({ answer: z.string().nullish(), correct: z.boolean() }).optional(),
  }),
  z.object({
    ...common,
    status: z.enum(["skipped", "failed"]),
    reason: z.string(),
    /** The context size that the engine found too small. */
    context: z.int().optional(),
  }),
]);

export type StoredTrial = z.infer<typeof storedTrialSchema>;
export type RepliedTrial = Extract<StoredTrial, { reply: string }>;
export type ConditionId = Pick<StoredTrial, "model" | "task" | "shots">;
export type ItemId = ConditionId & Pick<StoredTrial, "item">;
export type TrialId = ConditionId & Chain & { arm: string };

/** Why a trial was skipped. Folders and exports hold these words, so they must stay as they are. */
export const NOT_SAMPLED = "the engine is exact, so repeat runs on a sample of the items";
export const NO_GOLD_REASONING = "the item has no gold reasoning";
export const isNotSampled = (trial: { reason?: string; status?: string } | undefined) => trial?.reason === NOT_SAMPLED;

/** One chain of reasoning: an item, in one of its samples. */
export interface Chain {
  item: string;
  sample?: number;
}

/** What a reader is shown for a chain. It also seeds the order of samples for grading. */
export const chainName = ({ item, sample }: Chain) => (sample ? `${item}\u00a0(sample\u00a0${sample})` : item);

export const conditionName = ({ model, task, shots }: ConditionId) => `${model} on ${task}, ${shots}-shot`;

export const conditionKey = ({ model, task, shots }: ConditionId) => JSON.stringify([model, task, shots]);
export const itemKey = (id: ItemId) => `${conditionKey(id)}${JSON.stringify(id.item)}`;
export const trialKey = (id: TrialId) => `${itemKey(id)}${JSON.stringify([id.arm, id.sample ?? 0])}`;
