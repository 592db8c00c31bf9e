const PREAMBLE = String.raw`% In another document, a table needs only booktabs and graphicx.
\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{booktabs}
\usepackage{graphicx}
\begin{document}`;

export const latexDocument = (parts: string[]) => `${[PREAMBLE, ...parts, "\\end{document}"].join("\n\n")}\n`;

/** It shrinks only if it would leave the page. */
export const floatingTable = (tabular: string[], caption: string[]) => [
  "\\begin{table}[!ht]",
  "\\centering\\small",
  "\\resizebox*{!}{\\ifdim\\totalheight>0.8\\textheight 0.8\\textheight\\else\\totalheight\\fi}{%",
  "\\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%",
  ...tabular,
  "}}",
  ...caption,
  "\\end{table}",
];
