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
