// The folders of an absolute path, with what may stand before it, as in onnx:/home/me/model or sft=C:\\runs\\sft.
const FOLDERS = /^([^/\\]*?[:=])??(?:[a-z]:[/\\]|\/(?!\/)|\\\\).*?(?=[^/\\]+[/\\]?$)/is;
/** These hold prose, which is shown as it is. */
const PROSE = new Set(["prompts", "template"]);

export const HIDDEN_FOLDERS = "…/";

/** A copy of plain data in which every absolute path keeps only its last name. People send the page round. */
export function withoutPrivatePaths<T>(value: T): T {
  if (typeof value === "string") return value.replace(FOLDERS, `$1${HIDDEN_FOLDERS}`) as T;
  if (Array.isArray(value)) return value.map(withoutPrivatePaths) as T;
  if (typeof value !== "object" || value === null) return value;
  const entries = Object.entries(value).map(([key, inner]) => [
    key,
    PROSE.has(key) ? inner : withoutPrivatePaths(inner),
  ]);
  return Object.fromEntries(entries);
}
