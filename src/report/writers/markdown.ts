import { joined, type Sentence, textOf } from "../../analysis/sentence.js";
import {
  caveatText,
  type Document,
  ownCaveats,
  type Row,
  type Section,
  safeForLines,
  type Table,
  type Value,
  valueText,
  withNote,
} from "../document.js";
import { paragraphs } from "../format.js";

/** Markup in CommonMark, GitHub's dialect or Pandoc's, and what would turn a bare address into a link. */
const MARKUP = /[\\`*_[\]<>|&#~$^{}@]|:(?=\/\/)|(?<=www)\./gi;

/** For text on one line that does not start it. */
export const markdownText = (text: string) => text.replace(MARKUP, "\\$&");

const list = (sentences: Sentence[]) => sentences.map((sentence) => `- ${markdownText(textOf(sentence))}`);
const line = (values: string[]) => `| ${values.join(" | ")} |`;
const written = (value: Value) =>
  typeof value === "string" ? markdownText(value) : valueText(value).replaceAll("*", "\\*");

function tableBlocks(table: Table, section: Section): string[][] {
  const { title, head, groups, textColumns = 1, caption } = table;
  const top = [
    line(head.map((heading) => markdownText(heading.replaceAll("\n", " ")))),
    line(head.map((_, column) => (column < textColumns ? ":--" : "--:"))),
  ];
  const rowLine = (row: Row) =>
    line(withNote(row).map((value, column) => (row.nested && column === 0 ? "↳ " : "") + written(value)));
  const isTitled = title !== section.title;
  return [
    isTitled ? [`### ${markdownText(title)}`] : [],
    ...groups.flatMap(({ heading, rows }) => [
      heading ? [`${isTitled ? "####" : "###"} ${markdownText(heading)}`] : [],
      [...top, ...rows.map(rowLine)],
    ]),
    caption.length > 0 ? [markdownText(joined(caption).text)] : [],
    list(ownCaveats(table, section).map(caveatText)),
  ];
}

function sectionBlocks(section: Section): string[][] {
  const { title, finding, caveats, notes, tables } = section;
  return [
    [`## ${markdownText(title)}`],
    finding ? [`**${markdownText(finding.headline)}** ${markdownText(joined(finding.evidence).text)}`] : [],
    list([...(finding?.verdicts ?? []), ...caveats.map(caveatText), ...notes]),
    ...tables.flatMap((table) => tableBlocks(table, section)),
  ];
}

export function markdownOf(document: Document): string {
  const { title, experiment, sections } = safeForLines(document);
  const opening = [[`# ${markdownText(experiment?.title ?? title)}`], list(experiment?.note ? [experiment.note] : [])];
  return `${paragraphs(...opening, ...sections.flatMap(sectionBlocks))}\n`;
}
