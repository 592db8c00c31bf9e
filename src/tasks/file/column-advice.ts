// What to type when a column cannot be told by its name.
import { shellWord } from "../../base/terminal-safe.js";
import type { Role } from "./layout.js";
import { cellText, excerpt, type Table } from "./table.js";

type Needed = "question" | "answer";
type Sampled = { name: string; texts: string[] };

const ROWS_SAMPLED = 50;
const NAMED_LIKE: Record<Needed, RegExp> = {
  question: /quest|problem|prompt|query/i,
  answer: /answer|truth|gold|target|label|correct|solution|reference|assistant/i,
};
const LONGEST_ANSWER = 80;

export const columnFlag = (role: Role, name: string) => `--column ${shellWord(`${role}=${name}`)}`;

const meanLength = ({ texts }: Sampled) => texts.join("").length / texts.length;

/** By its name, or else the longest text as the question and the last short one that varies as the answer. */
function likeliest(role: Needed, columns: Sampled[]): Sampled | undefined {
  const named = columns.filter(({ name }) => NAMED_LIKE[role].test(name));
  const asking = columns.filter(({ texts }) => role === "question" && texts.every((text) => /[?？]/.test(text)));
  const candidates = [named, asking].find((found) => found.length > 0) ?? columns;
  if (role === "question") return candidates.toSorted((one, other) => meanLength(other) - meanLength(one))[0];
  const short = candidates.filter((column) => meanLength(column) <= LONGEST_ANSWER);
  return short.findLast(({ texts }) => new Set(texts).size > 1) ?? short.at(-1) ?? candidates.at(-1);
}

/** Flags for the likeliest of the `free` columns, each shown with a value, so that the user can check the guess. */
export function columnAdvice(roles: Needed[], free: string[], { rows }: Pick<Table, "rows">): string {
  const textsOf = (name: string) =>
    rows.slice(0, ROWS_SAMPLED).flatMap((row) => cellText([row.get(name)].flat()[0]) || []);
  let left = free.map((name) => ({ name, texts: textsOf(name) })).filter(({ texts }) => texts.length > 0);
  const [shown, flags]: [string[], string[]] = [[], []];
  for (const role of roles) {
    const column = likeliest(role, left);
    if (!column) return `Add a column called "${role}".`;
    left = left.filter((other) => other !== column);
    shown.push(`${excerpt(column.texts[0] ?? "")} is ${role === "answer" ? "an" : "a"} ${role}`);
    flags.push(columnFlag(role, column.name));
  }
  return `If ${shown.join(" and ")}, add ${flags.join(" ")}.`;
}
