import { unpacked } from "./literal.js";
import { excerpt, type Field, isBlank, isScalar, Struct, type Value } from "./table.js";

export interface Options {
  texts: string[];
  /** What the file itself calls them, in capitals, if it does. */
  labels?: string[];
}

export const LETTERS = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
const NUMBERS = LETTERS.map((_, index) => String(index + 1));
/** "A) ", "(a)", "A. " or "1. ", but not the start of "A.D.", "1.5" or "(1) is true". */
export const PREFIX =
  /^(?:[([](?=[a-z]))?([a-z](?= ?[)\]]|[.:](?![a-z]\.))|\d\d?(?= ?\)|[.:]\s)) ?[)\].:]\.?\s*(?=\S)/i;
/** In "(a) only" and "(b) and (c)" the letters stand for statements in the question. */
const AFTER_A_REFERENCE = /^(only\.?$|(and|or|,|&) ?\(\w\))/;
export const OPTIONS_HEADING = String.raw`(?:\b(?:answer )?(?:options|choices|alternatives)(?: are)?|选项) ?[:：]`;
const LEADING_HEADING = new RegExp(String.raw`^${OPTIONS_HEADING}\s*`, "i");
const WRITE_A_LIST = 'Write them as a list, like ["red", "green"], one to a line, or one to a column.';

/** Prefixes count only if every option has one and they run from A or 1 with no gap. */
export function withoutPrefixes(texts: string[]): Options {
  const labels = texts.map((text) => text.match(PREFIX)?.[1]?.toUpperCase() ?? "");
  const labelled = [LETTERS, NUMBERS].some((all) => all.slice(0, texts.length).every((one) => labels.includes(one)));
  const bare = texts.map((text) => text.replace(PREFIX, ""));
  return labelled && !bare.every((text) => AFTER_A_REFERENCE.test(text)) ? { texts: bare, labels } : { texts };
}

/** Every row of a file needs the same few patterns. */
const patterns = new Map<string, RegExp>();
function compiled(source: string): RegExp {
  const pattern = patterns.get(source) ?? new RegExp(source);
  patterns.set(source, pattern);
  return pattern;
}

/** Splits "A) x B) y" at each next label that is written like the first. */
export function splitAtLabels(text: string, field: Field): string[] | undefined {
  const [prefix, first = ""] = text.match(PREFIX) ?? [];
  const labels = [LETTERS, LETTERS.map((letter) => letter.toLowerCase()), NUMBERS].find(([label]) => label === first);
  if (!prefix || !labels) return undefined;
  const shape = prefix.trimEnd().replace(/[()[\].]/g, "\\$&") + (/[.:] $/.test(prefix) ? "\\s" : "");
  const mark = (label = "$^") => compiled(`(?:\\s*[,;|]\\s*|\\s+)(?=${shape.replace(first, label)})`);
  const lineMark = (label = "$^") => compiled(`\\s*\\n\\s*(?=${shape.replace(first, label)})`);
  const boundary = lineMark(labels[1]).test(text) ? lineMark : mark;
  const parts: string[] = [];
  let rest = text;
  for (const label of labels.slice(1)) {
    const found = boundary(label).exec(rest);
    if (!found) break;
    parts.push(rest.slice(0, found.index));
    rest = rest.slice(found.index + found[0].length);
    if (boundary(label).test(rest.split(boundary(labels[parts.length + 1]))[0] ?? ""))
      throw field.error(`option ${label} could start at two places in ${excerpt(text)}`, WRITE_A_LIST);
  }
  return parts.length > 0 ? [...parts, rest] : undefined;
}

/** Commas are not among the separators: too many options hold one. */
function splitText(text: string, field: Field): string[] {
  const labelled = splitAtLabels(text, field);
  if (labelled) return labelled;
  const separator = ["\n", "|", ";"].find((sign) => text.includes(sign));
  if (!separator || /^[[{]/.test(text))
    throw field.error(`cannot tell the options apart in ${excerpt(text)}`, WRITE_A_LIST);
  return text.split(separator === "\n" ? /\n\s*/ : separator);
}

export const member = (struct: Struct, pattern: RegExp) => [...struct].find(([key]) => pattern.test(key))?.[1] ?? null;
const textOf = (struct: Struct) => member(struct, /^(text|value|content)s?$/i);
const labelOf = (struct: Struct) => member(struct, /^(label|key|letter|id)s?$/i);

function partsOf(cell: Value, field: Field): { cells: Value[]; labels?: Value[] } {
  if (isScalar(cell)) return { cells: splitText(field.text(cell).replace(LEADING_HEADING, ""), field) };
  if (Array.isArray(cell)) {
    if (!cell.every((part) => part instanceof Struct)) return { cells: cell };
    return { cells: cell.map(textOf), labels: cell.map(labelOf) };
  }
  const [cells, labels] = [textOf(cell), labelOf(cell)];
  if (Array.isArray(cells)) return { cells, labels: Array.isArray(labels) ? labels : undefined };
  const keys = [...cell.keys()];
  if (!keys.every((key) => /^([a-z]|\d\d?)$/i.test(key)))
    throw field.error(`the keys of the options, ${excerpt(keys.join(", "))}, are not letters`, WRITE_A_LIST);
  keys.sort((one, other) => Number.parseInt(one, 36) - Number.parseInt(other, 36));
  return { cells: keys.map((key) => cell.get(key) ?? null), labels: keys };
}

export function checkOptionCount(texts: string[], field: Field): void {
  if (texts.length < 2 || texts.length > LETTERS.length)
    throw field.error(`the number of options is ${texts.length}`, `Give from 2 to ${LETTERS.length}.`);
}

/** A row's options, from one field that holds them all or from one field each. */
export function readOptions(fields: Field[]): Options | undefined {
  const [field] = fields;
  if (!field || fields.every(({ cell }) => isBlank(cell))) return undefined;
  const { cells, labels } =
    fields.length > 1 ? { cells: fields.map(({ cell }) => cell) } : partsOf(unpacked(field.cell), field);
  if (cells.length === 0) return undefined;

  const fieldOf = (index: number) => fields[index] ?? field;
  const written = cells.map((cell, index) => fieldOf(index).text(cell));
  // Rows with fewer options than others leave the last places empty.
  const texts = written.slice(0, written.findLastIndex(Boolean) + 1);
  const gap = texts.indexOf("");
  if (gap >= 0) throw fieldOf(gap).error(`option ${gap + 1} is empty, but a later one is not`, "Fill it in.");
  checkOptionCount(texts, field);

  const options = withoutPrefixes(texts);
  const own = labels?.slice(0, texts.length).map((label) => field.text(label).toUpperCase());
  return own?.every(Boolean) ? { ...options, labels: own } : options;
}
