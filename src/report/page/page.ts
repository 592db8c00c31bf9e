import type { ReportOptions } from "../../analysis/options.js";
import { readReport } from "../../analysis/report.js";
import { markup } from "../plots/markup.js";
import { reportText } from "../text.js";

export function pageParts(folder: string, options: ReportOptions = {}): Iterable<string> {
  const text = reportText(readReport(folder, options));
  return [markup`<!doctype html><meta charset="utf-8"><title>docot</title><pre>${text}</pre>`.text];
}
