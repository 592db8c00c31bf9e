import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { expect, test } from "vitest";
import { csvLines } from "../../src/base/spreadsheet.js";
import { inOneLines, oneLine, terminalSafe, terminalSafeJson } from "../../src/base/terminal-safe.js";
import { latexText } from "../../src/report/writers/latex-text.js";
import { markdownText } from "../../src/report/writers/markdown.js";
import { activeIn, hostileText } from "../support/hostile.js";

const forAnyText = (holds) => fc.assert(fc.property(hostileText, holds), { numRuns: 500 });

test("nothing that a terminal obeys is left, and harmless text is left alone", () => {
  forAnyText((text) => {
    expect(activeIn(terminalSafe(text))).toEqual([]);
    expect(terminalSafe(text) === text).toBe(activeIn(text).length === 0);
    expect(oneLine(text)).not.toMatch(/[\n\t]/);
  });
  expect(terminalSafe("a\x1b[2J\r\n\x9b\u202eb")).toBe("a\\x1b[2J\\r\n\\x9b\\u202eb");
  expect(inOneLines({ "a\n": [{ b: "\x07", c: 1, d: null }] })).toEqual({ "a\\n": [{ b: "\\x07", c: 1, d: null }] });
});

test("JSON is safe to print and still exact", () => {
  forAnyText((text) => {
    const json = terminalSafeJson({ [text]: text }, 2);
    expect(activeIn(json)).toEqual([]);
    expect(Object.entries(JSON.parse(json))).toEqual([[text, text]]);
  });
});

test("Markdown loses no character and keeps no markup", () => {
  forAnyText((text) => {
    const written = markdownText(text);
    expect(written.replace(/\\([!-/:-@[-`{-~])/g, "$1")).toBe(text);
    expect(written.replace(/\\./g, " ")).not.toMatch(/[\\`*_[\]<>|&#~$]|:\/\/|www\./);
  });
});

test("LaTeX is ASCII, in lines that TeX can read, with no paragraph break and no special character left bare", () => {
  forAnyText((text) => {
    const written = latexText(text.repeat(30));
    expect(written).toMatch(/^[\n -~]*$/);
    expect(written).not.toMatch(/\n\s*\n|[^\n]{2000}|\\input|\\end\b/);
    expect(written.replace(/\\[#%&_^~]|%\n/g, "")).not.toMatch(/[#%&_^~$<>|]/);
  });
  expect(latexText("Größe--数")).toBe('Gr\\"{o}{\\ss}e-{}-{\\scriptsize[U+6570]}\\allowbreak{}');
});

test("no text is a formula in a spreadsheet, and none spills into another field", () => {
  forAnyText((original) => {
    const text = original.toWellFormed();
    const rows = parse(csvLines([[text, "next"]]), { delimiter: [",", ";", "\t"] });
    expect(rows).toEqual([[expect.toBeOneOf([terminalSafe(text), `'${terminalSafe(text)}`]), "next"]]);
    if (Number.isNaN(Number(rows[0][0]))) expect(rows[0][0]).not.toMatch(/^\s*[=+\-@＝]/);
  });
});

test("negative numbers stay numbers", () => {
  expect(csvLines([[-0.25, "-3", "-1.5e-7", "-3/4", "-2+3", " =1", true, false, null]])).toBe(
    "-0.25,-3,-1.5e-7,'-3/4,'-2+3,' =1,true,false,\n",
  );
});
