import type { PageCell } from "../data.js";
import { type Listing, showInAddress } from "./address.js";
import { byId } from "./dom.js";
import { pairElement } from "./pair.js";
import { type Search, searchFor } from "./search.js";
import { type Row, rowsOf } from "./store.js";

const PAGE_SIZE = 50;

export const dialog = byId("browser", HTMLDialogElement);
const [cell, arm, view] = [
  byId("cell", HTMLSelectElement),
  byId("arm", HTMLSelectElement),
  byId("view", HTMLSelectElement),
];
const search = byId("search", HTMLInputElement);
const [status, why] = [byId("found", HTMLElement), byId("why", HTMLElement)];
const [list, more] = [byId("pairs", HTMLElement), byId("more", HTMLElement)];
const cells: PageCell[] = JSON.parse(dialog.dataset.cells ?? "[]");
const viewNames = new Map([...view.options].map(({ value, text }) => [value, text]));

let found: Row[] = [];
let pattern: RegExp | undefined;
let opened = "";
let latestSearch = 0;

const chosenCells = () => [...cells.keys()].filter((index) => cell.value === "" || cell.value === String(index));
const nameOf = ({ cell, item, after }: Row) => `${cell}/${after.arm}/${item.id}`;
const isIn = (wanted: string) => (row: Row) => wanted === "all" || row.views.includes(wanted);
const remember = () =>
  showInAddress({ cell: cell.value, arm: arm.value, view: view.value, search: search.value, open: opened });

function offer(select: HTMLSelectElement, options: Iterable<[value: string, text: string]>, wanted: string): void {
  select.replaceChildren(new Option("All", ""));
  for (const [value, text] of options) select.append(new Option(text, value, false, value === wanted));
}

function offerArms(wanted: string): void {
  const arms = chosenCells().flatMap((index) => cells[index]?.arms ?? []);
  offer(arm, new Map(arms.map(({ arm, baseline }) => [arm, baseline ? `${arm}, against ${baseline}` : arm])), wanted);
}

function showMore(count = PAGE_SIZE): void {
  const start = list.children.length;
  for (const [index, row] of found.slice(start, start + count).entries()) {
    const where = [chosenCells().length > 1 && cells[row.cell]?.name, arm.value === "" && row.after.arm];
    const open = opened ? nameOf(row) === opened : start + index === 0;
    const pair = pairElement(row, where.filter(Boolean).join(" · "), open, pattern);
    pair.querySelector("summary")?.addEventListener("click", () => {
      if (!pair.open || opened === nameOf(row)) opened = pair.open ? "" : nameOf(row);
      remember();
    });
    list.append(pair);
  }
  more.hidden = list.children.length >= found.length;
}

function explanation(ofArm: Row[], matching: Row[], { item }: Search): string {
  if (found.length > 0)
    return item ? `Showing the item ${item}. To search for that text, put it in quotation marks.` : "";
  if (ofArm.length === 0) return "No item has a trial in both this arm and its baseline.";
  if (matching.length === 0) return `No item, prompt, reply or answer here holds "${search.value.trim()}".`;
  return `None of these pairs falls under "${viewNames.get(view.value)}". Choose All under Show to see them.`;
}

async function refresh(): Promise<void> {
  const own = ++latestSearch;
  list.ariaBusy = "true";
  const rows = (await Promise.all(chosenCells().map(rowsOf))).flat();
  if (own !== latestSearch) return;

  const query = searchFor(search.value.trim(), rows);
  const ofArm = rows.filter(({ after }) => arm.value === "" || after.arm === arm.value);
  const matching = ofArm.filter(query.matches);
  for (const option of view.options) {
    const count = matching.filter(isIn(option.value)).length;
    option.text = `${viewNames.get(option.value)} (${count.toLocaleString("en")})`;
    option.disabled = count === 0 && !option.selected;
  }
  found = matching.filter(isIn(view.value));
  pattern = query.pattern;
  status.textContent = `${found.length.toLocaleString("en")} ${found.length === 1 ? "pair" : "pairs"} of trials`;
  why.textContent = explanation(ofArm, matching, query);
  list.replaceChildren();
  const place = found.findIndex((row) => nameOf(row) === opened);
  showMore(Math.max(PAGE_SIZE, place + 1));
  if (place > 0) list.children[place]?.scrollIntoView();
  list.ariaBusy = "false";
}

function update(): void {
  refresh().catch((error) => {
    status.textContent = `The items cannot be read (${error}). The file may be damaged, or this browser too old.`;
  });
}

export function showList(listing: Listing): void {
  offer(
    cell,
    cells.flatMap(({ name, arms }, index): [string, string][] => (arms.length > 0 ? [[String(index), name]] : [])),
    listing.cell,
  );
  offerArms(listing.arm);
  view.value = viewNames.has(listing.view) ? listing.view : "all";
  search.value = listing.search;
  opened = listing.open;
  status.textContent = "Unpacking the items…";
  list.replaceChildren();
  more.hidden = true;
  if (!dialog.open) dialog.showModal();
  update();
}

cell.addEventListener("input", () => offerArms(arm.value));
for (const control of [cell, arm, view, search]) {
  control.addEventListener("input", () => {
    opened = "";
    remember();
    update();
  });
}
more.addEventListener("click", () => {
  const next = list.children.length;
  showMore();
  list.children[next]?.querySelector("summary")?.focus();
});
