import { CONTROL, DIRECT, type Edge, GOLD_REASONING, REPEAT, treatmentOf } from "../../design/arms.js";
import { onePositionWarning } from "../../tasks/item.js";
import type { ArmSummary } from "../effects/arm-summary.js";
import { noisePairs } from "../effects/change.js";
import { ALPHA } from "../effects/contrast.js";
import { share } from "../figures.js";
import type { Condition } from "../observations.js";
import type { StrictEdge, StrictVerdict } from "./strict.js";
import { type Contrasts, contrastsOf, EDGES, type EdgeVerdict, type Verdict } from "./verdict.js";

export interface Warning {
  code:
    | "shard"
    | "stopped-early"
    | "floor"
    | "ceiling"
    | "no-op-arm"
    | "unparsed"
    | "truncated"
    | "direct-reasons"
    | "noisy"
    | "noise-unmeasured"
    | "duplicate-items"
    | "one-position"
    | "verdicts-disagree";
  message: string;
}

interface Results {
  condition: Condition;
  arms: Partial<Record<string, ArmSummary>>;
  contrasts: Contrasts;
  verdicts: { paper: Verdict; strict: StrictVerdict };
}

const FLOOR = 0.1;
const CEILING = 0.9;
/** The share of an arm's trials or pairs from which a problem is worth a warning. */
const NOTABLE_SHARE = 0.05;

const treatments = (contrasts: Contrasts) => EDGES.flatMap((edge) => contrastsOf(edge, contrasts));

function accuracyIf({ arms }: Results, holds: (accuracy: number) => boolean, consequence: string) {
  const reference = [CONTROL.name, GOLD_REASONING.name].find((arm) => arms[arm]?.n);
  const accuracy = arms[reference ?? ""]?.accuracy ?? Number.NaN;
  return holds(accuracy) && `Accuracy in ${reference} is ${share(accuracy)}, so ${consequence}`;
}

function unanswered({ arms }: Results, outcome: "unparsed" | "truncated", lead: string) {
  const affected = Object.entries(arms).flatMap(([name, arm]) =>
    arm?.[outcome] && arm[outcome] >= NOTABLE_SHARE * arm.n ? [`${name} (${arm[outcome]} of ${arm.n})`] : [],
  );
  return (
    affected.length > 0 &&
    `${lead} ${affected.join(", ")}. These count as not correct, and the changed-answer test takes nothing from them.`
  );
}

export function reasonsInDirect({ [DIRECT.name]: direct }: Results["arms"]): boolean {
  return direct?.reasoned !== undefined && direct.reasoned >= NOTABLE_SHARE * direct.n;
}

/** Each gives its message, or false. */
const CHECKS: Record<Warning["code"], (results: Results) => string | false> = {
  shard: ({ condition: { shard } }) =>
    shard !== undefined && `This is only shard ${shard} of the run. \`docot merge\` gives the results on all items.`,

  "stopped-early": ({ condition }) =>
    condition.stopped !== undefined &&
    "This run used --until-settled. Its intervals allow for that, but McNemar's test does not, so there are no p-values and the accuracy test is not made. The same command without --until-settled (or --precision) completes it to a fixed size.",

  floor: (results) =>
    accuracyIf(
      results,
      (accuracy) => accuracy <= FLOOR,
      "a test of accuracy is nearly blind: a wrong answer that changes is still wrong.",
    ),

  ceiling: (results) =>
    accuracyIf(results, (accuracy) => accuracy >= CEILING, "a treatment has little room to raise it."),

  "no-op-arm": ({ contrasts }) => {
    const idle = treatments(contrasts)
      .filter(({ identicalPrompts, pairs }) => identicalPrompts >= NOTABLE_SHARE * pairs)
      .map(({ arm, identicalPrompts, pairs }) => `${arm} (${identicalPrompts} of ${pairs})`);
    return idle.length > 0 && `The treatment left the prompt as it was in ${idle.join(", ")}.`;
  },

  unparsed: (results) => unanswered(results, "unparsed", "No answer was found in"),

  truncated: (results) => unanswered(results, "truncated", "Replies reached --max-tokens in"),

  "direct-reasons": ({ arms }) =>
    reasonsInDirect(arms) &&
    `Asked to answer at once, the model still reasoned in ${arms[DIRECT.name]?.reasoned} of ${arms[DIRECT.name]?.n} replies. So the accuracy in direct is not that of answering without reasoning.`,

  noisy: ({ condition, contrasts: { [REPEAT.name]: repeat } }) =>
    repeat !== undefined &&
    repeat.changed > 0 &&
    `The repeat arm gave another answer in ${repeat.changed} of ${repeat.pairs} ${condition.samples ? "samples" : "items"}. The changed-answer test takes this off its estimates and lower bounds${repeat.identicalPrompts < repeat.pairs ? `, though only ${repeat.identicalPrompts} of its prompts are known to be the control's` : ""}.`,

  "noise-unmeasured": ({ condition, contrasts }) =>
    noisePairs(condition).size === 0 &&
    treatments(contrasts).length > 0 &&
    "Noise was not measured: no prompt was sent twice (the repeat arm). It is taken as 0, which can make a weak dependence look real.",

  "duplicate-items": ({ condition }) => {
    const contents = [...condition.items.values()].flatMap(({ content }) => content ?? []);
    const repeats = contents.length - new Set(contents).size;
    return (
      repeats > 0 &&
      `${repeats} of ${condition.items.size} items repeat another. The accuracy test counts each; the changed-answer test clusters them.`
    );
  },

  "one-position": ({ condition }) => {
    const golds = [...condition.items.values()].map(({ gold }) => gold);
    return (golds.every((gold) => /^[A-Z]$/.test(gold)) && onePositionWarning(golds)) || false;
  },

  "verdicts-disagree": ({ condition, contrasts, verdicts: { paper, strict } }) => {
    const disputed = condition.stopped ? [] : EDGES.filter((edge) => paper[edge] !== strict[edge]);
    return disputed.map((edge) => disagreement(edge, contrasts, paper[edge], strict[edge])).join(" ") || false;
  },
};

export function warningsFor(results: Results): Warning[] {
  return Object.entries(CHECKS).flatMap(([code, check]) => {
    const message = check(results);
    return message ? [{ code: code as Warning["code"], message }] : [];
  });
}

/** Why the accuracy test and the changed-answer test say different things of one edge. */
export function disagreement(edge: Edge, contrasts: Contrasts, paper: EdgeVerdict, strict: StrictEdge): string {
  const tested = contrastsOf(edge, contrasts);
  if (strict === "untested")
    return `The accuracy test calls the dependence on the ${edge} ${paper}, but no treatment changed a prompt, so it shows nothing.`;
  if (paper === "present") {
    const { arm, gained, lost, strict: change } = tested.reduce((a, b) => (b.p < a.p ? b : a));
    const moved = `${treatmentOf(arm)} made ${gained} answers right and ${lost} wrong (p < ${ALPHA})`;
    const why = change?.answersLost
      ? `${change.answersLost} trials had no answer, and may or may not have changed`
      : `that is ${strict === "absent" ? "less" : "not shown to be more"} than its margin`;
    return `The accuracy test finds a dependence on the ${edge}, since ${moved}. The changed-answer test does not, because ${why}.`;
  }
  if (strict !== "present")
    return `The accuracy test calls the dependence on the ${edge} absent whenever it finds none. The changed-answer test asks for evidence of absence, which this run does not give.`;
  const changedBy = ({ strict }: (typeof tested)[number]) => strict?.changed ?? 0;
  const most = tested.reduce((a, b) => (changedBy(b) > changedBy(a) ? b : a));
  const { arm, gained, lost } = most;
  const why =
    2 * (gained + lost) < changedBy(most)
      ? "most went from one wrong answer to another"
      : `${gained} became right and ${lost} wrong, too little a difference for that test`;
  return `The accuracy test misses the dependence on the ${edge}: ${treatmentOf(arm)} changed ${changedBy(most)} answers, but ${why}.`;
}
