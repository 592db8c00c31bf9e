// The report itself: where the reader is, and which of its sections are unfolded.

import { amend, LIST, lacking, nameInAddress, type State, stateAt, visit } from "./address.js";
import { byId } from "./dom.js";
import { afterScrolling, offsetOf, partInView, scrollTo } from "./scrolling.js";

const nowhere = byId("nowhere", HTMLElement);
const links = [...document.querySelectorAll("a")];
const folds = [...document.querySelectorAll<HTMLDetailsElement>("main details")];
const openAtFirst = folds.filter(({ open }) => open);
const parts = [...document.querySelectorAll<HTMLElement>("main :is(section[id], figure, article, details)")];

/** An address can name any part, as in "base-on-addition-0-shot-effects". */
const partsByName = new Map([["", document.body]]);
for (const part of parts) {
  const section = nameInAddress(part.closest("section[id]")?.id ?? "top");
  const usual = nameInAddress(part.id) || `${section}-${part.dataset.figure ?? part.classList[0] ?? part.localName}`;
  let name = usual;
  for (let number = 2; partsByName.has(name); number++) name = `${usual}-${number}`;
  partsByName.set(name, part);
}
const names = new Map([...partsByName].map(([name, part]) => [part, name]));

const nameOf = (part: HTMLElement) => names.get(part) ?? part.id;
const partAt = (place: string) => partsByName.get(place === "top" ? "" : place) ?? document.getElementById(place);
const openNow = () => folds.filter(({ open }) => open);

/** What a link to a part unfolds, if it says no more: the sections that it is in, and its own evidence. */
const usualFolds = (part: Element | null) =>
  folds.filter(
    (fold) =>
      openAtFirst.includes(fold) || fold.contains(part) || (fold.parentElement === part && fold.matches(".evidence")),
  );

/** The address names the open sections only where they are not the usual ones. */
function placed(place: string, open: HTMLElement[]): Pick<State, "place" | "open"> {
  const isUsual = String(open.map(nameOf)) === String(usualFolds(partAt(place)).map(nameOf));
  return { place, open: isUsual ? undefined : open.map(nameOf) };
}

/** Following a link folds nothing away. */
export function stateAfterLinkTo(place: string): State {
  const usual = usualFolds(partAt(place));
  const open = folds.filter((fold) => fold.open || usual.includes(fold));
  return { ...stateAt(""), ...placed(place, open) };
}

export function showPlace(): void {
  const { place, open } = stateAt();
  const part = partAt(place);
  nowhere.textContent = part ? "" : lacking(`"${place}"`);
  const usual = usualFolds(part);
  for (const fold of folds) fold.open = open ? open.includes(nameOf(fold)) : usual.includes(fold);
  scrollTo(part ?? document.body, window);
  const focused = links[visit().focus ?? -1] ?? part?.querySelector<HTMLElement>(":scope > summary") ?? part;
  if (!focused || focused === document.body) return;
  if (!focused.matches("a, summary")) focused.tabIndex = -1;
  focused.focus({ preventScroll: true });
}

/** Puts what the reader sees into the address. Coming back gives `focused` the keyboard. */
export function keepPlace(focused = document.activeElement): void {
  const { place } = stateAt();
  if (place === LIST || (!partAt(place) && scrollY === 0)) return;
  nowhere.textContent = "";
  const shown = parts.filter((part) => !part.parentElement?.closest("details:not([open])"));
  const part = partInView([document.body, ...shown], partAt(place) ?? undefined) ?? document.body;
  amend(placed(nameOf(part), openNow()), {
    offset: offsetOf(part),
    focus: links.indexOf(focused as HTMLAnchorElement),
  });
}

afterScrolling(window, keepPlace);
for (const fold of folds) fold.addEventListener("toggle", () => keepPlace());

let beforePrinting: HTMLDetailsElement[] = [];
addEventListener("beforeprint", () => {
  beforePrinting = openNow();
  for (const fold of folds) fold.open ||= fold.matches(".evidence");
});
addEventListener("afterprint", () => {
  for (const fold of folds) fold.open = beforePrinting.includes(fold);
});
