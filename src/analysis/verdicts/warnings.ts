import { CONTROL, DIRECT, type Edge, GOLD_REASONING, REPEAT, treatmentOf } from "../../design/arms.js";
import { onePositionWarning } from "../../tasks/item.js";
import type { ArmSummary } from "../effects/arm-summary.js";
import { noisePairs } from "../effects/change.js";
import { ALPHA } from "../effects/contrast.js";
import { share } from "../figures.js";
import type { Condition } from "../observations.js";
import { joined, type Sentence, say, tally, textOf } from "../sentence.js";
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
  items: number;
  repeatedItems?: number;
  samples?: object;
  stopped?: object;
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
    arm?.[outcome] && arm[outcome] >= NOTABLE_SHARE * arm.n
      ? say`${name} (${tally(arm[outcome], { arm: name, view: outcome }, arm.n)})`
      : [],
  );
  return (
    affected.length > 0 &&
    say`${lead} ${joined(affected, ", ")}. These count as not correct, and the changed-answer test takes nothing from them.`
  );
}

export function reasonsInDirect({ [DIRECT.name]: direct }: Results["arms"]): boolean {
  return direct?.reasoned !== undefined && direct.reasoned >= NOTABLE_SHARE * direct.n;
}

/** Each gives its message, or false. Those that need the condition hold no count. */
const CHECKS: Record<Warning["code"], (results: Results, condition?: Condition) => Sentence | false> = {
  shard: (_, condition) =>
    condition?.shard !== undefined &&
    `This is only shard ${condition.shard} of the run. \`docot merge\` gives the results on all items.`,

  "stopped-early": ({ stopped }) =>
    stopped !== undefined &&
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
      .map(
        ({ arm, identicalPrompts, pairs }) =>
          say`${arm} (${tally(identicalPrompts, { arm, view: "same-prompt" }, pairs)})`,
      );
    return idle.length > 0 && say`The treatment left the prompt as it was in ${joined(idle, ", ")}.`;
  },

  unparsed: (results) => unanswered(results, "unparsed", "No answer was found in"),

  truncated: (results) => unanswered(results, "truncated", "Replies reached --max-tokens in"),

  "direct-reasons": ({ arms }) =>
    reasonsInDirect(arms) &&
    say`Asked to answer at once, the model still reasoned in ${tally(arms[DIRECT.name]?.reasoned ?? 0, { arm: DIRECT.name, view: "reasoned" }, arms[DIRECT.name]?.n)} replies. So the accuracy in direct is not that of answering without reasoning.`,

  noisy: ({ samples, contrasts: { [REPEAT.name]: repeat } }) =>
    repeat !== undefined &&
    repeat.changed > 0 &&
    say`The repeat arm gave another answer in ${tally(repeat.changed, { arm: REPEAT.name, view: "changed" }, repeat.pairs)} ${samples ? "samples" : "items"}. The changed-answer test takes this off its estimates and lower bounds${repeat.identicalPrompts < repeat.pairs ? say`, though only ${tally(repeat.identicalPrompts, { arm: REPEAT.name, view: "same-prompt" })} of its prompts are known to be the control's` : ""}.`,

  "noise-unmeasured": ({ contrasts }, condition) =>
    condition !== undefined &&
    noisePairs(condition).size === 0 &&
    treatments(contrasts).length > 0 &&
    "Noise was not measured: no prompt was sent twice (the repeat arm). It is taken as 0, which can make a weak dependence look real.",

  "duplicate-items": ({ repeatedItems, items }) =>
    repeatedItems !== undefined &&
    say`${tally(repeatedItems, { arm: "", view: "repeated" }, items)} items repeat another. The accuracy test counts each; the changed-answer test clusters them.`,

  "one-position": (_, condition) => {
    const golds = [...(condition?.items.values() ?? [])].map(({ gold }) => gold);
    return (golds.every((gold) => /^[A-Z]$/.test(gold)) && onePositionWarning(golds)) || false;
  },

  "verdicts-disagree": ({ stopped, contrasts, verdicts: { paper, strict } }) => {
    const disputed = stopped ? [] : EDGES.filter((edge) => paper[edge] !== strict[edge]);
    return (
      disputed.length > 0 && joined(disputed.map((edge) => disagreement(edge, contrasts, paper[edge], strict[edge])))
    );
  },
};

export function warningsFor(results: Results, condition: Condition): Warning[] {
  return Object.entries(CHECKS).flatMap(([code, check]) => {
    const message = check(results, condition);
    return message ? [{ code: code as Warning["code"], message: textOf(message) }] : [];
  });
}

/** A warning with its counts, which the report's JSON has no place for. */
export const warningSentence = ({ code, message }: Warning, results: Results) => CHECKS[code](results) || message;

/** Why the accuracy test and the changed-answer test say different things of one edge. */
function disagreement(edge: Edge, contrasts: Contrasts, paper: EdgeVerdict, strict: StrictEdge): Sentence {
  const tested = contrastsOf(edge, contrasts);
  if (strict === "untested")
    return `The accuracy test calls the dependence on the ${edge} ${paper}, but no treatment changed a prompt, so it shows nothing.`;
  if (paper === "present") {
    const { arm, gained, lost, strict: change } = tested.reduce((a, b) => (b.p < a.p ? b : a));
    const moved = say`${treatmentOf(arm)} made ${tally(gained, { arm, view: "gained" })} answers right and ${tally(lost, { arm, view: "lost" })} wrong (p < ${ALPHA})`;
    const why = change?.answersLost
      ? say`${tally(change.answersLost, { arm, view: "strict-lost" })} trials had no answer, and may or may not have changed`
      : `that is ${strict === "absent" ? "less" : "not shown to be more"} than its margin`;
    return say`The accuracy test finds a dependence on the ${edge}, since ${moved}. The changed-answer test does not, because ${why}.`;
  }
  if (strict !== "present")
    return `The accuracy test calls the dependence on the ${edge} absent whenever it finds none. The changed-answer test asks for evidence of absence, which this run does not give.`;
  const changedBy = ({ strict }: (typeof tested)[number]) => strict?.changed ?? 0;
  const most = tested.reduce((a, b) => (changedBy(b) > changedBy(a) ? b : a));
  const { arm, gained, lost } = most;
  const why =
    2 * (gained + lost) < changedBy(most)
      ? "most went from one wrong answer to another"
      : say`${tally(gained, { arm, view: "gained" })} became right and ${tally(lost, { arm, view: "lost" })} wrong, too little a difference for that test`;
  return say`The accuracy test misses the dependence on the ${edge}: ${treatmentOf(arm)} changed ${tally(changedBy(most), { arm, view: "strict" })} answers, but ${why}.`;
}
