import fc from "fast-check";
import { expect, test } from "vitest";
import { LiteralError, readLiterals } from "../../../src/tasks/file/literal.js";
import { Numeral, Struct } from "../../../src/tasks/file/table.js";

function plain(cell) {
  if (cell instanceof Numeral) return Number(cell.digits);
  if (cell instanceof Struct) return Object.fromEntries([...cell].map(([key, inner]) => [key, plain(inner)]));
  return Array.isArray(cell) ? cell.map(plain) : cell;
}

const { json } = fc.letrec((tie) => ({
  json: fc.oneof(
    { maxDepth: 4 },
    fc.string({ unit: "binary" }),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.constant(null),
    fc.array(tie("json"), { maxLength: 4 }),
    fc.dictionary(fc.stringMatching(/^[a-z"\\]{0,4}$/), tie("json"), { maxKeys: 4 }),
  ),
}));

test("JSON is read as JSON.parse reads it", () => {
  fc.assert(
    fc.property(json, fc.nat(2), (value, indent) => {
      const text = JSON.stringify(value, null, indent);
      expect(readLiterals(text).map(plain)).toEqual([JSON.parse(text)]);
    }),
  );
});

test("an array that is cut short is refused, never read in part", () => {
  fc.assert(
    fc.property(json, fc.nat(), (value, cut) => {
      const text = JSON.stringify([value]);
      expect(() => readLiterals(text.slice(0, 1 + (cut % (text.length - 1))))).toThrow(LiteralError);
    }),
  );
});
