import { amend, enter, LIST, stateAt, visit } from "./address.js";
import { byId, save } from "./dom.js";
import { dialog, evidenceUnder, showList } from "./list.js";
import { keepPlace, showPlace, stateAfterLinkTo } from "./place.js";

function show(): void {
  const state = stateAt();
  if (state.place !== LIST) {
    dialog.close();
    showPlace();
    return;
  }
  // A link from elsewhere gets the report put under it, or closing the list would leave the page.
  if (!visit().overReport) {
    amend(stateAt(evidenceUnder(state)));
    showPlace();
    enter(state);
  }
  showList("arrived");
}

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  const button = event.target.closest<HTMLElement>("button.save");
  if (button) return save(button);
  const link = event.target.closest("a");
  const address = link?.getAttribute("href");
  if (!address?.startsWith("#") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  keepPlace(link);
  const state = stateAt(address);
  enter(state.place === LIST ? state : stateAfterLinkTo(state.place));
  show();
});
byId("close", HTMLElement).addEventListener("click", () => dialog.close());
dialog.addEventListener("close", () => dialog.open || stateAt().place !== LIST || history.back());
history.scrollRestoration = "manual";
addEventListener("popstate", show);
show();
