import { expect, test, vi } from "vitest";
import { generationOf, nextToken, replyEnd } from "../../../src/engines/local/generation.js";
import { NO_TOKEN } from "../../../src/engines/local/picking.js";

/** Writes the pieces as tokens, then the end token. */
function written(pieces, { maxTokens = 99_999, room = 99_999 } = {}) {
  const generation = generationOf({ tokens: [0], maxTokens, stop: [String.raw`7(?=\nQ:)`] });
  let text = "";
  for (const piece of pieces) {
    generation.reply.push(1);
    text += piece;
    const completion = replyEnd(generation, text, false, room);
    if (completion) return completion;
  }
  return replyEnd(generation, text, true, room);
}

const words = (count) => Array(count).fill("the ");

test.each([
  ["goes on", words(500), {}],
  ["ends its turn", words(1), {}],
  ["reaches the token limit", words(500), { maxTokens: 8003 }],
  ["fills the context", words(500), { room: 8004 }],
])("a long reply is cut where the rule first fired, if the model then %s", (_, rest, limits) => {
  const completion = written([...words(8000), "7", "\nQ:", ...rest], limits);
  expect(completion).toMatchObject({ status: "complete", reply: `${"the ".repeat(8000)}7`, replyTokens: 8002 });
});

test("the stop rule reads no more for a token of a long reply than of a short one", () => {
  const readForEach = (tokens) => {
    const exec = vi.spyOn(RegExp.prototype, "exec");
    written(words(tokens));
    const { calls } = exec.mock;
    const read = calls.reduce((sum, [text]) => sum + text.length, 0);
    exec.mockRestore();
    return read / tokens;
  };
  expect(readForEach(16_000)).toBeLessThan(1.1 * readForEach(2000));
});

test("a row that gave no token fails the reply", () => {
  expect(() => nextToken(generationOf({ stop: [] }), { token: NO_TOKEN })).toThrow(/numbers overflowed/);
});
