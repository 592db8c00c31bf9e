import type { Stops } from "../analysis/settling/stops.js";
import { capital } from "../analysis/verdicts/finding.js";
import { percent } from "./format.js";

/** Where and why each edge of a cell stopped, in sentences. */
export function stopNotes({ cap, margin, precision, edges, contrasts, trials, fullTrials }: Stops): string[] {
  const precise = precision === undefined ? "" : `, and its size was known to ±${precision}`;
  const edgeNotes = Object.entries(edges).map(([edge, { items, reason }]) => {
    const stopped = `stopped after ${items} of ${cap} items:`;
    const what = {
      present: `${stopped} a treatment was shown to change over ${percent(margin)} of the answers${precise}`,
      absent: `${stopped} every treatment was shown to change under ${percent(margin)} of the answers${precise}`,
      cap: `used all ${cap} items without being settled${precision === undefined ? "" : ` and known to ±${precision}`}`,
      unfinished: `is not settled yet, after ${items} of at most ${cap} items`,
    };
    return `${capital(edge)} → answer ${what[reason]}.`;
  });
  const earlier = Object.entries(contrasts).flatMap(([arm, { edge, items, reason }]) =>
    items === edges[edge]?.items
      ? []
      : `${arm} after ${items} items (${reason === "under-margin" ? "under the margin" : "another is larger"})`,
  );
  return [
    ...edgeNotes,
    ...(earlier.length > 0 ? [`Treatments that stopped sooner: ${earlier.join(", ")}.`] : []),
    `The results rest on ${trials} trials, where a fixed-size run takes ${fullTrials}.`,
  ];
}
