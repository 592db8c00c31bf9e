import { diffLines, diffWordsWithSpace } from "diff";
import { counted, element } from "./dom.js";

/** Beyond this many edits the marks would be confetti, and finding them slow. */
const MOST_EDITS = 600;
/** Characters of shared text that stay in view on each side of a difference. */
const CONTEXT = 160;

interface Part {
  value: string;
  added?: boolean;
  removed?: boolean;
}

const isShared = ({ added, removed }: Part) => !added && !removed;
const LIMIT = { maxEditLength: MOST_EDITS };
const allOf = (before: string, after: string): Part[] => [
  { value: before, removed: true },
  { value: after, added: true },
];

/** For long reasoning whose numbers were changed in place: many edits, but few in each line. */
function lineByLine(before: string, after: string): Part[] | undefined {
  const [old, lines] = [before.split(/(?<=\n)/), after.split(/(?<=\n)/)];
  if (old.length !== lines.length) return undefined;
  const parts: Part[] = [];
  const pairs = lines.map((line, index) => [old[index] ?? "", line] as const);
  for (const part of pairs.flatMap(([one, other]) => diffWordsWithSpace(one, other, LIMIT) ?? allOf(one, other))) {
    const last = parts.at(-1);
    if (last && isShared(last) && isShared(part)) last.value += part.value;
    else parts.push(part);
  }
  return parts;
}

const partsOf = (before: string, after: string): Part[] =>
  diffWordsWithSpace(before, after, LIMIT) ??
  lineByLine(before, after) ??
  diffLines(before, after, LIMIT) ??
  allOf(before, after);

/** The start of the next line if that is near, or else of the next word. */
function cutAfter(text: string, from: number): number {
  const near = text.slice(from, from + CONTEXT / 2);
  return from + 1 + (near.includes("\n") ? near.indexOf("\n") : near.indexOf(" "));
}

/** Shared text, with its middle folded away if it is long. */
function shared(text: string, isFirst: boolean, isLast: boolean): (Node | string)[] {
  const start = isFirst ? 0 : cutAfter(text, CONTEXT);
  const end = cutAfter(text, Math.max(0, text.length - (isLast && isFirst ? 3 : 1) * CONTEXT));
  if (end - start < CONTEXT) return [text];
  const folded = element("span", "folded", element("span", "", text.slice(start, end)));
  folded.dataset.label = `${counted(end - start, "character")} hidden`;
  return [text.slice(0, start), folded, text.slice(end)];
}

/** Stands where the other prompt has words, and this one nothing in their place. */
function gap(parts: Part[], index: number): HTMLElement[] {
  const { value = "", added } = parts[index] ?? {};
  const isReplaced = [parts[index - 1], parts[index + 1]].some((part) => part && !isShared(part) && part.value.trim());
  const words = value.match(/\S+/g)?.length;
  if (isReplaced || !words) return [];
  const lines = /(^|\n)$/.test(parts[index - 1]?.value ?? "") && value.endsWith("\n") && value.split("\n").length - 1;
  const made = element("span", lines ? "gap lines" : "gap");
  made.dataset.label = `${lines ? counted(lines, "line") : counted(words, "word")} ${added ? "to be added" : "removed"}`;
  return [made];
}

/** Both prompts, each with what only it holds marked. */
export function markedPrompts(before: string, after: string): [HTMLElement, HTMLElement] {
  const parts = partsOf(before, after);
  const side = (tag: "del" | "ins", own: "removed" | "added") =>
    element(
      "pre",
      "prompt",
      parts.flatMap((part, index) => {
        if (part[own]) return [element(tag, /^[\r\n]+$/.test(part.value) ? "break" : "", part.value)];
        return isShared(part) ? shared(part.value, index === 0, index === parts.length - 1) : gap(parts, index);
      }),
    );
  return [side("del", "removed"), side("ins", "added")];
}
