import { type PlotOptions, plot } from "@observablehq/plot";
// The same library in one file, which loads four times as fast.
import { parseHTML } from "linkedom/worker";
import { escapeText } from "./markup.js";

interface DomNode {
  localName?: string;
  textContent: string;
  attributes: Iterable<{ name: string; value: string }>;
  childNodes: DomNode[];
}

/** Each can be read on white and on black, so one plot serves both themes. */
export const COLOURS = {
  blue: "#2f7fd0",
  orange: "#d4691e",
  grey: "#858b94",
  green: "#1f9478",
  purple: "#a869c4",
  red: "#d9506f",
};
export const FONT = "system-ui, Helvetica, Arial, sans-serif";

/** Narrow enough to be read on a phone. */
export const WIDTH = 420;

/** Shortens a name in the middle, since the stages of a model differ at the end. */
export function clip(text: string, most: number): string {
  const signs = [...text.replace(/\s+/g, " ")];
  const side = Math.floor((most - 1) / 2);
  return (signs.length > most ? [...signs.slice(0, side), "…", ...signs.slice(-side)] : signs).join("");
}

const { document } = parseHTML("<html></html>");

/** linkedom's own text is HTML, in which a name with `&` or `<` would not be well-formed XML. */
function xmlOf({ localName, textContent, attributes, childNodes }: DomNode): string {
  if (!localName || localName.startsWith("#")) return escapeText(textContent);
  const written = [...attributes].map(({ name, value }) => ` ${name}="${escapeText(value)}"`).join("");
  return `<${localName}${written}>${childNodes.map(xmlOf).join("")}</${localName}>`;
}

/** A plot as the text of an SVG file, which is also fit to stand in HTML. Legends and titles must be marks. */
export function plotSvg(options: PlotOptions): string {
  const svg = plot({ ...options, document, figure: false });
  svg.querySelector("style")?.remove();
  // A link in a plot is a short cut for the mouse: the page has the same one in text.
  for (const link of svg.querySelectorAll("a")) link.setAttribute("tabindex", "-1");
  svg.setAttribute("role", "img");
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  svg.setAttribute("xmlns:xlink", "http://www.w3.org/1999/xlink");
  svg.setAttribute("font-family", FONT);
  svg.setAttribute("font-size", "12");
  return xmlOf(svg as unknown as DomNode);
}
