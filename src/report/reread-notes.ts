import type { CellReport } from "../analysis/cell-report.js";
import { signed } from "../analysis/figures.js";
import { TEST_NAMES } from "./format.js";

// A smaller shift in an effect would not change what a reader takes from it.
const NOTABLE_SHIFT = 0.02;

/** What reading an import's replies again would move, for one cell. */
export function rereadShifts(recorded: CellReport, reread: CellReport): string[] {
  const verdicts = (["strict", "paper"] as const).flatMap((rule) =>
    (["reasoning", "instruction"] as const).flatMap((edge) => {
      const [from, to] = [recorded.verdicts[rule][edge], reread.verdicts[rule][edge]];
      return from === to ? [] : `the ${TEST_NAMES[rule].toLowerCase()} on the ${edge} from ${from} to ${to}`;
    }),
  );
  const effects = Object.entries(recorded.contrasts).flatMap(([arm, before]) => {
    const after = reread.contrasts[arm];
    const moves = before && after && Math.abs(after.ate - before.ate) >= NOTABLE_SHIFT;
    return moves ? `${arm}'s effect on accuracy from ${signed(before.ate)} to ${signed(after.ate)}` : [];
  });
  return [...verdicts, ...effects];
}
