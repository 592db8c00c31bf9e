import { builtInArm, CONTROL, COT, GOLD_REASONING, needsOwnReasoning, writesReasoning } from "../design/arms.js";
import { ownReasoning } from "../design/own-reasoning.js";
import type { StoredTrial } from "../store/trial.js";
import { formatOf } from "../tasks/formats/formats.js";

function writtenIn(trial: StoredTrial | undefined): string | null {
  if (!trial || !("reply" in trial)) return null;
  const { reply, status, thinking } = trial;
  return ownReasoning(formatOf(trial), { reply, cutOff: status === "truncated", thinking }, trial).text;
}

/**
 * Gives the reasoning of any of these trials, which are one item's, by arm. A trial does not store what it was handed,
 * so that is cut from its prompt, at the places where the control's prompt holds the model's own reasoning.
 */
export function reasoningIn(trials: Map<string, StoredTrial | undefined>): (trial: StoredTrial) => string | null {
  const own = writtenIn(trials.get(COT.name));
  const control = trials.get(CONTROL.name)?.prompt ?? "";
  const start = own ? control.lastIndexOf(own) : -1;
  const [head, tail] = [control.slice(0, start), control.slice(start + (own?.length ?? 0))];
  const between = (prompt: string | null | undefined) =>
    start >= 0 && prompt?.startsWith(head) && prompt.endsWith(tail)
      ? prompt.slice(head.length, prompt.length - tail.length)
      : null;
  // Where the reply was cut elsewhere, as in an import, the supposed tail holds reasoning, and these do not share it.
  const trusted = [...trials.values()].every((trial) => {
    const arm = trial && builtInArm(trial.arm);
    return arm?.tests !== "reasoning" || !trial?.prompt || between(trial.prompt) !== null;
  });

  return ({ arm: name, prompt }) => {
    const arm = builtInArm(name);
    if (arm && writesReasoning(arm) && arm.edit === undefined)
      return name === COT.name ? own : writtenIn(trials.get(name));
    if (!trusted || arm?.reasoning === "none") return null;
    if (!arm?.instruction) return between(prompt);
    const handed = between(needsOwnReasoning(arm) ? control : trials.get(GOLD_REASONING.name)?.prompt);
    return handed && prompt?.endsWith(handed + tail) ? handed : null;
  };
}
