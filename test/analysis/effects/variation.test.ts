import { expect, test } from "vitest";
import { ByChain } from "../../../src/analysis/by-chain.js";
import { sampleReport } from "../../../src/analysis/effects/variation.js";

// One-way analysis of variance gives the same: the share is MSW / (MSW + (MSB - MSW) / K).
test.each([
  [["111", "000"], 0, 0],
  [["110", "000", "111"], 1, 1 / 9 / (1 / 9 + (7 / 9 - 1 / 9) / 3)],
  [["10", "01"], 2, 1],
  [["11", "11"], 0, null],
])("of the marks %o, %i items are mixed and the share within items is %s", (marks, mixedItems, share) => {
  const cot = marks.flatMap((samples, item) =>
    [...samples].map((mark, sample) => ({ item: String(item), sample, correct: mark === "1" })),
  );
  const { variation } = sampleReport({ samples: 3, design: [], arms: new Map([["cot", new ByChain(cot)]]) });
  expect(variation).toMatchObject([{ mixedItems, withinItems: share === null ? null : expect.closeTo(share) }]);
});
