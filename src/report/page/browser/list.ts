// The list of items. Its controls only change the address, and `showList` shows what that says.

import { amend, LIST, lacking, type State, stateAt } from "./address.js";
import { byId, counted } from "./dom.js";
import { pairElement, unfoldPair } from "./pair.js";
import { afterScrolling, offsetOf, partInView, scrollTo } from "./scrolling.js";
import { type Search, searchFor } from "./search.js";
import { cells, type Row, rowsOf } from "./store.js";

const PAGE_SIZE = 50;

export const dialog = byId("browser", HTMLDialogElement);
const filters = {
  cell: byId("cell", HTMLSelectElement),
  arm: byId("arm", HTMLSelectElement),
  view: byId("view", HTMLSelectElement),
  search: byId("search", HTMLInputElement),
};
const [status, why] = [byId("found", HTMLElement), byId("why", HTMLElement)];
const [list, more] = [byId("pairs", HTMLElement), byId("more", HTMLElement)];
const viewNames = new Map<string, string>(Object.entries(JSON.parse(dialog.dataset.views ?? "{}")));

/** What one setting of the filters finds. */
interface Found {
  rows: Row[];
  pattern?: RegExp;
  /** By view, among the rows that the other filters let through. */
  counts: Map<string, number>;
  explanation: string;
}

let drawn: Found | undefined;

const chosenCells = ({ cell }: State) => [...cells.keys()].filter((index) => cell === "" || cell === cells[index]?.key);
const armsOf = (state: State) => chosenCells(state).flatMap((index) => cells[index]?.arms ?? []);
const viewOf = ({ view }: State) => view || "changed";
const filtersOf = ({ cell, arm, view, search }: State) => JSON.stringify([cell, arm, view, search]);
const drawnPairs = () => [...list.children] as HTMLDetailsElement[];
const pairAt = ({ at }: State) => drawnPairs().find(({ dataset }) => dataset.name === at);

/** The address of the evidence that a list is about. */
export function evidenceUnder({ cell, at, open }: State): string {
  const key = cell || (at || open?.[0])?.split("/")[0];
  return cells.some((one) => one.key === key) ? `#${key}` : "";
}

function whyNone(state: State, matching: Row[], isKnownView: boolean): string {
  if (chosenCells(state).length === 0) return lacking(`the experiment "${state.cell}"`);
  if (state.arm && !armsOf(state).some(({ arm }) => arm === state.arm)) return lacking(`the arm "${state.arm}"`);
  if (!isKnownView) return lacking(`the view "${state.view}"`);
  if (matching.length > 0)
    return `None of these falls under "${viewNames.get(viewOf(state)) ?? state.view}". Choose All under Show to see them.`;
  const where = state.arm ? ` in ${state.arm}` : "";
  return state.search ? `No item, prompt, reply or answer${where} holds "${state.search.trim()}".` : "";
}

const orderNote = ({ named }: Search, rows: Row[]) =>
  rows.some(named) && !rows.every(named)
    ? 'The item of that name comes first. Put "item" before it to see it alone.'
    : "";

async function find(state: State): Promise<Found> {
  const all = (await Promise.all(chosenCells(state).map(rowsOf))).flat();
  const search = searchFor(state.search.trim(), all);
  const ofArm = all.filter(({ after }) => state.arm === "" || after.arm === state.arm);
  const matching = [...ofArm.filter(search.named), ...ofArm.filter((row) => !search.named(row) && search.holds(row))];
  const counts = new Map([["all", matching.length]]);
  for (const { after } of matching) for (const view of after.views) counts.set(view, (counts.get(view) ?? 0) + 1);

  const view = viewOf(state);
  const isIn = ({ after }: Row) => view === "all" || after.views.includes(view);
  const rows = matching.filter(isIn);
  const explanation =
    rows.length > 0 ? orderNote(search, rows) : whyNone(state, matching, viewNames.has(view) || all.some(isIn));
  return { rows, pattern: search.pattern, counts, explanation };
}

/** A value that is not among the options is shown all the same, as the address has it. */
function offer(select: HTMLSelectElement, options: [value: string, text: string][], wanted: string): void {
  const all = new Map(options);
  if (!all.has(wanted)) all.set(wanted, wanted);
  select.replaceChildren(...[...all].map(([value, text]) => new Option(text, value, false, value === wanted)));
}

function showFilters(state: State): void {
  const names = cells.map(({ key, name }): [string, string] => [key, name]);
  offer(filters.cell, [["", "All"], ...names], state.cell);
  const arms = armsOf(state).map(({ arm, baseline }): [string, string] => [
    arm,
    baseline ? `${arm}, against ${baseline}` : arm,
  ]);
  offer(filters.arm, [["", "All"], ...arms], state.arm);
  if (filters.search.value !== state.search) filters.search.value = state.search;
}

function showCounts(state: State, { rows, counts }: Found): void {
  const views = [...new Set([...viewNames.keys(), ...counts.keys()])].flatMap((view): [string, string][] =>
    counts.has(view) || view === viewOf(state)
      ? [[view, `${viewNames.get(view) ?? view} (${(counts.get(view) ?? 0).toLocaleString("en")})`]]
      : [],
  );
  offer(filters.view, views, viewOf(state));
  const items = new Set(rows.map(({ cell, item }) => `${cell}/${item.id}`)).size;
  const trials = rows.every(({ before }) => before)
    ? counted(rows.length, "pair of trials", "pairs of trials")
    : counted(rows.length, "trial");
  status.textContent = items < rows.length ? `${trials}, of ${counted(items, "item")}` : trials;
}

/** The first row is open unless the address says which are. */
const openIn = (state: State, { rows }: Found) => state.open ?? rows.slice(0, 1).map(({ name }) => name);

function showRows(state: State, found: Found): void {
  const { rows, pattern, explanation } = found;
  const open = openIn(state, found);
  const named = [...open, state.at].filter(Boolean).map((name) => rows.findIndex((row) => row.name === name));
  why.textContent = explanation || (named.includes(-1) ? "The address names an item that is not in this list." : "");
  const wanted = Math.max(PAGE_SIZE, Number(state.shown) || 0, ...named.map((place) => place + 1));
  for (const row of rows.slice(list.children.length, wanted)) {
    const where = [chosenCells(state).length > 1 && cells[row.cell]?.name, state.arm === "" && row.after.arm];
    list.append(pairElement(row, where.filter(Boolean).join(" · "), pattern));
  }
  for (const [place, pair] of drawnPairs().entries()) {
    const row = rows[place] as Row;
    if (open.includes(row.name)) unfoldPair(pair, row, pattern);
    else pair.open = false;
  }
  more.hidden = list.children.length >= rows.length;
  more.textContent = `Show more (${(rows.length - list.children.length).toLocaleString("en")} left)`;

  list.dataset.side = state.side === "baseline" ? "baseline" : "treated";
  list.classList.toggle("whole", state.whole !== "");
  for (const button of list.querySelectorAll<HTMLButtonElement>(".switch button"))
    button.ariaPressed = String(button.value === list.dataset.side);
  for (const box of list.querySelectorAll("input")) box.checked = state.whole !== "";
}

async function refresh(how: "arrived" | "filtered"): Promise<void> {
  const asked = stateAt();
  const found = await find(asked);
  const state = stateAt();
  if (state.place !== LIST || filtersOf(state) !== filtersOf(asked)) return;
  drawn = found;
  showCounts(state, found);
  list.replaceChildren();
  showRows(state, found);
  const at = pairAt(state);
  if (at) scrollTo(at, dialog);
  else if (how === "arrived") dialog.scrollTop = 0;
  list.ariaBusy = "false";
}

export function showList(how: "arrived" | "filtered"): void {
  showFilters(stateAt());
  list.ariaBusy = "true";
  drawn = undefined;
  if (how === "arrived") {
    [status.textContent, why.textContent, more.hidden] = ["Unpacking the items…", "", true];
    list.replaceChildren();
  }
  if (!dialog.open) dialog.showModal();
  refresh(how).catch((error) => {
    status.textContent = `The items cannot be read (${error}). The file may be damaged, or this browser too old.`;
  });
}

/** For all but the filters. `pair` becomes the row that the list is at. */
function change(what: Partial<State>, pair: HTMLElement | undefined): void {
  if (!drawn || stateAt().place !== LIST) return;
  const at = dialog.scrollTop > 0 ? pair?.dataset.name : undefined;
  amend({ ...what, at: at ?? "" }, { offset: offsetOf(pair) });
  showRows(stateAt(), drawn);
}

for (const [key, control] of Object.entries(filters)) {
  control.addEventListener("input", () => {
    const state = { ...stateAt(), [key]: control.value, open: undefined, shown: "", at: "" };
    amend({ ...state, arm: armsOf(state).some(({ arm }) => arm === state.arm) ? state.arm : "" });
    showList("filtered");
  });
}
list.addEventListener("click", (event) => {
  const control = (event.target as Element).closest("summary, button, input");
  const pair = control?.closest("details");
  if (!pair || !drawn) return;
  if (control instanceof HTMLInputElement) return change({ whole: control.checked ? "yes" : "" }, pair);
  if (control instanceof HTMLButtonElement) return change({ side: control.value }, pair);
  event.preventDefault();
  const others = openIn(stateAt(), drawn).filter((name) => name !== pair.dataset.name);
  change({ open: pair.open ? others : [...others, pair.dataset.name ?? ""] }, pair);
});
more.addEventListener("click", () => {
  const before = drawnPairs();
  change({ shown: String(before.length + PAGE_SIZE) }, before.at(-1));
  list.children[before.length]?.querySelector("summary")?.focus();
});
afterScrolling(dialog, () => {
  // An open row is what is being read, if any of it is in view.
  const read = drawnPairs().filter((pair) => {
    const { top, bottom } = pair.getBoundingClientRect();
    return pair.open && bottom > 0 && top < innerHeight;
  });
  change({}, partInView(read.length > 0 ? read : drawnPairs(), pairAt(stateAt())) ?? read[0]);
});
