import { type PlotOptions, plot } from "@observablehq/plot";
// The same library in one file, which loads four times as fast.
import { parseHTML } from "linkedom/worker";
import { oneLine } from "../../base/terminal-safe.js";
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

export const FONT_SIZE = 12;

export const SHARE_SCALE = {
  domain: [0, 1] as number[],
  ticks: [0, 0.25, 0.5, 0.75, 1] as number[],
  tickFormat: ".0%",
  labelArrow: "none",
  labelAnchor: "center",
} as const;

/** No figure has room for more of a name. */
const LONGEST_NAME = 160;

/** As shares of the font's size. The reader's font is not known, so these are of DejaVu Sans, which is among the widest. */
const SIGN_WIDTHS = new Map(
  Object.entries({
    "ijl'|": 0.28,
    " .,:;!/I": 0.34,
    "frt()-": 0.41,
    cszL: 0.56,
    abdeghknopquvxy0123456789_: 0.64,
    "mwMW%@": 1,
  }).flatMap(([signs, width]) => [...signs].map((sign) => [sign, width] as const)),
);

/** From U+2000 on come dashes, symbols and the scripts of East Asia. */
const lineWidth = (line: string) =>
  [...line].reduce((sum, sign) => sum + (SIGN_WIDTHS.get(sign) ?? (sign < "\u2000" ? 0.78 : 1)), 0);

export const linesOf = (text: string) => text.split("\n").length;
/** In pixels, and never too little. */
export const widthOf = (text: string, size = FONT_SIZE) => size * Math.max(...text.split("\n").map(lineWidth));

/** Breaks text into lines that fit: at spaces, or else after a name's own punctuation, or else anywhere. */
export function wrapped(text: string, width: number, size = FONT_SIZE, most = LONGEST_NAME): string {
  const fits = (line: string) => widthOf(line.trimEnd(), size) <= width;
  const split = (pieces: string[], at: RegExp) => pieces.flatMap((piece) => (fits(piece) ? piece : piece.split(at)));
  const lines = [""];
  for (const piece of [/(?<= )/, /(?<=[-/_:.])/, /(?=.)/u].reduce(split, [oneLine(clip(text, most))])) {
    const last = lines.pop() ?? "";
    lines.push(...(last === "" || fits(last + piece) ? [last + piece] : [last, piece]));
  }
  return lines.map((line) => line.trim()).join("\n");
}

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
  const svg = plot({ ...options, ariaLabel: oneLine(options.ariaLabel ?? ""), document, figure: false });
  svg.querySelector("style")?.remove();
  // A link in a plot is a short cut for the mouse: the page has the same one in text.
  for (const link of svg.querySelectorAll("a")) link.setAttribute("tabindex", "-1");
  svg.setAttribute("role", "img");
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  svg.setAttribute("xmlns:xlink", "http://www.w3.org/1999/xlink");
  svg.setAttribute("font-family", FONT);
  svg.setAttribute("font-size", String(FONT_SIZE));
  return xmlOf(svg as unknown as DomNode);
}
