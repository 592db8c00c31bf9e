// What the changed-answer test found, in words that need no knowledge of docot.
import { type Edge, treatmentOf } from "../../design/arms.js";
import { losesTooMany } from "../effects/change.js";
import type { Size } from "../effects/size.js";
import { percent, roughPercent, roughRange } from "../figures.js";
import type { StrictRule } from "../options.js";
import type { StrictVerdict } from "./strict.js";
import { type Contrasts, contrastsOf, EDGES } from "./verdict.js";

interface Results {
  contrasts: Contrasts;
  sizes: Partial<Record<Edge, Size>>;
  verdicts: { strict: StrictVerdict };
}

const STRONG_FROM = 0.5;
const WEAK_BELOW = 0.25;

export const capital = (text: string) => text.charAt(0).toUpperCase() + text.slice(1);

function claim(edge: Edge, { verdicts, sizes }: Results): string {
  const { effect = 0, interval: [low] = [0] } = sizes[edge] ?? {};
  const degree = low >= STRONG_FROM ? " strongly" : effect < WEAK_BELOW ? " weakly" : "";
  return {
    present: `depends${degree} on the ${edge}`,
    absent: `does not depend on the ${edge}`,
    inconclusive: `may or may not depend on the ${edge}`,
    untested: `was not tested for dependence on the ${edge}`,
  }[verdicts.strict[edge]];
}

export const headlineOf = (condition: Results) =>
  `The answer ${EDGES.map((edge) => claim(edge, condition)).join(", and ")}.`;

/** What an absent edge leaves open, where that is more than the margin. */
function uncounted(tested: ReturnType<typeof contrastsOf>, margin: number): string {
  const unanswered = tested.flatMap(({ arm, pairs, strict }) =>
    strict && strict.leftOut.noAnswer > margin * pairs ? [`${strict.leftOut.noAnswer} of ${pairs} in ${arm}`] : [],
  );
  return unanswered.length > 0 ? `, not counting pairs that lack an answer (${unanswered.join(", ")})` : "";
}

function howSure(edge: Edge, { verdicts: { strict }, sizes, contrasts }: Results, margin: number): string {
  const tested = contrastsOf(edge, contrasts);
  const bar = `the margin of ${percent(margin)}`;
  if (strict[edge] === "present")
    return (sizes[edge]?.interval[0] ?? 0) < 2 * margin ? `That only just clears ${bar}.` : "";
  if (strict[edge] === "absent") return `Every treatment stays under ${bar}${uncounted(tested, margin)}.`;
  for (const { arm, strict: change } of tested) {
    if (!change || !losesTooMany(change, margin)) continue;
    const taken = `${change.answersLost} of ${change.answersLost + change.pairs}`;
    return `A dependence cannot be ruled out, since ${treatmentOf(arm)} took away ${taken} answers.`;
  }
  const open = tested.filter(({ strict: change }) => change && change.interval[1] >= margin);
  const idle = open.flatMap(({ arm, strict: change }) =>
    change && change.leftOut.identicalPrompts > change.pairs
      ? `${treatmentOf(arm)} (the ${arm} arm) left ${change.leftOut.identicalPrompts} prompts as they were, and tested only ${change.pairs}`
      : [],
  );
  if (idle.length > 0 && idle.length === open.length)
    return `A dependence cannot be ruled out, since ${idle.join(", and ")}.`;
  const needed = strict.itemsNeeded?.[edge];
  const rough = needed && (needed < 1000 ? needed : Number(needed.toPrecision(2)).toLocaleString("en"));
  return `That could be above or below ${bar}${rough ? `; about ${rough} items would tell` : ""}.`;
}

/** What was done to one cause, what happened, and how sure that is. */
export function evidenceOn(edge: Edge, condition: Results, { margin, alpha }: StrictRule): string {
  if (contrastsOf(edge, condition.contrasts).length === 0) return `No arm that changes the ${edge} was run.`;
  if (condition.verdicts.strict[edge] === "untested")
    return `The treatments left the ${edge} as it was, so they show nothing about it.`;
  const size = condition.sizes[edge];
  const change = size && condition.contrasts[size.arm]?.strict;
  if (!size || !change) return `Changing the ${edge} left no pair of answers to compare.`;
  const show = (share: number) => roughPercent(share, margin);
  const noise = change.noise > 0 ? `, after taking off ${show(change.noise)} for noise` : "";
  const interval = `${percent(1 - alpha)} interval ${roughRange(size.interval, margin)}`;
  const what = `${capital(treatmentOf(size.arm))} changed ${change.changed} of ${change.pairs} answers`;
  return `${what}: a dependence of ${show(size.effect)} (${interval})${noise}. ${howSure(edge, condition, margin)}`.trim();
}

export const finding = (condition: Results, rule: StrictRule) =>
  [headlineOf(condition), ...EDGES.map((edge) => evidenceOn(edge, condition, rule))].join(" ");
