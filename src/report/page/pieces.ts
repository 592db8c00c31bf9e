import type { CellId } from "../../store/trial.js";
import { type Content, Markup, markup } from "../plots/markup.js";

export const count = (value: number) => value.toLocaleString("en");
export const cellName = ({ model, task, shots }: CellId) => `${model} on ${task}, ${shots}-shot`;

export const warningList = (messages: Content[]) =>
  messages.length > 0 &&
  markup`<ul class="warnings" aria-label="Warnings">${messages.map((message) => markup`<li>${message}</li>`)}</ul>`;

/** What may be wider than the screen scrolls by itself, and can be reached by keyboard to do so. */
export const scrolling = (label: string, content: Content) =>
  markup`<div class="scroll" role="group" aria-label="${label}" tabindex="0">${content}</div>`;

/** Each row starts with its heading. */
export function table(label: string, head: string[], rows: Content[][]): Content {
  const body = rows.map(
    ([first, ...rest]) => markup`<tr><th scope="row">${first}</th>${rest.map((cell) => markup`<td>${cell}</td>`)}</tr>`,
  );
  const columns = head.map((name) => markup`<th scope="col">${name}</th>`);
  return (
    rows.length > 0 && scrolling(label, markup`<table><thead><tr>${columns}</tr></thead><tbody>${body}</tbody></table>`)
  );
}

export const plot = (svg: string | undefined) => svg && markup`<div class="plot">${new Markup(svg)}</div>`;

interface Figure {
  kind: string;
  title: Content;
  caption: Content;
  plots: (string | undefined)[];
  beside?: Content;
  warnings?: Content[];
}

/** Gives nothing if there is neither a plot nor anything to say in its place. */
export function figure({ kind, title, caption, plots, beside, warnings = [] }: Figure): Content {
  if (!plots.some(Boolean) && !beside && warnings.length === 0) return undefined;
  return markup`<figure data-figure="${kind}">
    <figcaption><h3>${title}</h3><p>${caption}</p></figcaption>
    <div class="beside">${plots.some(Boolean) && markup`<div>${plots.map(plot)}</div>`}<div>${beside}${warningList(warnings)}</div></div>
  </figure>`;
}
