import { joined, type Sentence, textOf } from "../../analysis/sentence.js";
import { sumOf } from "../../analysis/stats/clusters.js";
import { oneLine } from "../../base/terminal-safe.js";
import {
  caveatText,
  type Document,
  ownCaveats,
  type Section,
  type Table,
  type Value,
  valueText,
  withNote,
} from "../document.js";
import { latexText } from "./latex-text.js";

const PREAMBLE = String.raw`% In another document, a table needs only booktabs and graphicx.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\begin{document}`;
const LONGEST_TEXT = 160;
/** The ever shorter lines, in characters, that a table's cells break into until it fits. */
const CELL_LINES = [80, 40, 28, 22, 16];
const [SHORTEST_HEADING_LINE, LONGEST_HEADING_LINE] = [9, 18];

/** What a page has room for, if a table shrinks a little. More lines go on in another table. */
interface Room {
  characters: number;
  lines: number;
}
const OWN_PAGE: Room = { characters: 140, lines: 52 };
const ARTICLE_PAGE: Room = { characters: 102, lines: 34 };

/** Keeps both ends of a name that would crowd out the table. */
function shortened(name: string, most: number): string {
  const characters = [...name];
  if (characters.length <= most) return name;
  return `${characters.slice(0, most / 2).join("")}…${characters.slice(-most / 2).join("")}`;
}

/** The braces keep a leading [ or * from being read as part of the `\\` before it. */
const name = (text: string) => `{${latexText(text)}}`;
const line = (values: string[]) => `${values.join(" & ")} \\\\`;

/** Brackets go on a line of their own first. Then text breaks at a space or a name's punctuation, and a figure not at all. */
function linesOf(value: Value, most: number): string[] {
  const isText = typeof value === "string";
  const text = isText ? shortened(oneLine(value), LONGEST_TEXT) : value.isDrawing ? "" : valueText(value);
  if (text.length <= most) return [text];
  const line = new RegExp(`\\S.{0,${most - 1}}(?:(?= |$)|(?<=[-/_]))|\\S{1,${most}}`, "gu");
  return text.split(/ (?=[[(])/).flatMap((part) => (isText ? (part.match(line) ?? []) : part.split(/(?<=[a-z],) /)));
}

const longest = (lines: string[]) => Math.max(0, ...lines.map(({ length }) => length));

/** Each column that holds anything, as the lines of its heading and of its cells. */
function columnsOf(head: string[], rows: Value[][], most: number) {
  return head.flatMap((heading, at) => {
    const cells = rows.map((values) => linesOf(values[at] ?? "", most));
    const width = longest(cells.flat());
    const wanted =
      most === CELL_LINES[0] ? heading.length : Math.max(SHORTEST_HEADING_LINE, longest(heading.split(/\s/)));
    const room = Math.max(width, Math.min(wanted, LONGEST_HEADING_LINE));
    const top = heading.split("\n").flatMap((part) => linesOf(part, room));
    return width > 0 || at === 0 ? { at, top, cells, width: Math.max(width, longest(top)) + 2 } : [];
  });
}

const figureText = (text: string) =>
  latexText(text)
    .replace(/(?<!e)[-+](?=\d)/g, "$$$&$$")
    .replace(/^\[/, "{[}")
    .replace("*", "\\rlap{*}");

function stacked(lines: string[], write: (text: string) => string, side: string, level = "t"): string {
  const written = lines.map(write).join("\\\\");
  return lines.length > 1 ? `\\begin{tabular}[${level}]{@{}${side}@{}}${written}\\end{tabular}` : written;
}

/** One for each page that it takes. */
function tabulars({ head, groups, textColumns = 1 }: Table, room: Room): string[][] {
  const rows = groups.flatMap((group) => group.rows.map((row) => ({ ...row, values: withNote(row), group })));
  const values = rows.map((row) => row.values);
  const layouts = CELL_LINES.map((most) => columnsOf(head, values, most));
  const columns = layouts.find((one) => sumOf(one, ({ width }) => width) <= room.characters) ?? layouts.at(-1) ?? [];
  const sideOf = (at: number) => (at < textColumns ? "l" : "r");

  const bodies: string[][] = [];
  let used = room.lines;
  for (const [index, { values, group, nested }] of rows.entries()) {
    const cells = columns.map(({ at, cells }) => ({ at, lines: cells[index] ?? [] }));
    const isFirst = used >= room.lines;
    if (isFirst) {
      bodies.push([]);
      used = 0;
    }
    const opens = isFirst || group !== rows[index - 1]?.group;
    const heading = opens && group.heading ? linesOf(group.heading, room.characters) : [];
    const emphasised = stacked(heading, (text) => `\\emph${name(text)}`, "l");
    const written = cells.map(({ at, lines }) =>
      stacked(lines, typeof values[at] === "object" ? figureText : name, sideOf(at)),
    );
    bodies
      .at(-1)
      ?.push(
        ...(opens ? ["\\midrule"] : []),
        ...(emphasised ? [line([`\\multicolumn{${columns.length}}{l}{${emphasised}}`])] : []),
        (nested ? "\\quad" : "") + line(written),
      );
    used += heading.length + Math.max(...cells.map(({ lines }) => lines.length));
  }
  return bodies.map((body) => [
    `\\begin{tabular}{${columns.map(({ at }) => sideOf(at)).join("")}}`,
    "\\toprule",
    line(columns.map(({ at, top }) => stacked(top, name, sideOf(at), "b"))),
    ...body,
    "\\bottomrule",
    "\\end{tabular}%",
  ]);
}

const smallPrint = (sentences: Sentence[]) =>
  sentences.length > 0
    ? ["{\\small\\raggedright", ...sentences.map((one) => `\\noindent ${latexText(textOf(one))}\\par`), "}"]
    : [];

/** A table shrinks only if it would leave the page. `notes` go under the last part's caption. */
function floats(table: Table, room: Room, notes: string[] = []): string[] {
  const caption = (part: number) =>
    `${shortened(table.title, 200)}${part > 0 ? ", continued" : ""}${/\?$/.test(table.title) && part === 0 ? "" : "."} ${shortened(joined(table.caption).text, 900)}`;
  return tabulars(table, room).flatMap((tabular, part, all) => [
    // LaTeX holds only so many floats at once.
    ...(part % 10 === 9 ? ["\\clearpage"] : []),
    "\\begin{table}[!ht]",
    "\\centering\\small\\setlength{\\tabcolsep}{4pt}",
    "\\resizebox*{!}{\\ifdim\\totalheight>0.8\\textheight 0.8\\textheight\\else\\totalheight\\fi}{%",
    "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    ...tabular,
    "}}",
    `\\caption{${latexText(caption(part))}}`,
    ...(part === all.length - 1 ? smallPrint(notes) : []),
    "\\end{table}",
  ]);
}

/** One table to paste into a paper. */
export const tableLatex = (table: Table) =>
  `% Needs \\usepackage{booktabs,graphicx}.\n${floats(table, ARTICLE_PAGE, table.caveats.map(caveatText)).join("\n")}\n`;

function sectionLatex(section: Section): string {
  const { title, finding, caveats, notes, tables } = section;
  const found = finding ? [joined([finding.headline, ...finding.evidence]), ...finding.verdicts] : [];
  return [
    ...(finding ? [`\\noindent{\\raggedright\\textbf{${latexText(title)}}\\par}`] : []),
    ...smallPrint([...found, ...caveats.map(caveatText), ...notes]),
    ...tables.flatMap((table) => [
      ...floats(table, OWN_PAGE),
      ...smallPrint(ownCaveats(table, section).map(caveatText)),
    ]),
    "\\clearpage",
  ].join("\n");
}

/** A whole document for pdflatex. */
export function latexOf({ experiment, sections }: Document): string {
  const parts = sections.length > 0 ? sections.map(sectionLatex) : ["The run has no trials yet."];
  const opening = smallPrint([experiment?.title, experiment?.note].flatMap((line) => line ?? [])).join("\n");
  return `${[PREAMBLE, ...(opening ? [opening] : []), ...parts, "\\end{document}"].join("\n\n")}\n`;
}
