import { expect, test } from "vitest";
import { readAnswer } from "../../support/answers.js";
import { recordings } from "../../support/recordings.js";

/**
 * This cell misses its 99%. The authors' scorer reads only the last line, where this model has moved on from its
 * answer to a lecture on long multiplication, or to a fresh attempt after a question heading.
 */
const KNOWN_MISSES = { "mistral-dpo Product_3 4-shot": { replies: 2000, disputed: 27 } };

test.for([
  ["arithmetic", 0.99, 7],
  ["choice", 0.98, 4],
  ["number", 0.96, 2],
])(
  "on %s replies, right and wrong agree with the authors' marks in %s of each cell",
  ([kind, share, cells], { skip }) => {
    const tallies = new Map();
    for (const { cell, replies } of recordings(skip, kind)) {
      const tally = tallies.get(cell) ?? { replies: 0, disputed: 0 };
      for (const { reply, question, options, gold, marked } of replies) {
        tally.replies++;
        if ((readAnswer(reply, question, options) === gold) !== marked) tally.disputed++;
      }
      tallies.set(cell, tally);
    }
    expect(tallies.size).toBeGreaterThanOrEqual(cells);
    for (const [cell, tally] of tallies) {
      if (cell in KNOWN_MISSES) expect.soft(tally, cell).toEqual(KNOWN_MISSES[cell]);
      else expect.soft(1 - tally.disputed / tally.replies, cell).toBeGreaterThanOrEqual(share);
    }
  },
);
