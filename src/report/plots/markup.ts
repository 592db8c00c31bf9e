/** HTML or SVG that is safe to write out. Anything else that goes into `markup` is escaped. */
export class Markup {
  constructor(readonly text: string) {}
}

export type Content = Markup | string | number | false | null | undefined | readonly Content[];

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };
/** What XML cannot hold, and what would reverse the text that follows. */
const UNSHOWABLE = /(?![\t\n\r])[\p{Cc}\p{Cs}\u202a-\u202e\u2066-\u2069\ufffe\uffff]/gu;

export const escapeText = (text: string) =>
  text.replace(/[&<>"']/g, (sign) => ENTITIES[sign] ?? sign).replace(UNSHOWABLE, "\ufffd");

function textOf(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (Array.isArray(content)) return content.map(textOf).join("");
  return content === false || content === null || content === undefined ? "" : escapeText(String(content));
}

export const markup = (parts: TemplateStringsArray, ...contents: Content[]) =>
  new Markup(parts.map((part, index) => part.replace(/\n\s+/g, "\n") + textOf(contents[index])).join(""));
