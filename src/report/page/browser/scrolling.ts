// The reader's place among the parts of the report, or the rows of the list.

import { visit } from "./address.js";

/** Milliseconds. Browsers refuse to change an address very often. */
const REST = 150;

export const offsetOf = (part: Element | undefined) => part?.getBoundingClientRect().top;

/** The part that is being read. `current` remains so for as long as its start is in view. */
export function partInView<Part extends Element>(parts: Part[], current?: Part): Part | undefined {
  const top = (part: Part) => part.getBoundingClientRect().top;
  const startsAbove = (end: number) => (part: Part) => top(part) >= 0 && top(part) < end;
  if (current && parts.includes(current) && startsAbove(innerHeight)(current)) return current;
  return parts.find(startsAbove(innerHeight / 3)) ?? parts.findLast((part) => top(part) < 0);
}

/** Puts a part where this window last had it, or else at the top. */
export function scrollTo(part: Element, scroller: Element | Window): void {
  const { offset } = visit();
  if (offset === undefined) part.scrollIntoView();
  else scroller.scrollBy(0, part.getBoundingClientRect().top - offset);
}

export function afterScrolling(scroller: Element | Window, then: () => void): void {
  let timer: number | undefined;
  scroller.addEventListener("scroll", () => {
    clearTimeout(timer);
    timer = setTimeout(then, REST);
  });
}
