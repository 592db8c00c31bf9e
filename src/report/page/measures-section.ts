import type { CellReport } from "../../analysis/cell-report.js";
import { measuresOf } from "../measures.js";
import { figure, table } from "./pieces.js";

/** The tables of `--samples` and `--probabilities`. */
export const measureFigures = (cell: CellReport) =>
  measuresOf(cell).map(({ kind, title, sentences, rows: [head = [], ...rows] }) =>
    figure({ kind, title, caption: sentences.join(" "), plots: [], beside: table(title, head, rows) }),
  );
