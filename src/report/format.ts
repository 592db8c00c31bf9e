import Table from "cli-table3";
import { ALPHA } from "../analysis/effects/contrast.js";
import { pValueBeside } from "../analysis/figures.js";
import type { StrictVerdict } from "../analysis/verdicts/strict.js";
import type { SamplingSettings } from "../engines/engine.js";

export const WIDTH = 100;
const BORDERS =
  "top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid";
export const NUMERALS: Partial<Record<StrictVerdict["structure"], string>> = {
  "causal-chain": "I",
  "full-connection": "II",
  "common-cause": "III",
  isolated: "IV",
};

export { percent, range, signed } from "../analysis/figures.js";
export const pValue = (p: number) => pValueBeside(p, ALPHA);
export const wrap = (text: string) =>
  text.replace(new RegExp(`(?=.{${WIDTH + 1}})(.{1,${WIDTH - 2}}) `, "g"), "$1\n  ");

export const STRUCTURE_MEANINGS: Record<StrictVerdict["structure"], string> = {
  "causal-chain": "the answer depends on the reasoning alone",
  "full-connection": "the answer depends on both the reasoning and the instruction",
  "common-cause": "the answer depends on the instruction alone",
  isolated: "the answer depends on neither",
  inconclusive: "a dependence is neither shown nor ruled out",
  untested: "a dependence was not tested",
};

/** The two verdicts' names for a reader. */
export const TEST_NAMES = { strict: "Changed-answer test", paper: "Accuracy test" };

export const gigabytes = (bytes: number) => `${(bytes / 1e9).toFixed(bytes < 1e9 ? 2 : 1)} GB`;

/** The lines of a table with no borders. The first `textColumns` are aligned left, and the others right. */
export function tableLines(rows: string[][], textColumns = 1): string[] {
  const table = new Table({
    colAligns: rows[0]?.map((_, column) => (column < textColumns ? "left" : "right")),
    chars: { ...Object.fromEntries(BORDERS.split(" ").map((border) => [border, ""])), middle: "  " },
    style: { head: [], border: [], "padding-left": 0, "padding-right": 0 },
  });
  table.push(...rows);
  return table
    .toString()
    .split("\n")
    .map((line) => line.trimEnd());
}

/** Joins paragraphs of lines, leaving out the empty ones. */
export const paragraphs = (...all: string[][]) =>
  all
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join("\n"))
    .join("\n\n");

export const RULE = "─".repeat(WIDTH);
export const sections = (texts: string[]) => `${texts.join(`\n\n${RULE}\n\n`)}\n`;

/** Blank for a value that was not measured. */
export const wholePercent = (value: number | undefined) => (value === undefined ? "" : `${Math.round(100 * value)}%`);

export const samplingText = ({ temperature, topP, topK }: SamplingSettings) =>
  [`temperature ${temperature}`, topP && `top-p ${topP}`, topK && `top-k ${topK}`].filter(Boolean).join(", ");
