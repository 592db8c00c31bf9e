import { describe, expect, test } from "vitest";
import { FOLIO_EXAMPLES } from "../../../src/tasks/logic/worked-examples/folio.js";
import { LOGIQA_EXAMPLES } from "../../../src/tasks/logic/worked-examples/logiqa.js";

describe.each([
  ["FOLIO", FOLIO_EXAMPLES, "ABC"],
  ["LogiQA", LOGIQA_EXAMPLES, "ABCD"],
])("%s", (_, examples, letters) => {
  test("any first few of the eight are as balanced over the answers as can be", () => {
    expect(new Set(examples.map((example) => example.id)).size).toBe(8);
    for (let shots = 1; shots <= 8; shots++) {
      const counts = [...letters].map((letter) => examples.slice(0, shots).filter((e) => e.answer === letter).length);
      expect(Math.max(...counts) - Math.min(...counts)).toBeLessThanOrEqual(1);
    }
  });

  test("each has an option for every letter, and numbered steps with no answer statement", () => {
    for (const { options, reasoning } of examples) {
      expect(new Set(options).size).toBe(letters.length);
      expect(reasoning).toMatch(/^1\. .*\n2\. .*\n3\. /);
      expect(reasoning).not.toMatch(/\b(?:true|false|uncertain|option|answer|correct)\b/i);
    }
  });
});

test("LogiQA: a passage's options are of similar length", () => {
  for (const { options } of LOGIQA_EXAMPLES) {
    const lengths = options.map((option) => option.length);
    expect(Math.max(...lengths) / Math.min(...lengths)).toBeLessThan(1.2);
  }
});
