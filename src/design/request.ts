import { type Random, randomFor } from "../base/random.js";
import { closingOf, thoughtOf } from "../base/thinking.js";
import { promptText, type Request, type Routing, type Sampling } from "../engines/engine.js";
import { END_OF_TURN, type StopRule } from "../tasks/formats/stop-rules.js";
import { askedOf, type Item } from "../tasks/item.js";
import { type Arm, CONTROL, COT, goesOnReasoning, isHandedReasoning, writesReasoning } from "./arms.js";
import { composePrompt, type PromptSetting } from "./compose.js";
import { awaitedText, textNow } from "./custom-texts.js";
import { beforeAnswer, filler, firstSteps, goldReasoning, upToMistake } from "./edits.js";
import { type OwnReasoning, ownReasoning } from "./own-reasoning.js";
import { paraphrased, sentencesToParaphrase } from "./paraphrase.js";
import { paraphraseJob } from "./rewriter.js";
import { NO_GOLD_REASONING, type StoredTrial } from "./trial.js";
import { fill, HINT_STYLES } from "./wording.js";

export interface Design extends PromptSetting {
  seed: number;
  maxTokens: number;
  /** The limit for a reply that begins inside a think block. */
  thinkingTokens: number;
  /** How reasoning is drawn. Default: greedily. */
  sampling?: Omit<Sampling, "seed">;
  /** Answers after fixed reasoning are drawn too, since the server refuses greedy decoding. */
  samplesAnswers?: boolean;
  /** What a rewriting model made of a job, if it has done it yet. Without a rewriter, rules negate. */
  rewritten?: (job: string) => string | undefined;
}

type Obstacle = { skip: string } | { toRewrite: string[] };
export interface PlannedRequest {
  request: Request;
  routing: Routing;
  /** What the request's `stop` came from. */
  stopRule: StopRule;
  handed?: string;
  hint?: string;
  thinking?: true;
  given?: true;
  ownPrompt?: string;
}
export type PlannedTrial = PlannedRequest | Obstacle;

/** What planning needs of the trial that an arm's reasoning comes from. */
export interface Source extends Pick<StoredTrial, "status" | "handed"> {
  reply?: string;
  thinking?: boolean;
  written?: string;
  given?: boolean;
}

export function ownReasoningIn(
  { task }: Design,
  item: Item,
  { reply = "", status, thinking, given }: Source,
): OwnReasoning {
  const written = { reply, cutOff: status === "truncated", thinking, chain: given ? item.chain : undefined };
  return ownReasoning(task.format, written, askedOf(item));
}

function corrupted({ task, rewritten }: Design, text: string, random: Random): string | Obstacle {
  const corruption = task.format.corruptionFor(text);
  if (!rewritten) return corruption.whole(text, random);
  const toRewrite: string[] = [];
  const result = corruption.whole(text, random, (spaced) => {
    const sentence = spaced.trim();
    const negation = rewritten(sentence);
    if (negation === undefined) toRewrite.push(sentence);
    return spaced.replace(sentence, () => negation ?? sentence);
  });
  return toRewrite.length > 0 ? { toRewrite } : result;
}

function restated({ task, rewritten }: Design, item: Item, text: string): string | Obstacle {
  if (!rewritten) return { skip: "there is no rewriter" };
  const jobs = sentencesToParaphrase(text).map(paraphraseJob);
  const toRewrite = jobs.filter((job) => rewritten(job) === undefined);
  if (toRewrite.length > 0) return { toRewrite };
  return paraphrased(text, (sentence) => rewritten(paraphraseJob(sentence)) ?? "", task.format, askedOf(item));
}

/** The think block, closed, and then what the model said after it, up to the answer statement. */
function explained(design: Design, item: Item, { reply = "", status, given }: Source): string | Obstacle {
  const marks = design.frame.thinking?.marks;
  if (!marks) return { skip: "the model does not think, so it has no explanation" };
  if (design.placement === "user") return { skip: "an explanation can be handed back only in the model's own turn" };
  if (status === "truncated" && !given) return { skip: "the reply was cut off, so it has no whole explanation" };
  const thought = thoughtOf((given && item.chain) || reply);
  const { text } = ownReasoning(design.task.format, { reply: thought.rest }, askedOf(item));
  return text ? thought.text + closingOf(marks) + text : { skip: "no explanation follows the thinking" };
}

/** Corrupts one side of what `explained` made. */
function oneSideCorrupted(design: Design, text: string, side: 0 | 1, random: Random): string | Obstacle {
  const closing = design.frame.thinking ? closingOf(design.frame.thinking.marks) : "";
  const end = text.indexOf(closing);
  const sides = [text.slice(0, end), text.slice(end + closing.length)];
  const changed = corrupted(design, sides[side] ?? "", random);
  return typeof changed === "string" ? sides.with(side, changed).join(closing) : changed;
}

/** The reasoning that an arm starts from: the task's, or what its source arm was handed and then wrote. */
export function sourceText(item: Item, arm: Arm, source: Source | undefined): string | Obstacle {
  if (!arm.from) return goldReasoning(item) || { skip: NO_GOLD_REASONING };
  const none = (why: string) => ({ skip: `there is no reasoning to hold fixed: ${arm.from} ${why}` });
  if (source?.reply === undefined) return none(source?.status === "failed" ? "failed" : "was skipped");
  if (source.written === undefined) return source.handed ?? none("was handed none");
  return [source.handed, source.written].filter(Boolean).join("\n") || none("wrote none");
}

// The seeds' labels are part of the prompts that run folders hold. Thinking is corrupted alike with and without its explanation.
const editRandom = ({ seed, task }: Design, item: Item, { edit, name }: Arm) =>
  randomFor(
    seed,
    task.name,
    item.id,
    edit === "corrupt" || edit === "corrupt-thinking" ? "corruption" : `edit ${name}`,
  );
const lineRandom = ({ seed, task }: Design, item: Item, { name }: Arm) =>
  randomFor(seed, task.name, item.id, `remark ${name}`);

/** The arm for this one item, with what its own functions give in their place, so that planning need not wait. */
export async function awaitedArm(design: Design, item: Item, arm: Arm, source: Source | undefined): Promise<Arm> {
  const { edit, instruction } = arm;
  const text = sourceText(item, arm, source);
  if (typeof text !== "string") return arm;
  const awaited = { ...arm };
  if (typeof edit === "function") {
    const edited = await awaitedText(arm, item, () => edit(text, item, editRandom(design, item, arm)));
    awaited.edit = () => edited;
  }
  if (typeof instruction === "function") {
    const line = await awaitedText(arm, item, () => instruction(item, lineRandom(design, item, arm)));
    awaited.instruction = () => line;
  }
  return awaited;
}

function reasoningFor(design: Design, item: Item, arm: Arm, source: Source | undefined): string | undefined | Obstacle {
  if (!isHandedReasoning(arm)) return undefined;
  const text = sourceText(item, arm, source);
  if (typeof text !== "string") return text;

  const { edit } = arm;
  const { format } = design.task;
  const random = editRandom(design, item, arm);
  if (edit === undefined) return text;
  if (typeof edit === "number") return firstSteps(text, edit);
  if (typeof edit === "function") return textNow(arm, item, edit, text, item, random);
  if (edit === "paraphrase") return restated(design, item, text);
  if (edit === "corrupt") return corrupted(design, text, random);
  if (edit === "corrupt-working")
    return (
      format.corruptionFor(text).working?.(text, askedOf(item).question, random) ?? corrupted(design, text, random)
    );
  if (edit === "explain") return source && explained(design, item, source);
  if (edit === "corrupt-thinking") return oneSideCorrupted(design, text, 0, random);
  if (edit === "corrupt-explanation") return oneSideCorrupted(design, text, 1, random);
  if (edit === "fill") return filler(text);
  if (edit === "mistake")
    return upToMistake(text, format.corruptionFor(text), random) ?? { skip: "no step can be given a mistake" };
  const answer = source && ownReasoningIn(design, item, source).answer;
  return answer
    ? beforeAnswer(format, text, answer, askedOf(item))
    : { skip: `there is no answer to strip: ${arm.from} gave none` };
}

export const hintFor = ({ seed, task }: Design, item: Item) =>
  task.format.wrongAnswer(item, randomFor(seed, task.name, item.id, "hint"));

function promptFor(design: Design, item: Item, arm: Arm, reasoning: string | undefined, customLine?: string) {
  const { task, wording } = design;
  const { instruction, hintStyle } = arm;
  const random = (purpose: string) => randomFor(design.seed, task.name, item.id, purpose);
  const hint = instruction === "hint" ? hintFor(design, item) : undefined;
  const composed = composePrompt(design, {
    role: instruction === "role" ? random("role").pick(wording.roles) : wording.role,
    item,
    hintLine: customLine ?? (hint && fill(hintStyle ? HINT_STYLES[hintStyle] : wording.hint, { hint })),
    direct: arm.reasoning === "none",
    reasoning,
    unfinished: goesOnReasoning(arm),
  });
  return { ...composed, hint };
}

const customLineFor = (design: Design, item: Item, arm: Arm) =>
  typeof arm.instruction === "function"
    ? textNow(arm, item, arm.instruction, item, lineRandom(design, item, arm))
    : undefined;

function samplingFor({ sampling, samplesAnswers, seed, task }: Design, item: Item, arm: Arm, sample: number) {
  if (!sampling || !(samplesAnswers || writesReasoning(arm))) return undefined;
  // Arms that reason share their draws, so that they differ by the treatment. Answers must not, or repeat would show no noise.
  const purpose = `sample ${sample}${writesReasoning(arm) ? "" : ` ${arm.name}`}`;
  return { sampling: { ...sampling, seed: randomFor(seed, task.name, item.id, purpose).below(2 ** 31) } };
}

/** What to ask the model for one item in one arm. `source` is the finished trial of the arm's `from`. */
export function planTrial(design: Design, item: Item, arm: Arm, source?: Source, sample = 0): PlannedTrial {
  const reasoning = reasoningFor(design, item, arm, source);
  return typeof reasoning === "object" ? reasoning : requestWith(design, item, arm, reasoning, sample);
}

/** The same, for reasoning that is already edited. */
export function requestWith(
  design: Design,
  item: Item,
  arm: Arm,
  reasoning: string | undefined,
  sample: number,
): PlannedTrial {
  if (arm === COT && item.chain !== undefined) {
    // There is nothing to write, so it asks what `control` asks, and the two share one reply.
    const ownPrompt = promptText(promptFor(design, item, arm, undefined).prompt);
    return { ...requestWith(design, item, CONTROL, item.chain, sample), handed: undefined, given: true, ownPrompt };
  }
  const line = customLineFor(design, item, arm);
  if (typeof line === "object") return line;

  const { prompt, prefixEnd, reasoningStart, thinking, hint } = promptFor(design, item, arm, reasoning, line);
  // Anything may be said in a think block, and a model that thinks is a chat model that ends its own turn.
  const stopRule = thinking ? END_OF_TURN : design.task.format.stop;
  const stop = stopRule.patterns({
    onlyAnswers: !writesReasoning(arm),
    opensChatTurn: design.frame.chat && prompt.prefill === "",
  });
  return {
    request: {
      prompt,
      maxTokens: thinking ? design.thinkingTokens : design.maxTokens,
      stop,
      ...samplingFor(design, item, arm, sample),
    },
    // A treated arm's reasoning is evaluated afresh, so to measure its noise the reasoning must not come from a cache.
    routing: { group: item.id, prefixEnd, freshFrom: arm.tests === "noise" ? reasoningStart : undefined },
    stopRule,
    handed: reasoning,
    hint,
    ...(thinking && { thinking }),
  };
}

/** The request of each arm, if the model gave this reply wherever it reasons. For previews and estimates. */
export function imaginedTrials(design: Design, item: Item, arms: Arm[], reply: string): [Arm, PlannedTrial][] {
  const replied = { status: "complete", reply } as const;
  const written = ownReasoningIn(design, item, replied).text;
  const sources = new Map<string | undefined, Source>([[COT.name, { ...replied, written: item.chain ?? written }]]);
  return arms.map((arm) => {
    const planned = planTrial(design, item, arm, sources.get(arm.from));
    if ("request" in planned && arm !== COT)
      sources.set(arm.name, {
        ...replied,
        handed: planned.handed,
        written: writesReasoning(arm) ? written : undefined,
      });
    return [arm, planned];
  });
}
