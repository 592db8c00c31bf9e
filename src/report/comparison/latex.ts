import type { Comparison } from "../../analysis/compare/compare.js";
import { floatingTable, latexDocument } from "../tables/latex-document.js";
import { shortened } from "../tables/latex-table.js";
import { latexText } from "../tables/latex-text.js";
import { type Detail, type Sheet, sheetsOf } from "./sheets.js";

/** More would shrink past reading, so the table goes on in another. */
const MOST_ROWS = 48;

/** The braces keep a leading [ or * from being read as part of the `\\` before it. */
const name = (text: string, most?: number) => `{${latexText(shortened(text, most))}}`;
const figure = (text: string) =>
  latexText(text.trim())
    .replace(/(?<!e)[-+](?=\d)/g, "$$$&$$")
    .replace("*", "\\rlap{*}");
const row = (cells: string[]) => `${cells.join(" & ")} \\\\`;

function tables({ title, head, groups, legend }: Sheet): string[] {
  const headings = head.map(
    (text) =>
      `\\shortstack{${text
        .split("\n")
        .map((line) => `\\strut${name(line, 30)}`)
        .join("\\\\")}}`,
  );
  const lines = groups.flatMap(({ heading, rows }) =>
    rows.map(([label = "", ...figures], index) => ({
      heading: heading && row([`\\multicolumn{${head.length}}{l}{\\emph${name(heading, 120)}}`]),
      opens: index === 0,
      text: row([`${heading ? "\\quad" : ""}${name(label)}`, ...figures.map(figure)]),
    })),
  );
  return Array.from({ length: Math.ceil(lines.length / MOST_ROWS) }, (_, part) => {
    const body = lines
      .slice(part * MOST_ROWS, (part + 1) * MOST_ROWS)
      .flatMap(({ heading, opens, text }, index) => [
        ...(opens || index === 0 ? ["\\midrule", heading || []].flat() : []),
        text,
      ]);
    const tabular = [
      `\\begin{tabular}{l${"r".repeat(head.length - 1)}}`,
      "\\toprule",
      row(headings),
      ...body,
      "\\bottomrule",
      "\\end{tabular}%",
    ];
    const caption = `${shortened(title, 160)}${part > 0 ? ", continued" : ""}. ${shortened(legend.join(" "), 600)}`;
    // LaTeX holds only so many floats at once.
    return [...(part > 0 ? ["\\clearpage"] : []), ...floatingTable(tabular, [`\\caption{${latexText(caption)}}`])].join(
      "\n",
    );
  });
}

function sheetLatex(sheet: Sheet, index: number): string {
  const caveats = sheet.caveats.map((caveat) => `\\noindent ${latexText(caveat)}\\par`);
  return [
    ...(sheet.drawn && index > 0 ? ["\\clearpage"] : []),
    ...tables(sheet),
    ...(caveats.length > 0 ? ["{\\small\\raggedright", ...caveats, "}"] : []),
  ].join("\n");
}

/** A whole document for pdflatex, with a page for each task. */
export const comparisonLatex = (comparison: Comparison, detail?: Detail) =>
  latexDocument(sheetsOf(comparison, detail).map(sheetLatex));
