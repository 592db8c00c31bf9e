// All that the page shows is decided by its address, so a link, a reload and Back need no code of their own.

import { cells } from "./store.js";

const KEYS = ["cell", "arm", "view", "search", "side", "whole", "shown", "at"] as const;
export const LIST = "items";

/**
 * `#PLACE?KEY=VALUE`. The place is a part of the report, or the list of items, which the other keys describe:
 * its filters, the `side` that a phone shows, whether prompts are `whole`, how many rows are `shown`, and the row that it is `at`.
 */
export interface State extends Record<(typeof KEYS)[number], string> {
  place: string;
  /** The sections or rows that are unfolded. Missing for the usual ones. */
  open?: string[];
}

/** What holds for one window only, and so stays in its history and out of a link. */
export interface Visit {
  /** Pixels from the top of the window to the place. */
  offset?: number;
  /** Which of the page's links has the keyboard. */
  focus?: number;
  /** Back leads from this list to the report. */
  overReport?: boolean;
}

/** The page's own links and ids call a cell by its place, and an address by its key. */
export const nameInAddress = (id: string) => id.replace(/^cell-(\d+)$/, (_, place) => cells[place]?.key ?? id);

export function stateAt(hash = location.hash): State {
  const asked = new URLSearchParams(`place=${hash.slice(1).replace("?", "&")}`);
  const values = Object.fromEntries(KEYS.map((key) => [key, asked.get(key) ?? ""])) as Record<
    (typeof KEYS)[number],
    string
  >;
  return {
    ...values,
    place: nameInAddress(asked.get("place") ?? ""),
    cell: cells[Number(values.cell || Number.NaN)]?.key ?? values.cell,
    open: asked.has("open") ? asked.getAll("open").filter(Boolean) : undefined,
  };
}

function addressOf(state: State): string {
  const query = new URLSearchParams(KEYS.flatMap((key) => (state[key] ? [[key, state[key]]] : [])));
  for (const name of state.open?.length === 0 ? [""] : (state.open ?? [])) query.append("open", name);
  return `#${state.place}${query.size > 0 ? `?${query}` : ""}`;
}

export const visit = (): Visit => history.state ?? {};

/** No step in the history, so that Back leaves a list whatever was done in it. */
export function amend(change: Partial<State>, more: Visit = {}): void {
  history.replaceState({ ...visit(), ...more }, "", addressOf({ ...stateAt(), ...change }));
}

export const enter = (state: State) => history.pushState({ overReport: state.place === LIST }, "", addressOf(state));

export const lacking = (what: string) => `The address names ${what}, which is not in this report.`;
