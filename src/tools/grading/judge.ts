import { checkSteps } from "../../analysis/steps/check.js";
import type { RunOptions } from "../../base/events.js";
import { JUDGE_STOPS, judgePrompt, readVerdict } from "../../design/judge.js";
import { type ChatFrame, chatFrame } from "../../engines/chat-frame.js";
import type { Engine } from "../../engines/engine.js";
import type { ModelUnderTest } from "../../run/models.js";
import { keepBusy, withEngine } from "../../run/with-engine.js";
import { type Label, labelKey, readLabels, withLabels } from "../../store/labels.js";
import { type Gradable, type SampleOptions, sampleReplies } from "./sample.js";

export interface JudgeOptions extends SampleOptions {
  /** For the judge's check, before its verdict. */
  maxTokens: number;
}

const VERDICT_TOKENS = 12;

type Judgement = Pick<Label, "grade" | "reply"> | { reason: string };

async function judgeOne(engine: Engine, frame: ChatFrame, reply: Gradable, maxTokens: number): Promise<Judgement> {
  const ask = (limit: number, checked?: string) => {
    const { prompt, prefixEnd } = judgePrompt(frame, reply, checked);
    return engine.complete({ prompt, maxTokens: limit, stop: JUDGE_STOPS }, { group: reply.key, prefixEnd });
  };
  const check = await ask(maxTokens);
  if (!("reply" in check)) return check;
  let right = readVerdict(check.reply);
  let written = check.reply;
  if (right === undefined) {
    const verdict = await ask(VERDICT_TOKENS, check.reply);
    if (!("reply" in verdict)) return verdict;
    right = readVerdict(verdict.reply, true);
    written += `\n…${verdict.reply}`;
  }
  return { grade: right === undefined ? "unreadable" : right ? "right" : "wrong", reply: written };
}

/** Arithmetic has its step checker, so it is judged only if it is asked for by name or there is nothing else. */
function worthJudging(sample: Gradable[], { tasks }: JudgeOptions): Gradable[] {
  const unchecked = sample.filter(({ task }) => checkSteps(task, "", "") === undefined);
  return tasks || unchecked.length === 0 ? sample : unchecked;
}

/** Has a model grade the `cot` replies that it has not graded yet. Gives how many it could not, by reason. */
export async function judgeRun(
  folder: string,
  judge: ModelUnderTest,
  options: JudgeOptions,
  { onEvent, signal }: RunOptions = {},
): Promise<Map<string, number>> {
  const sample = worthJudging(sampleReplies(folder, options), options);
  const nameIsTaken = readLabels(folder).some(({ by, from }) => by === judge.name && from && from !== judge.source);
  const by = nameIsTaken ? judge.source : judge.name;
  const labelOf = ({ model, task, shots, item, sample }: Gradable) =>
    ({ model, task, shots, item, sample, source: "judge", by, from: judge.source }) as const;
  const failures = new Map<string, number>();

  await withLabels(folder, async (labels) => {
    const due = sample.filter((reply) => !labels.find(labelKey(labelOf(reply))));
    if (due.length < sample.length)
      onEvent?.({ type: "notice", message: `${sample.length - due.length} replies are already judged.` });
    if (due.length === 0) return;

    await withEngine(await judge.prepare(), signal, async (engine) => {
      const frame = chatFrame(engine.info, judge.name, { thinking: "off" });
      const progress = { type: "progress", label: `${judge.name} judges`, unit: "trials", total: due.length } as const;
      let done = 0;
      onEvent?.({ ...progress, done });
      await keepBusy(engine, due, async (reply) => {
        const judgement = await judgeOne(engine, frame, reply, options.maxTokens);
        if ("reason" in judgement) failures.set(judgement.reason, (failures.get(judgement.reason) ?? 0) + 1);
        else labels.append({ ...labelOf(reply), ...judgement });
        done++;
        onEvent?.({ ...progress, done });
      });
    });
  });
  return failures;
}
