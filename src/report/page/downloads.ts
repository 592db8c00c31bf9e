// What a reader can take away from the page. Its script saves what the buttons hold.
import { csvLines } from "../../base/spreadsheet.js";
import { type Content, markup, plainText } from "../plots/markup.js";
import { type Captioned, standalone } from "../plots/standalone.js";
import { latexText } from "../tables/latex-text.js";

// The script puts the plot here, so that the page need not hold it twice.
const PLOT_PLACE = "<!--plot-->";

function button(label: string, name: string, extension: string, text: string) {
  const file = `${name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 120)}.${extension}`;
  return markup`<button type="button" class="save" data-file="${file}" data-text="${text}" aria-label="${name}, as ${label}">${label}</button>`;
}

export const plotButton = (figure: Captioned) =>
  button("SVG", `${figure.about}: ${figure.title}`, "svg", standalone(figure).replace(figure.svg, PLOT_PLACE));

const SIGNED_FIGURE = /^[+-]\d*\.\d+(?=\*?$)/;

function latexTable(name: string, [head = [], ...rows]: string[][]): string {
  // The braces keep a leading * or [ from being read as part of the line break before it.
  const line = (cells: string[]) => `{}${cells.map((cell) => latexText(cell, Infinity)).join(" & ")} \\\\`;
  return [
    `% ${latexText(name).replaceAll("\n", " ")}. Needs \\usepackage{booktabs}.`,
    `\\begin{tabular}{l${"r".repeat(head.length - 1)}}`,
    ...["\\toprule", line(head), "\\midrule", ...rows.map(line), "\\bottomrule"],
    "\\end{tabular}\n",
  ].join("\n");
}

export function tableButtons(name: string, contents: Content[][]) {
  const rows = contents.map((row) => row.map(plainText));
  // As text, a signed figure would be guarded like a formula.
  const fields = rows.map((row) => row.map((cell) => (SIGNED_FIGURE.test(cell) ? parseFloat(cell) : cell)));
  return markup`<p class="saves">${button("CSV", name, "csv", csvLines(fields))}${button("LaTeX", name, "tex", latexTable(name, rows))}</p>`;
}
