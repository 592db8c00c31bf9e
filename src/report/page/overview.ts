// The first screen: the document's overview, or the finding of a single condition.

import { joined } from "../../analysis/sentence.js";
import { headlineOf } from "../../analysis/verdicts/finding.js";
import { type ConditionId, conditionKey } from "../../design/trial.js";
import type { Row, Value } from "../document.js";
import { type Overview, overviewOf } from "../documents/overview.js";
import { readingKey } from "../documents/report.js";
import { heading } from "../documents/sentences.js";
import { STRUCTURE_MEANINGS } from "../format.js";
import { markup } from "../plots/markup.js";
import type { AnalysedRun } from "./analysed-run.js";
import { findingBlock } from "./condition-section.js";
import { tableButtons } from "./downloads.js";
import { caveatsHtml, experimentHtml, sentenceList, valueHtml, warningList } from "./pieces.js";

/** In characters. A longer one is set smaller, to leave room for the table. */
const LONG_HEADLINE = 170;
const MEANINGS = new Map(Object.entries(STRUCTURE_MEANINGS));

/** It says what it is, since its column's heading may be out of sight. */
function cellHtml(value: Value, column: string, condition: number) {
  if (typeof value === "string" || !value.basis) {
    const meaning = typeof value === "string" && MEANINGS.get(value);
    return markup`<td data-column="${column}">${valueHtml(value)}${meaning && markup` <small>${meaning}</small>`}</td>`;
  }
  const filled = Math.round(100 * Math.max(0, value.value ?? 0));
  return markup`<td data-column="${column}" class="size"><span style="--filled:${filled}%">${value.text}</span>
    <small>${valueHtml(value.basis.full, condition)}</small></td>`;
}

function tableHtml({ tables: [table], notes }: Overview, { reports }: AnalysedRun) {
  const columns = table.head.map((name) => name.replaceAll("\n", " "));
  const keys = reports.map(conditionKey);
  const placeOf = (condition?: ConditionId) => (condition ? keys.indexOf(conditionKey(condition)) : -1);
  const rowHtml = ({ values: [label = "", ...values], condition }: Row, heading?: string) => {
    const place = placeOf(condition);
    const own = notes.filter((note) => placeOf(note.condition) === place);
    return markup`<tbody><tr><th scope="row"><a href="#cell-${place}">${valueHtml(label)}</a> <small>${heading}</small></th>
      ${values.map((value, index) => cellHtml(value, columns[index + 1] ?? "", place))}</tr>
      ${own.map((note) => markup`<tr><td class="remark" colspan="${columns.length}">${valueHtml(note, place)}</td></tr>`)}</tbody>`;
  };
  const [lead = "", ...more] = table.caption;
  return markup`<figure class="sizes">
    <figcaption><p>${valueHtml(lead)}</p></figcaption>
    <table><thead><tr>${columns.map((name) => markup`<th scope="col">${name}</th>`)}</tr></thead>
    ${table.groups.map(({ heading, rows }) => rows.map((row) => rowHtml(row, heading)))}</table>
    <p class="about">${valueHtml(joined(more))}</p>${tableButtons(table, reports)}</figure>`;
}

function opening(run: AnalysedRun) {
  const overview = overviewOf(run.report);
  const [only] = run.reports;
  if (overview) {
    const { title, finding, caveats } = overview;
    const body = [sentenceList(finding.evidence), warningList(caveatsHtml(caveats, "")), tableHtml(overview, run)];
    return { title, claims: finding.claims, body };
  }
  if (only) return { title: heading(only, run.report), claims: [headlineOf(only)], body: findingBlock(only, 0, run) };
  return { claims: ["This run has no trials yet."] };
}

export function overviewSection(run: AnalysedRun) {
  const { title, claims, body } = opening(run);
  const key = readingKey(run.rule);
  const headline = markup`<h1 class="${claims.join().length > LONG_HEADLINE && "long"}">${claims.map((claim) => markup`<span>${claim} </span>`)}</h1>`;
  return markup`<header>${experimentHtml(run.report)}<p class="about">${title}</p>${headline}</header>
    <section id="overview" aria-label="Overview">${body}
    <h3>${key.title}</h3><div class="key">${key.notes.map((note) => markup`<p>${valueHtml(note)}</p>`)}</div></section>`;
}
