import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, parse } from "node:path";
import { codeOf, DocotError } from "../../base/errors.js";
import { readDelimited } from "../../base/files/delimited.js";
import type { Decoding } from "../../base/files/text.js";
import { csvLines } from "../../base/spreadsheet.js";
import { chainName } from "../../design/trial.js";
import { type Grade, type Label, labelKey, withLabels } from "../../store/labels.js";
import { optionLines } from "../../tasks/answers/letters.js";
import { type Gradable, type SampleOptions, sampleReplies } from "./sample.js";

const HEAD = ["key", "model", "task", "shots", "item", "question", "gold", "reasoning", "label", "marker"];

const SPELLINGS: Record<Grade, string[]> = {
  right: ["right", "correct", "r", "yes", "y", "true", "t", "1", "✓", "✔"],
  wrong: ["wrong", "incorrect", "w", "no", "n", "false", "f", "0", "✗", "✘"],
  unreadable: ["unreadable", "unsure", "unclear", "?"],
};

/** Writes a sample for people to mark, and gives its size. It shows nobody else's grade. */
export function writeSheet(folder: string, path: string, options: SampleOptions): number {
  const rows = sampleReplies(folder, options).map(({ key, model, task, shots, ...reply }) => {
    const question = reply.options?.some(Boolean) ? `${reply.question}\n${optionLines(reply.options)}` : reply.question;
    return [key, model, task, shots, chainName(reply), question, reply.gold, reply.reasoning, "", ""];
  });
  mkdirSync(dirname(path), { recursive: true });
  try {
    // Without the mark, Excel misreads UTF-8.
    writeFileSync(path, `\ufeff${csvLines([HEAD, ...rows])}`, { flag: "wx" });
  } catch (error) {
    if (codeOf(error) !== "EEXIST") throw error;
    throw new DocotError(`${path} exists already, and may hold marks.`, "Give another --out.");
  }
  return rows.length;
}

function gradeOf(written: string, place: string): Grade {
  const spelt = written.toLowerCase().replace(/\.0?$/, "");
  const grade = (Object.keys(SPELLINGS) as Grade[]).find((grade) => SPELLINGS[grade].includes(spelt));
  if (grade) return grade;
  throw new DocotError(
    `${place}: the label "${written}" is not clear.`,
    "Write right, wrong or unsure, or leave it empty.",
  );
}

function marksIn(path: string, replies: Map<string, Gradable>, marker: string | undefined, decoding?: Decoding) {
  const isHeader = (cells: string[]) => ["key", "label"].every((name) => cells.some((c) => c.toLowerCase() === name));
  const table = readDelimited(
    path,
    isHeader,
    'Keep the columns "key" and "label" that `docot labels` wrote.',
    decoding,
  );
  const rows = table.rows.map(({ line, values }) => {
    const cell = (name: string) => values[table.columns.find((column) => column.toLowerCase() === name) ?? ""] ?? "";
    return { place: `${path}, line ${line}`, key: cell("key"), written: cell("label"), name: cell("marker") };
  });
  // People write their name once, not on every row.
  const names = new Set(rows.flatMap(({ name }) => name || []));
  const [usual] = names.size > 1 ? [marker] : names.size === 1 ? names : [marker ?? parse(path).name];

  const marks = rows
    .filter(({ written }) => written !== "")
    .map(({ place, key, written, name }) => {
      const reply = replies.get(key.toLowerCase());
      const by = name || usual;
      if (!reply)
        throw new DocotError(
          `${place}: the key "${key}" is no reply of this run.`,
          "Give the folder that the sheet came from.",
        );
      if (!by) throw new DocotError(`${place} names no marker, and the sheet has several.`, 'Fill in "marker".');
      const { model, task, shots, item, sample } = reply;
      const label: Label = { model, task, shots, item, sample, source: "marker", by, grade: gradeOf(written, place) };
      return { label, place };
    });
  if (marks.length === 0) throw new DocotError(`${path} has no labels.`, 'Write right or wrong in its "label" column.');
  return { marks, blank: rows.length - marks.length };
}

/** Stores the marks of filled-in sheets: all of them, or none if any is unclear. A marker's later sheet replaces marks. */
export async function readSheets(folder: string, paths: string[], marker?: string, decoding?: Decoding) {
  const replies = new Map(sampleReplies(folder).map((reply) => [reply.key, reply]));
  const sheets = paths.map((path) => marksIn(path, replies, marker, decoding));
  const marks = new Map<string, { label: Label; place: string }>();
  for (const mark of sheets.flatMap((sheet) => sheet.marks)) {
    const earlier = marks.get(labelKey(mark.label));
    if (earlier && earlier.label.grade !== mark.label.grade) {
      throw new DocotError(
        `${mark.place} and ${earlier.place} give one reply two labels from "${mark.label.by}".`,
        'If two people marked it, put their names in the "marker" column.',
      );
    }
    marks.set(labelKey(mark.label), mark);
  }
  const labels = [...marks.values()].map(({ label }) => label);
  const replaced = await withLabels(folder, (log) => {
    const changed = labels.filter((label) => (log.find(labelKey(label)) ?? label).grade !== label.grade);
    for (const label of labels) log.append(label);
    return changed.length;
  });
  return { labels, replaced, blank: sheets.reduce((sum, { blank }) => sum + blank, 0) };
}
