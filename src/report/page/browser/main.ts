import { enterList, leaveList, listingAt } from "./address.js";
import { byId, save } from "./dom.js";
import { dialog, showList } from "./list.js";

function followAddress(): void {
  const listing = listingAt(location.hash);
  if (listing) showList(listing);
  else dialog.close();
}

const unfold = (within: ParentNode) => {
  for (const details of within.querySelectorAll<HTMLDetailsElement>("details.evidence")) details.open = true;
};

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const button = event.target.closest<HTMLElement>("button.save");
  if (button) return save(button);
  const link = event.target.closest("a")?.getAttribute("href") ?? "";
  if (link.startsWith("#cell-")) unfold(byId(link.slice(1), HTMLElement));
  if (!listingAt(link) || event.ctrlKey || event.metaKey) return;
  // Following the link would move the keyboard's place, to which closing the list returns.
  event.preventDefault();
  enterList(link);
  followAddress();
});
byId("close", HTMLElement).addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => dialog.open || leaveList());
addEventListener("hashchange", followAddress);
addEventListener("beforeprint", () => unfold(document));
followAddress();
