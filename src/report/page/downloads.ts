// What a reader can take away from the page. Its script saves what the buttons hold.
import type { ConditionId } from "../../design/trial.js";
import { caveatText, type Table } from "../document.js";
import { subjectOf } from "../plots/captions.js";
import { markup } from "../plots/markup.js";
import { type Captioned, standalone } from "../plots/standalone.js";
import { tableCsv } from "../writers/csv.js";
import { smallPrint, tabulars } from "../writers/latex.js";
import { latexText } from "../writers/latex-text.js";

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

export function tableButtons(table: Table, cells: ConditionId[]) {
  const name = `${subjectOf(cells)}: ${table.title}`;
  const about = `% ${latexText(name).replaceAll("\n", " ")}. Needs \\usepackage{booktabs}.`;
  const latex = [
    about,
    ...tabulars(table).flat(),
    "",
    ...smallPrint([...table.caption, ...table.caveats.map(caveatText)]),
    "",
  ];
  return markup`<p class="saves">${button("CSV", name, "csv", tableCsv(table, cells.length === 1 ? cells[0] : undefined))}${button("LaTeX", name, "tex", latex.join("\n"))}</p>`;
}
