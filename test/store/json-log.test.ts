import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { LineCutter } from "../../src/base/files/lines.js";
import { JsonLog, readLatest } from "../../src/store/json-log.js";
import { temporaryFolder } from "../support/folders.js";

const LAYOUT = { schema: z.object({ key: z.string(), text: z.string() }), keyOf: ({ key }) => key, remedy: "Mend it." };
const entry = fc.record({ key: fc.constantFrom("a", "b", "é\n"), text: fc.string({ unit: "binary" }) });
const latest = (entries) => [...new Map(entries.map((one) => [one.key, one])).values()];

test("through any crashes, a log holds just the entries that were written whole", () => {
  const path = join(temporaryFolder(), "log.jsonl");
  const session = fc.record({ entries: fc.array(entry, { minLength: 1, maxLength: 4 }), lost: fc.nat(20) });
  fc.assert(
    fc.property(fc.array(session, { maxLength: 5 }), (sessions) => {
      writeFileSync(path, "");
      const kept = [];
      for (const { entries, lost } of sessions) {
        const log = new JsonLog(path, LAYOUT, "append");
        for (const one of entries) log.append(one);
        for (const one of latest([...kept, ...entries])) expect(log.find(one.key)).toEqual(one);
        log.close();
        truncateSync(path, readFileSync(path).length - lost);
        // A line that lacks only its newline is whole.
        kept.push(...(lost > 1 ? entries.slice(0, -1) : entries));
      }
      expect(readLatest(path, LAYOUT)).toEqual(latest(kept));
    }),
  );
});

test("a damaged line is named wherever it is, and the file is left as it was", () => {
  const path = join(temporaryFolder(), "log.jsonl");
  const damage = fc.constantFrom('{"key":"a","te', "\0\0\0", "{}", "7", '{"key":1,"text":""}');
  fc.assert(
    fc.property(fc.array(entry), damage, fc.array(entry), (before, bad, after) => {
      const linesOf = (entries) => entries.map((one) => `${JSON.stringify(one)}\n`).join("");
      const text = `${linesOf(before)}${bad}\n${linesOf(after)}`;
      writeFileSync(path, text);
      expect(() => new JsonLog(path, LAYOUT, "append")).toThrow(`line ${before.length + 1}, is damaged`);
      expect(readFileSync(path, "utf8")).toBe(text);
    }),
  );
});

test("lines and their positions do not depend on how the bytes arrive", () => {
  const text = fc.string({ unit: fc.constantFrom("a", "\n", "é", "😀", "\r") });
  fc.assert(
    fc.property(text, fc.integer({ min: 1, max: 9 }), (whole, size) => {
      const [bytes, cutter, lines] = [Buffer.from(whole), new LineCutter("file"), []];
      for (let at = 0; at < bytes.length; at += size)
        lines.push(...cutter.linesEndingIn(bytes.subarray(at, at + size)));
      lines.push(...cutter.rest());
      const expected = whole.match(/[^\n]*\n|[^\n]+/g) ?? [];
      expect(lines.map(({ text, terminated }) => text + (terminated ? "\n" : ""))).toEqual(expected);
      expect(lines.map(({ start, end }) => bytes.toString("utf8", start, end))).toEqual(expected);
    }),
  );
});
