import { diffArrays } from "diff";

/** Characters kept on each side of a change within a line. */
const CONTEXT = 40;

function sharedLength(first: string[], second: string[]): number {
  const differing = first.findIndex((character, index) => character !== second[index]);
  return differing === -1 ? first.length : differing;
}

/** Two versions of a line, without most of the start and end that they share, where a small change would hide. */
function narrowed(before: string, after: string): string[] {
  const [old, changed] = [[...before], [...after]];
  const start = sharedLength(old, changed);
  const end = sharedLength(old.slice(start).reverse(), changed.slice(start).reverse());
  const [from, dropped] = [start, end].map((shared) => (shared > 2 * CONTEXT ? shared - CONTEXT : 0)) as [
    number,
    number,
  ];
  return [old, changed].map(
    (line) => `${from > 0 ? "…" : ""}${line.slice(from, line.length - dropped).join("")}${dropped > 0 ? "…" : ""}`,
  );
}

function replaced(removed: string[], added: string[]): string[] {
  const pairs = removed.length === added.length ? removed.map((line, at) => narrowed(line, added[at] ?? "")) : [];
  return [
    ...removed.map((line, at) => `- ${pairs[at]?.[0] ?? line}`),
    ...added.map((line, at) => `+ ${pairs[at]?.[1] ?? line}`),
  ];
}

/** The line on each side of a change, to place it. */
function unchanged(lines: string[], isFirst: boolean, isLast: boolean): string[] {
  const [head, tail] = [isFirst ? 0 : 1, isLast ? 0 : 1];
  const shown = lines.map((line) => `│ ${line}`);
  const hidden = lines.length - head - tail;
  return hidden < 2 ? shown : shown.toSpliced(head, hidden, `⋮ ${hidden} lines the same`);
}

/** The lines that were removed (-) and added (+), among a few that stayed (│). */
export function promptDifference(before: string, after: string): string[] {
  const parts = diffArrays(before.split("\n"), after.split("\n"));
  return parts.flatMap(({ value, added, removed }, index) => {
    const [previous, next] = [parts[index - 1], parts[index + 1]];
    if (removed) return replaced(value, next?.added ? next.value : []);
    if (added) return previous?.removed ? [] : replaced([], value);
    return unchanged(value, !previous, !next);
  });
}
