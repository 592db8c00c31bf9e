import { joined, type Sentence, textOf } from "../../analysis/sentence.js";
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
/** More would shrink past reading, so the table goes on in another. */
const MOST_ROWS = 48;
const LONGEST_ONE_LINE_HEADING = 18;

/** Keeps both ends of a name that would crowd out the table. */
function shortened(name: string, most: number): string {
  const characters = [...name];
  if (characters.length <= most) return name;
  return `${characters.slice(0, most / 2).join("")}…${characters.slice(-most / 2).join("")}`;
}

/** The braces keep a leading [ or * from being read as part of the `\\` before it. */
const name = (text: string, most = 80) => `{${latexText(shortened(text, most))}}`;
const line = (values: string[]) => `${values.join(" & ")} \\\\`;

function written(value: Value): string {
  if (typeof value === "string") return name(value);
  if (value.isDrawing) return "";
  return latexText(valueText(value))
    .replace(/(?<!e)[-+](?=\d)/g, "$$$&$$")
    .replace(/^\[/, "{[}")
    .replace("*", "\\rlap{*}");
}

function heading(text: string): string {
  const lines = text.split("\n");
  if (lines.length > 1) return `\\shortstack{${lines.map((one) => `\\strut${name(one)}`).join("\\\\")}}`;
  if (text.length <= LONGEST_ONE_LINE_HEADING) return name(text);
  return `\\parbox[b]{2.8cm}{\\centering ${latexText(shortened(text, 60), LONGEST_ONE_LINE_HEADING)}}`;
}

/** One for every so many rows. */
function tabulars({ head, groups, textColumns = 1 }: Table): string[][] {
  const rows = groups.flatMap((group) =>
    group.rows.map((row, index) => ({
      opening: [
        "\\midrule",
        ...(group.heading ? [line([`\\multicolumn{${head.length}}{l}{\\emph${name(group.heading, 120)}}`])] : []),
      ],
      opens: index === 0,
      text: (row.nested ? "\\quad" : "") + line(withNote(row).map(written)),
    })),
  );
  return Array.from({ length: Math.ceil(rows.length / MOST_ROWS) }, (_, part) => [
    `\\begin{tabular}{${head.map((_, column) => (column < textColumns ? "l" : "r")).join("")}}`,
    "\\toprule",
    line(head.map(heading)),
    ...rows
      .slice(part * MOST_ROWS, (part + 1) * MOST_ROWS)
      .flatMap(({ opening, opens, text }, index) => [...(opens || index === 0 ? opening : []), text]),
    "\\bottomrule",
    "\\end{tabular}%",
  ]);
}

const smallPrint = (sentences: Sentence[]) =>
  sentences.length > 0
    ? ["{\\small\\raggedright", ...sentences.map((one) => `\\noindent ${latexText(textOf(one))}\\par`), "}"]
    : [];

/** A table shrinks only if it would leave the page. */
function floats(table: Table, section: Pick<Section, "caveats">): string[] {
  const caption = (part: number) =>
    `${shortened(table.title, 200)}${part > 0 ? ", continued" : ""}${/\?$/.test(table.title) && part === 0 ? "" : "."} ${shortened(joined(table.caption).text, 900)}`;
  const parts = tabulars(table).flatMap((tabular, part) => [
    // LaTeX holds only so many floats at once.
    ...(part > 0 ? ["\\clearpage"] : []),
    "\\begin{table}[!ht]",
    "\\centering\\small",
    "\\resizebox*{!}{\\ifdim\\totalheight>0.8\\textheight 0.8\\textheight\\else\\totalheight\\fi}{%",
    "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
    ...tabular,
    "}}",
    `\\caption{${latexText(caption(part))}}`,
    "\\end{table}",
  ]);
  return [...parts, ...smallPrint(ownCaveats(table, section).map(caveatText))];
}

/** One table to paste into a paper. */
export const tableLatex = (table: Table) =>
  `% Needs \\usepackage{booktabs,graphicx}.\n${floats(table, { caveats: [] }).join("\n")}\n`;

function sectionLatex(section: Section): string {
  const { title, finding, caveats, notes, tables } = section;
  const found = finding ? [joined([finding.headline, ...finding.evidence]), ...finding.verdicts] : [];
  return [
    ...(finding ? [`\\noindent{\\raggedright\\textbf{${latexText(title)}}\\par}`] : []),
    ...smallPrint([...found, ...caveats.map(caveatText), ...notes]),
    ...tables.flatMap((table) => floats(table, section)),
    "\\clearpage",
  ].join("\n");
}

/** A whole document for pdflatex. */
export function latexOf({ sections }: Document): string {
  const parts = sections.length > 0 ? sections.map(sectionLatex) : ["The run has no trials yet."];
  return `${[PREAMBLE, ...parts, "\\end{document}"].join("\n\n")}\n`;
}
