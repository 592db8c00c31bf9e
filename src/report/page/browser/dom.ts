type Child = Node | string | false | undefined;

/** Strings become text nodes, so nothing that a model or a user wrote is ever read as markup. */
export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className: string,
  ...children: (Child | Child[])[]
) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

export function byId<T extends HTMLElement>(id: string, kind: new () => T): T {
  const found = document.getElementById(id);
  if (!(found instanceof kind)) throw new Error(`The page lacks #${id}.`);
  return found;
}

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

/** The plot beside a button, as XML and without its links into the page. */
function plotOf(button: Element): string {
  const svg = button.closest(".plot")?.querySelector("svg")?.cloneNode(true);
  if (!(svg instanceof Element)) return "";
  for (const link of svg.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  return new XMLSerializer().serializeToString(svg);
}

export function save(button: HTMLElement): void {
  const { file = "", text = "" } = button.dataset;
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text.replace("<!--plot-->", (place) => plotOf(button) || place)]));
  link.download = file;
  link.click();
  URL.revokeObjectURL(link.href);
}
