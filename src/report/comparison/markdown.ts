import type { Comparison } from "../../analysis/compare/compare.js";
import { paragraphs } from "../format.js";
import { markdownTable, markdownText } from "../tables/markdown.js";
import { type Detail, type Sheet, sheetsOf } from "./sheets.js";

function blocks({ title, head, groups, legend, caveats }: Sheet): string[][] {
  const columns = head.map((heading) => heading.replace("\n", " "));
  return [
    [`## ${markdownText(title)}`],
    ...groups.flatMap(({ heading, rows }) => [
      heading ? [`### ${markdownText(heading)}`] : [],
      markdownTable([columns, ...rows]),
    ]),
    [markdownText(legend.join(" "))],
    caveats.map((caveat) => `- ${markdownText(caveat)}`),
  ];
}

export const comparisonMarkdown = (comparison: Comparison, detail?: Detail) =>
  `${paragraphs(...sheetsOf(comparison, detail).flatMap(blocks))}\n`;
