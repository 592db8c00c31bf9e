import { joined, textOf } from "../../analysis/sentence.js";
import {
  caveatText,
  type Document,
  ownCaveats,
  type Row,
  type Section,
  safeForLines,
  type Table,
  type Value,
  valueText,
  withNote,
} from "../document.js";
import { paragraphs, sections, tableLines, WIDTH, wrap } from "../format.js";

/** Figures that are not marked leave room for the mark, so that their digits line up. */
const shown = (value: Value) =>
  typeof value === "string" ? value : valueText({ ...value, basis: undefined }) + (value.marked === false ? " " : "");

/** What its figures rest on goes under them. */
function rowLines(row: Row, heading?: string): string[][] {
  const [first, ...rest] = withNote(row).map(shown);
  const bases = row.values.map((value) => (typeof value === "object" && value.basis?.brief) || "");
  return [
    [`${heading ? "  " : ""}${row.nested ? "  " : ""}${first}`, ...rest],
    ...(bases.some(Boolean) ? [bases] : []),
  ];
}

/** The first column, and those from `from` up to `to`. A group's heading stands outside them, so that it widens none. */
function columnLines({ head, groups, textColumns }: Table, from: number, to: number): string[] {
  const pick = (row: string[]) => [...row.slice(0, 1), ...row.slice(from, to)];
  const parts = groups.map(({ heading, rows }) => ({
    heading,
    rows: rows.flatMap((row) => rowLines(row, heading)).map(pick),
  }));
  const rows = parts.flatMap((part) => part.rows);
  const lines = tableLines([pick(head), ...rows], textColumns);
  const body = lines.splice(lines.length - rows.length);
  return [
    ...lines,
    ...parts.flatMap(({ heading, rows }) => [
      ...(heading ? [heading] : []),
      ...body.splice(0, rows.length).filter(Boolean),
    ]),
  ];
}

/** Columns that would pass the edge go into a further table, with the first column again. */
function fitted(table: Table): string[][] {
  const { head, groups, breaksAfter = head.length } = table;
  const headings = groups.map(({ heading }) => heading);
  const fits = (from: number, to: number) =>
    columnLines(table, from, to).every((line) => line.length <= WIDTH || headings.includes(line));
  const parts: string[][] = [];
  for (let from = 1, to = head.length; from < head.length && groups.length > 0; from = to, to = head.length) {
    while (to - from > breaksAfter && !fits(from, to)) to--;
    parts.push(columnLines(table, from, to));
  }
  return parts;
}

function tableParagraphs(table: Table, section: Section): string[][] {
  const [first = [], ...more] = fitted(table);
  const words = [joined(table.caption).text, ...ownCaveats(table, section).map(caveatText)].filter(Boolean);
  return [[...(table.title === section.title ? [] : [table.title]), ...first], ...more, words.map(wrap)];
}

function sectionText(section: Section): string {
  const { title, finding, caveats, notes, tables } = section;
  return paragraphs(
    [title],
    finding ? [finding.headline, ...finding.evidence.map((line) => `- ${textOf(line)}`)].map(wrap) : [],
    finding?.verdicts.map(wrap) ?? [],
    [...caveats.map(caveatText), ...notes.map(textOf)].map(wrap),
    ...tables.flatMap((table) => tableParagraphs(table, section)),
  );
}

export function terminalText(document: Document): string {
  const { experiment: { title, note } = {}, sections: all } = safeForLines(document);
  const opening = paragraphs([title, note].flatMap((line) => (line ? wrap(line) : [])));
  return (opening && `${opening}\n\n`) + sections(all.map(sectionText));
}
