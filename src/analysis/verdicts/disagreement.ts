import { type Edge, treatmentOf } from "../../design/arms.js";
import { ALPHA } from "../effects/contrast.js";
import type { StrictEdge } from "./strict.js";
import { type Contrasts, contrastsOf, type EdgeVerdict } from "./verdict.js";

/** Why the accuracy test and the changed-answer test say different things of one edge. */
export function disagreement(edge: Edge, contrasts: Contrasts, paper: EdgeVerdict, strict: StrictEdge): string {
  const tested = contrastsOf(edge, contrasts);
  if (strict === "untested")
    return `The accuracy test calls the dependence on the ${edge} ${paper}, but no treatment changed a prompt, so it shows nothing.`;
  if (paper === "present") {
    const { arm, gained, lost, strict: change } = tested.reduce((a, b) => (b.p < a.p ? b : a));
    const moved = `${treatmentOf(arm)} made ${gained} answers right and ${lost} wrong (p < ${ALPHA})`;
    const why = change?.answersLost
      ? `it leaves out the ${change.answersLost} replies that no longer had an answer`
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
