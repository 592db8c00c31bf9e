import fc from "fast-check";
import { expect, test } from "vitest";
import { placesIn } from "../../../src/engines/http/reply.js";
import { GrowingStop } from "../../../src/engines/stop.js";

function replyOf(text, patterns, chunkSize) {
  const stop = new GrowingStop(patterns);
  for (let start = 0; start < text.length; start += chunkSize) {
    const cut = stop.cutOf(text.slice(0, start + chunkSize), placesIn(text.slice(start, start + chunkSize), start));
    if (cut) return cut.reply;
  }
  return stop.lastCutOf(text)?.reply ?? text;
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
  const text = `${start}a b 2 #${start}`;
  expect(new GrowingStop(RACING).cutOf(text, placesIn(text, 0))).toEqual({ reply: `${start}a b 2`, places: 5003 });
});
