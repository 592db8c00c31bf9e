import type { Sentence } from "../../analysis/sentence.js";
import { type Caveat, type Experiment, type Row, type Table, type Value, valueText } from "../document.js";
import { type Content, Markup, markup } from "../plots/markup.js";
import type { Captioned } from "../plots/standalone.js";
import { itemsLink } from "./data.js";
import { plotButton } from "./downloads.js";

export const count = (value: number) => value.toLocaleString("en");

export const warningList = (messages: Content[]) =>
  messages.length > 0 &&
  markup`<ul class="warnings" aria-label="Warnings">${messages.map((message) => markup`<li>${message}</li>`)}</ul>`;

/** What may be wider than the screen scrolls by itself, and can be reached by keyboard to do so. */
export const scrolling = (label: string, content: Content) =>
  markup`<div class="scroll" role="group" aria-label="${label}" tabindex="0">${content}</div>`;

/** A figure or a sentence, with its counts as links. `condition` is the place of the one that they are of, or "" for all. */
export function valueHtml(value: Value, condition?: number | ""): Content {
  if (typeof value === "string") return value;
  if (value.pieces) return value.pieces.map((piece) => valueHtml(piece, condition));
  const text = value.marked ? markup`<b>${valueText(value)}</b>` : value.text;
  if (!value.pairs || condition === undefined) return text;
  const { arm, view, item } = value.pairs;
  return markup`<a href="${itemsLink(condition, arm, view, item)}" title="List these items${arm && ` of ${arm}`}">${text}</a>`;
}

export const sentenceList = (sentences: Sentence[]) =>
  sentences.length > 0 &&
  markup`<ul class="sentences">${sentences.map((one) => markup`<li>${valueHtml(one)}</li>`)}</ul>`;

export const experimentHtml = ({ title, note }: Experiment) =>
  (title || note) && markup`<p class="experiment">${title && markup`<b>${title}</b>`} ${note}</p>`;

export const caveatsHtml = (caveats: Caveat[], condition: number | "") =>
  caveats.map(({ message, sentence }) => valueHtml(sentence ?? message, condition));

export function bareTable({ title, head, groups }: Table, condition?: number): Content {
  const rowHtml = ({ values: [first = "", ...rest], note, nested }: Row) =>
    markup`<tr><th scope="row">${nested && "↳ "}${valueHtml(first, condition)}${note && markup` <small>${note}</small>`}</th>${rest.map((value) => markup`<td>${valueHtml(value, condition)}</td>`)}</tr>`;
  const bodies = groups.map(
    ({ heading, rows }) =>
      markup`<tbody>${heading && markup`<tr><th scope="rowgroup" colspan="${head.length}">${heading}</th></tr>`}${rows.map(rowHtml)}</tbody>`,
  );
  const columns = head.map((name) => markup`<th scope="col">${name}</th>`);
  return groups.length > 0 && scrolling(title, markup`<table><thead><tr>${columns}</tr></thead>${bodies}</table>`);
}

export const messagesOf = (caveats: Caveat[]) => caveats.map(({ message }) => message);

/** The figure's words go into its own file. */
export const plot = (figure: Captioned) =>
  markup`<div class="plot">${new Markup(figure.svg)}<p class="saves">${plotButton(figure)}</p></div>`;

interface Panel {
  kind: string;
  title: string;
  caption: Content;
  plots: Captioned[];
  beside?: Content;
  warnings?: Content[];
  /** The table is too wide to stand beside the plot. */
  stacked?: boolean;
}

/** Gives nothing if there is neither a plot nor anything to say in its place. */
export function panel({ kind, title, caption, plots, beside, warnings = [], stacked }: Panel): Content {
  if (plots.length === 0 && !beside && warnings.length === 0) return undefined;
  return markup`<figure data-figure="${kind}">
    <figcaption><h3>${title}</h3><p>${caption}</p></figcaption>
    <div class="${stacked ? "stacked" : "beside"}">${plots.length > 0 && markup`<div>${plots.map(plot)}</div>`}<div>${beside}${warningList(warnings)}</div></div>
  </figure>`;
}
