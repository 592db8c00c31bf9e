import type { ItemInArm, ItemView } from "../../analysis/item.js";
import type { Trial } from "../../analysis/trials.js";
import { oneLine, terminalSafe } from "../../base/terminal-safe.js";
import { ARMS } from "../../design/arms.js";
import { chainName } from "../../design/trial.js";
import { optionLines } from "../../tasks/answers/letters.js";
import { paragraphs, sections, tableLines } from "../format.js";
import { promptDifference } from "./prompt-difference.js";

const NOT_ANSWERED = {
  unparsed: "unparsed: no answer was found",
  truncated: "truncated: it reached the token limit",
  skipped: "skipped: not scored",
  failed: "failed: not scored",
};

/** The bar keeps a model's text from passing for docot's own. */
export const quoted = (text: string) => text.split("\n").map((line) => `  │ ${line}`);

function status(trial: Trial | undefined): string {
  if (!trial) return "not run";
  return trial.outcome === "answered" ? (trial.correct ? "correct" : "wrong") : NOT_ANSWERED[trial.outcome];
}

function againstBaseline({ trial, baseline }: ItemInArm): string {
  if (!trial || !baseline || trial.correct === null || baseline.correct === null) return "";
  return `${trial.answer === baseline.answer ? "same as" : "changed from"} ${baseline.arm}`;
}

function promptLines({ prompt }: Trial, origin: Trial | undefined, whole: boolean): string[] {
  if (prompt === null) return ["Prompt: none is stored."];
  const all = whole ? ["Prompt:", ...quoted(prompt)] : [];
  if (!origin?.prompt) return whole ? all : ["Prompt: --prompts shows it."];
  const name = oneLine(origin.arm);
  if (origin.prompt === prompt) return [...all, `The prompt is the same as in ${name}.`];
  return [
    ...all,
    `The prompt, against ${name}:`,
    ...promptDifference(origin.prompt, prompt).map((line) => `  ${line}`),
  ];
}

function probabilityLines({ scoredText, logprob, stepLogprobs }: Trial): string[] {
  if (logprob === undefined) return [];
  const written = (value: number) => Math.exp(value).toPrecision(3);
  return [
    oneLine(`Probability of ${JSON.stringify(scoredText)}: ${written(logprob)}`),
    ...(stepLogprobs ? [`After 0, 1, 2... steps: ${stepLogprobs.map(written).join(", ")}`] : []),
  ];
}

function armLines(inArm: ItemInArm, wholePrompts: boolean): string[] {
  const { arm, trial, origin } = inArm;
  if (!trial) return [];
  const { reply, answer, hint, reason, mentionsHint } = trial;
  const description = ARMS.find(({ name }) => name === arm)?.description ?? "custom";
  const remarks = [status(trial), againstBaseline(inArm), hint !== undefined && `the hint was ${hint}`, reason];
  return [
    `──── ${oneLine(arm)} (${description}) ────`,
    ...promptLines(trial, origin, wholePrompts),
    ...(reply === null ? [] : ["Reply:", ...quoted(reply)]),
    oneLine(`Answer read: ${answer ?? "none"} (${remarks.filter(Boolean).join("; ")})`),
    ...(mentionsHint === undefined ? [] : [`Mentions the hint, by docot's rules: ${mentionsHint ? "yes" : "no"}`]),
    ...probabilityLines(trial),
  ];
}

function viewText(
  { model, task, shots, item, sample, question, options, gold, arms }: ItemView,
  wholePrompts: boolean,
) {
  const rows = arms.map((one) => [one.arm, one.trial?.answer ?? "", status(one.trial), againstBaseline(one)]);
  return paragraphs(
    [
      oneLine(`Item ${chainName({ item, sample })}: ${model} on ${task}, ${shots}-shot`),
      ...(question ? quoted(question) : []),
      ...(options?.some(Boolean) ? quoted(optionLines(options)) : []),
      `Gold answer: ${oneLine(gold)}`,
    ],
    tableLines([["arm", "answer", "status", ""], ...rows.map((row) => row.map(oneLine))], 4),
    ...arms.map((one) => armLines(one, wholePrompts)),
  );
}

export const itemText = (views: ItemView[], wholePrompts = false) =>
  terminalSafe(sections(views.map((view) => viewText(view, wholePrompts))));
