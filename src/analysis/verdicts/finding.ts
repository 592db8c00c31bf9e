import type { Edge } from "../../design/arms.js";
import { losesTooMany } from "../effects/change.js";
import { percent } from "../figures.js";
import type { StrictVerdict } from "./strict.js";
import { type Contrasts, contrastsOf, EDGES } from "./verdict.js";

/** What an absent edge leaves open, where that is more than the margin. */
function caveats(tested: ReturnType<typeof contrastsOf>, margin: number): string {
  const noisy = tested.some(({ strict }) => strict && strict.noise > margin);
  const unanswered = tested.flatMap(({ arm, pairs, strict }) =>
    strict && strict.leftOut.noAnswer > margin * pairs ? [`${strict.leftOut.noAnswer} of ${pairs} in ${arm}`] : [],
  );
  const uncounted = unanswered.length > 0 ? `, not counting pairs that lack an answer (${unanswered.join(", ")})` : "";
  return (noisy ? " beyond the noise" : "") + uncounted;
}

function clause(edge: Edge, verdict: StrictVerdict, contrasts: Contrasts, margin: number): string {
  const tested = contrastsOf(edge, contrasts);
  if (tested.length === 0) return `the effect of the ${edge} was not tested`;
  if (verdict[edge] === "untested") return `the treatments left the ${edge} as it was, so they show nothing about it`;
  if (verdict[edge] === "absent")
    return `changing the ${edge} changes under ${percent(margin)} of the answers${caveats(tested, margin)}`;

  const changes = tested.flatMap(({ arm, strict }) => (strict ? [{ arm, ...strict }] : []));
  const losing = changes.find((change) => losesTooMany(change, margin));
  if (losing && verdict[edge] !== "present") {
    const { arm, answersLost, pairs } = losing;
    return `dependence on the ${edge} is neither shown nor ruled out (${arm} takes away ${answersLost} of ${answersLost + pairs} answers)`;
  }
  const bound = verdict[edge] === "present" ? 0 : 1;
  // The contrast that decides the edge, or else the one that most stands in the way.
  const { arm, changed, pairs } = changes.reduce((a, b) => (b.interval[bound] > a.interval[bound] ? b : a));
  const evidence = pairs === 0 ? `${arm} has no answers to compare` : `${arm} changes ${changed} of ${pairs}`;
  if (verdict[edge] === "present") return `the answer depends on the ${edge} (${evidence})`;

  const needed = verdict.itemsNeeded?.[edge];
  const remedy = needed
    ? `; about ${needed < 1000 ? needed : Number(needed.toPrecision(2)).toLocaleString("en")} items would tell`
    : "";
  return `dependence on the ${edge} is neither shown nor ruled out (${evidence}${remedy})`;
}

/** One sentence on what the strict verdict means. */
export function finding(verdict: StrictVerdict, contrasts: Contrasts, margin: number): string {
  const sentence = `${EDGES.map((edge) => clause(edge, verdict, contrasts, margin)).join("; ")}.`;
  return sentence.charAt(0).toUpperCase() + sentence.slice(1);
}
