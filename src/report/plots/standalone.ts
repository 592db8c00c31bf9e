import type { Experiment } from "../document.js";
import { Markup, markup } from "./markup.js";
import { FONT, wrapped } from "./svg.js";

export interface Captioned {
  kind: string;
  /** What tells it from others of its kind. */
  variant?: string;
  title: string;
  /** Which models and tasks, and on how many items. */
  subject: string;
  items: string;
  svg: string;
  /** What its marks mean. */
  reading: string;
  caveats: string[];
  experiment: Experiment;
}

type Shared = Pick<Captioned, "subject" | "items" | "experiment">;
type Draft = Omit<Captioned, "svg" | keyof Shared> & { svg: string | undefined };

/** Those of the figures that have something to draw. */
export const captioned = (figures: (Draft | undefined)[], shared: Shared): Captioned[] =>
  figures.flatMap((figure) => (figure?.svg ? { ...figure, svg: figure.svg, ...shared } : []));

const PADDING = 16;
/** Bold letters are so much wider. */
const BOLD = 1.14;
const LONGEST_PARAGRAPH = 2000;

/** A plot with all that a reader needs around it, as an SVG file for a paper or a slide. */
export function standalone({ title, subject, items, svg, reading, caveats, experiment }: Captioned): string {
  const [plotWidth = 0, plotHeight = 0] =
    svg
      .match(/viewBox="0 0 (\S+) (\S+)"/)
      ?.slice(1)
      .map(Number) ?? [];
  let y = PADDING;
  const paragraph = (text: string, size: number, weight = 400) => {
    const lines = wrapped(text, plotWidth, weight > 400 ? size * BOLD : size, LONGEST_PARAGRAPH).split("\n");
    const written = lines.map((line) => {
      y += Math.round(size * 1.3);
      return markup`<text y="${y}" font-size="${size}" font-weight="${weight}">${line}</text>`;
    });
    y += 4;
    return written;
  };
  const above = [
    paragraph(title, 15, 650),
    experiment.title && paragraph(experiment.title, 12, 650),
    paragraph(`${subject}: ${items}`, 12),
  ];
  const plot = markup`<g transform="translate(0,${y + 8})">${new Markup(svg)}</g>`;
  y += plotHeight + 12;
  const below = [experiment.note, reading, caveats.join(" ")].map((text) => text && paragraph(text, 10.5));
  const [width, height] = [plotWidth + 2 * PADDING, y + PADDING];
  return markup`<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}"
    font-family="${FONT}" color="#1d2126" fill="currentColor"><title>${title}</title>
    <rect width="${width}" height="${height}" fill="white"/>
    <g transform="translate(${PADDING},0)">${above}${plot}${below}</g></svg>`.text;
}
