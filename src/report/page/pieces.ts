import type { ConditionId } from "../../design/trial.js";
import { type Content, Markup, markup, plainText } from "../plots/markup.js";
import type { Captioned } from "../plots/standalone.js";
import { plotButton, tableButtons } from "./downloads.js";

export const count = (value: number) => value.toLocaleString("en");
export const cellName = ({ model, task, shots }: ConditionId) => `${model} on ${task}, ${shots}-shot`;

export const warningList = (messages: Content[]) =>
  messages.length > 0 &&
  markup`<ul class="warnings" aria-label="Warnings">${messages.map((message) => markup`<li>${message}</li>`)}</ul>`;

/** What may be wider than the screen scrolls by itself, and can be reached by keyboard to do so. */
export const scrolling = (label: string, content: Content) =>
  markup`<div class="scroll" role="group" aria-label="${label}" tabindex="0">${content}</div>`;

/** Each row starts with its heading. */
export function bareTable(label: string, head: string[], rows: Content[][]): Content {
  const body = rows.map(
    ([first, ...rest]) => markup`<tr><th scope="row">${first}</th>${rest.map((cell) => markup`<td>${cell}</td>`)}</tr>`,
  );
  const columns = head.map((name) => markup`<th scope="col">${name}</th>`);
  const drawn = markup`<table><thead><tr>${columns}</tr></thead><tbody>${body}</tbody></table>`;
  return scrolling(label, drawn);
}

/** With buttons that save it, under the label's name. */
export const table = (label: string, head: string[], rows: Content[][]): Content =>
  rows.length > 0 && [bareTable(label, head, rows), tableButtons(label, [head, ...rows])];

/** The words go into the plot's own file. */
export const plot = (svg: string | undefined, words: Omit<Captioned, "svg">) =>
  svg && markup`<div class="plot">${new Markup(svg)}<p class="saves">${plotButton({ ...words, svg })}</p></div>`;

interface Figure {
  kind: string;
  title: string;
  /** Which model and task. */
  about?: string;
  caption: string;
  plots: (string | undefined)[];
  beside?: Content;
  warnings?: Content[];
}

/** Gives nothing if there is neither a plot nor anything to say in its place. */
export function figure({ kind, title, about = "", caption, plots, beside, warnings = [] }: Figure): Content {
  if (!plots.some(Boolean) && !beside && warnings.length === 0) return undefined;
  const drawn = plots.map((svg) => plot(svg, { title, about, notes: [caption, ...warnings.map(plainText)] }));
  return markup`<figure data-figure="${kind}">
    <figcaption><h3>${title}</h3><p>${caption}</p></figcaption>
    <div class="beside">${plots.some(Boolean) && markup`<div>${drawn}</div>`}<div>${beside}${warningList(warnings)}</div></div>
  </figure>`;
}
