import type { PageCell, View } from "../data.js";
import { byId } from "./dom.js";
import { pairElement } from "./pair.js";
import { matcher, type Row, rowsOf } from "./store.js";

const PAGE_SIZE = 50;
const LINK_START = "#items?";

const dialog = byId("browser", HTMLDialogElement);
const [cell, arm, view] = [
  byId("cell", HTMLSelectElement),
  byId("arm", HTMLSelectElement),
  byId("view", HTMLSelectElement),
];
const search = byId("search", HTMLInputElement);
const [status, list, more] = [byId("found", HTMLElement), byId("pairs", HTMLElement), byId("more", HTMLElement)];
const cells: PageCell[] = JSON.parse(dialog.dataset.cells ?? "[]");

let found: Row[] = [];
let latestSearch = 0;

const chosenCells = () => [...cells.keys()].filter((index) => cell.value === "" || cell.value === String(index));

function offer(select: HTMLSelectElement, options: Iterable<[value: string, text: string]>, wanted: string): void {
  select.replaceChildren(new Option("All", ""));
  for (const [value, text] of options) select.append(new Option(text, value, false, value === wanted));
}

function offerArms(wanted: string): void {
  const contrasts = chosenCells().flatMap((index) => cells[index]?.contrasts ?? []);
  offer(arm, new Map(contrasts.map(({ arm, baseline }) => [arm, `${arm}, against ${baseline}`])), wanted);
}

function showMore(): void {
  const start = list.children.length;
  for (const [index, row] of found.slice(start, start + PAGE_SIZE).entries()) {
    const where = [chosenCells().length > 1 && cells[row.cell]?.name, arm.value === "" && row.after.arm];
    list.append(pairElement(row, where.filter(Boolean).join(" · "), start + index === 0));
  }
  more.hidden = list.children.length >= found.length;
}

async function refresh(): Promise<void> {
  const own = ++latestSearch;
  list.ariaBusy = "true";
  const rows = (await Promise.all(chosenCells().map(rowsOf))).flat();
  if (own !== latestSearch) return;

  const [wantedArm, wantedView] = [arm.value, view.value as View];
  const matches = matcher(search.value.trim());
  found = rows.filter(
    (row) =>
      (wantedArm === "" || row.after.arm === wantedArm) &&
      (wantedView === "all" || row.views.includes(wantedView)) &&
      matches(row),
  );
  status.textContent = `${found.length.toLocaleString("en")} ${found.length === 1 ? "pair" : "pairs"} of trials`;
  list.replaceChildren();
  showMore();
  list.ariaBusy = "false";
}

function update(): void {
  refresh().catch((error) => {
    status.textContent = `The items cannot be read (${error}). The file may be damaged, or this browser too old.`;
  });
}

function follow(link: string): void {
  const asked = new URLSearchParams(link.slice(LINK_START.length));
  offer(
    cell,
    cells.map(({ name }, index) => [String(index), name]),
    asked.get("cell") ?? "",
  );
  offerArms(asked.get("arm") ?? "");
  view.value = asked.get("view") ?? "changed";
  search.value = "";
  status.textContent = "Unpacking the items…";
  list.replaceChildren();
  more.hidden = true;
  if (!dialog.open) dialog.showModal();
  update();
}

document.addEventListener("click", (event) => {
  const link = event.target instanceof Element ? event.target.closest("a")?.getAttribute("href") : undefined;
  if (!link?.startsWith(LINK_START) || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  follow(link);
});
cell.addEventListener("input", () => offerArms(arm.value));
for (const control of [cell, arm, view, search]) control.addEventListener("input", update);
more.addEventListener("click", () => {
  const next = list.children.length;
  showMore();
  list.children[next]?.querySelector("summary")?.focus();
});
byId("close", HTMLElement).addEventListener("click", () => dialog.close());
if (location.hash.startsWith(LINK_START)) follow(location.hash);
