// The item list's state lives in the page's address, so that a link, a reload and Back all work.

const START = "#items?";
const KEYS = ["cell", "arm", "view", "search", "open"] as const;

/** `open` names the pair that is unfolded. */
export type Listing = Record<(typeof KEYS)[number], string>;

/** Nothing if the address is not that of a list. */
export function listingAt(hash: string): Listing | undefined {
  if (!hash.startsWith(START)) return undefined;
  const asked = new URLSearchParams(hash.slice(START.length));
  const listing = Object.fromEntries(KEYS.map((key) => [key, asked.get(key) ?? ""])) as Listing;
  return { ...listing, view: listing.view || "changed" };
}

/** A change of filter is no step in the history, so that Back always closes the list. */
export function showInAddress(listing: Listing): void {
  const given = KEYS.filter((key) => listing[key] !== "").map((key) => [key, listing[key]]);
  history.replaceState(history.state, "", START + new URLSearchParams(given));
}

export function enterList(hash: string): void {
  history.pushState({ fromReport: true }, "", hash);
}

/** Going back from a list that a link led straight to would leave the report. */
export function leaveList(): void {
  if (!listingAt(location.hash)) return;
  if (history.state?.fromReport) history.back();
  else history.replaceState(null, "", "#");
}
