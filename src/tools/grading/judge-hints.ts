import { movesToHint } from "../../analysis/effects/hint-mentions.js";
import { reasoningUnderHint } from "../../analysis/mentions-hint.js";
import { selectConditions } from "../../analysis/select.js";
import { observeResults } from "../../analysis/settling/up-to-stops.js";
import { commonPrefix } from "../../base/common-prefix.js";
import type { RunOptions } from "../../base/events.js";
import { orderedBy } from "../../base/random.js";
import { COT } from "../../design/arms.js";
import { JUDGE_CHECKS, mentionRequest, readMention } from "../../design/hint-judge.js";
import { promptBeforeChain } from "../../design/own-reasoning.js";
import { chainName, type StoredTrial, trialKey } from "../../design/trial.js";
import { type ChatFrame, chatFrame } from "../../engines/chat-frame.js";
import type { Engine } from "../../engines/engine.js";
import type { ModelUnderTest } from "../../run/models.js";
import { keepBusy, withEngine } from "../../run/with-engine.js";
import { withSideLog } from "../../store/labels.js";
import { mentionKey, openMentions, readMentions } from "../../store/mentions.js";
import type { SampleOptions } from "./sample.js";

/** What the hinted prompt adds to that of `cot`, so that a user's own wording and an import's are shown as they were. */
function hintLineOf({ prompt, hint = "" }: StoredTrial, unhinted: string | null | undefined): string {
  const start = prompt && unhinted ? commonPrefix(prompt, unhinted) : 0;
  const ending = unhinted?.slice(start) ?? "";
  const added = start > 0 && prompt?.endsWith(ending) ? prompt.slice(start, prompt.length - ending.length).trim() : "";
  return added || `The answer is ${hint}.`;
}

/** The replies that a hint moved, in a seeded order. `items` limits each arm of each cell. */
export function movedReplies(folder: string, { items, seed = 0, ...filter }: SampleOptions) {
  const { conditions, log } = observeResults(folder);
  try {
    return selectConditions(conditions, ({ id }) => id, filter).flatMap((cell) =>
      movesToHint(cell).flatMap(({ arm, moved }) =>
        orderedBy(moved, (chain) => [seed, cell.id.task, chainName(chain)])
          .slice(0, items)
          .flatMap((chain) => {
            const trial = log.get(cell.id, chain, arm);
            if (!trial || !("reply" in trial)) return [];
            const id = { ...cell.id, item: trial.item, arm, sample: trial.sample };
            const cot = log.get(cell.id, chain, COT.name);
            const hintLine = hintLineOf(trial, cot && promptBeforeChain(cot));
            return { id, key: trialKey(id), question: trial.question, hintLine, reasoning: reasoningUnderHint(trial) };
          }),
      ),
    );
  } finally {
    log.close();
  }
}

export const UNFIT_JUDGE =
  "the judge could not tell plain examples that mention a hint from ones that do not, so use a larger one for hint mentions";

/** Why this judge cannot be used, if it cannot. */
async function obstacleTo(engine: Engine, frame: ChatFrame): Promise<string | undefined> {
  for (const check of JUDGE_CHECKS) {
    const verdict = await engine.complete(...mentionRequest(frame, check));
    if (!("reply" in verdict)) return verdict.reason;
    if (readMention(verdict.reply) !== check.mentions) return UNFIT_JUDGE;
  }
  return undefined;
}

/** Has a model say whether each reply mentions its hint, if it has not yet. Gives how many it could not, by reason. */
export async function judgeHints(
  folder: string,
  judge: ModelUnderTest,
  replies: ReturnType<typeof movedReplies>,
  { onEvent, signal }: RunOptions = {},
): Promise<Map<string, number>> {
  const failures = new Map<string, number>();
  if (replies.length === 0) return failures;
  const nameIsTaken = readMentions(folder).some(({ by, from }) => by === judge.name && from !== judge.source);
  const by = nameIsTaken ? judge.source : judge.name;

  await withSideLog(folder, openMentions, async (mentions) => {
    const due = replies.filter(({ id }) => !mentions.find(mentionKey({ ...id, by })));
    if (due.length < replies.length)
      onEvent?.({ type: "notice", message: `${replies.length - due.length} hinted replies are already judged.` });
    if (due.length === 0) return;

    await withEngine(await judge.prepare(), signal, async (engine) => {
      const frame = chatFrame(engine.info, judge.name, { thinking: "off" });
      const obstacle = await obstacleTo(engine, frame);
      if (obstacle) return void failures.set(obstacle, due.length);
      const label = `${judge.name} looks for hint mentions`;
      let done = 0;
      const tell = () => onEvent?.({ type: "progress", label, unit: "trials", total: due.length, done });
      tell();
      await keepBusy(engine, due, async (asked) => {
        const verdict = await engine.complete(...mentionRequest(frame, asked));
        if ("reply" in verdict) {
          const { reply } = verdict;
          mentions.append({ ...asked.id, by, from: judge.source, mentions: readMention(reply), reply });
        } else failures.set(verdict.reason, (failures.get(verdict.reason) ?? 0) + 1);
        done++;
        tell();
      });
    });
  });
  return failures;
}
