export interface Box {
  start: number;
  end: number;
  content: string;
}

/** Where the group that opens at `open` ends, after its brace. Undefined if it never closes. */
function groupEnd(text: string, open: number): number | undefined {
  let depth = 0;
  for (let at = open; at < text.length; at++) {
    if (text[at] === "\\") at++;
    else if (text[at] === "{") depth++;
    else if (text[at] === "}" && --depth === 0) return at + 1;
  }
  return undefined;
}

/** Each outermost `\boxed{...}`, up to one that never closes. */
export function boxesIn(text: string): Box[] {
  const boxes: Box[] = [];
  const opening = /\\(?:boxed|fbox|framebox)(?: ?\{| (\w))/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const inside = opening.lastIndex;
    const end = match[1] ? inside : groupEnd(text, inside - 1);
    if (end === undefined) break;
    boxes.push({ start: match.index, end, content: match[1] ?? text.slice(inside, end - 1).trim() });
    opening.lastIndex = end;
  }
  return boxes;
}

/** The answer of a solution as MATH writes it. */
export const lastBoxed = (solution: string) => boxesIn(solution).at(-1)?.content;

/** The text with each box replaced by what it holds. */
export function withoutBoxes(text: string): string {
  const boxes = boxesIn(text);
  const pieces = boxes.map(({ start, content }, at) => text.slice(boxes[at - 1]?.end ?? 0, start) + content);
  return pieces.join("") + text.slice(boxes.at(-1)?.end ?? 0);
}
