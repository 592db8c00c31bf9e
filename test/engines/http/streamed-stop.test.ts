import fc from "fast-check";
import { expect, test } from "vitest";
import { StreamedStop } from "../../../src/engines/http/reply.js";

function replyOf(text, patterns, chunkSize) {
  const stop = new StreamedStop(patterns);
  for (let length = chunkSize; length < text.length + chunkSize; length += chunkSize) {
    const cut = stop.cutOf(text.slice(0, length));
    if (cut !== undefined) return cut;
  }
  return stop.finalCutOf(text) ?? text;
}

const RACING = ["1(?=\\n)(?!\\n\\d)", "a(?=[^#]*#)", "b 2"];

test("no chunking changes a reply, short or long", () => {
  const ending = fc.string({ unit: fc.constantFrom(..."ab12 \n#"), maxLength: 60, size: "max" });
  fc.assert(
    fc.property(fc.constantFrom(0, 2030, 9000), ending, fc.integer({ min: 2, max: 99 }), (length, end, chunkSize) => {
      const text = "x".repeat(length) + end;
      expect(replyOf(text, RACING, chunkSize)).toBe(replyOf(text, RACING, 1));
    }),
  );
});

test("far into a reply, the pattern that fired first still wins, before the stream ends", () => {
  const start = "x ".repeat(5000);
  expect(new StreamedStop(RACING).cutOf(`${start}a b 2 #${start}`)).toBe(`${start}a b 2`);
});
