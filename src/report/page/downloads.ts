// What a reader can take away from the page. Its script saves what the buttons hold.
import type { ConditionId } from "../../design/trial.js";
import type { Table } from "../document.js";
import { subjectOf } from "../plots/captions.js";
import { fileStem, kindOf } from "../plots/files.js";
import { markup } from "../plots/markup.js";
import { type Captioned, standalone } from "../plots/standalone.js";
import { tableCsv } from "../writers/csv.js";
import { tableLatex } from "../writers/latex.js";

// The script puts the plot here, so that the page need not hold it twice.
const PLOT_PLACE = "<!--plot-->";

export const saveButton = (label: string, file: string, text: string, spoken = label) =>
  markup`<button type="button" class="save" data-file="${file}" data-text="${text}" aria-label="${spoken}">${label}</button>`;

const button = (format: string, about: string, kind: string, extension: string, title: string, text: string) =>
  saveButton(format, `${fileStem(about, kind)}.${extension}`, text, `${about}: ${title}, as ${format}`);

export function plotButton(figure: Captioned) {
  const text = standalone(figure).replace(figure.svg, PLOT_PLACE);
  return button("SVG", figure.subject, kindOf(figure), "svg", figure.title, text);
}

/** `cells` are those that the table is about. */
export function tableButtons(table: Table, cells: ConditionId[]) {
  const { kind, title } = table;
  const about = subjectOf(cells);
  const csv = tableCsv(table, cells);
  // A table about several has their names in its rows.
  const latex = tableLatex(cells.length === 1 ? { ...table, title: `${about}: ${title}` } : table);
  return markup`<p class="saves">${button("CSV", about, kind, "csv", title, csv)}${button("LaTeX", about, kind, "tex", title, latex)}</p>`;
}
