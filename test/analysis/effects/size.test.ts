import { expect, test } from "vitest";
import { largest } from "../../../src/analysis/effects/size.js";

test("of two equal effects, the surer one stands for the edge", () => {
  const onePair = { arm: "gold", effect: 1, interval: [-0.9, 1] };
  const manyPairs = { arm: "corrupt", effect: 1, interval: [0.3, 1] };
  expect(largest([onePair, manyPairs])).toEqual({ arm: "corrupt", effect: 1, interval: [0.3, 1] });
});
