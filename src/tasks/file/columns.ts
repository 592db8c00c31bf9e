import { DocotError } from "../../base/errors.js";
import { quotedList } from "../../base/files/delimited.js";
import type { Layout, Role } from "./layout.js";
import type { Table } from "./table.js";

type Mapped = NonNullable<Layout["columns"]>;

export interface Columns extends Partial<Record<Exclude<Role, "options">, string>> {
  question: string;
  answer: string;
  /** One column that holds them all, or one column for each. */
  options: string[];
}

/** Letter case, spaces, punctuation and a note in brackets make no difference to a name. */
export const keyOf = (name: string) => name.toLowerCase().replace(/\(.*\)|[^\p{L}\p{N}]/gu, "");

/** Roles choose in this order. A later group of names counts only if no column has one from an earlier group. */
const NAMES: Record<Role, string[]> = {
  question: [
    "question_stem",
    "question questions question_text problem prompt query stem input instruction",
    "conclusion",
    "text q",
  ],
  answer: [
    "answer answers answer_key correct_answer final_answer gold_answer gold gold_label ground_truth target label " +
      "correct_option correct_choice expected_answer",
    "answer_index answer_idx correct_index answer_letter correct expected",
    "solution output result a",
  ],
  options: ["options choices answer_options answer_choices alternatives endings question_choices", "choices_text"],
  context: ["context passage premises premise paragraph story article body background", "text"],
  reasoning: ["reasoning rationale explanation chain_of_thought cot steps", "solution"],
  id: ["id", "question_id example_id item_id problem_id qid uid uuid"],
};
const ROLES = Object.keys(NAMES) as Role[];
const OPTION_COLUMN = /^(option|opt|op|choice|answer|ans|alternative|ending|(?=[a-z]$))([a-z]|\d\d?)$/;
const MAP_BOTH = "--column question=NAME --column answer=NAME";

function recognised(role: Role, names: string[]): string[] {
  // Beside a "B", an "A" is an option.
  const usable = names.some((name) => keyOf(name) === "b") ? names.filter((name) => keyOf(name) !== "a") : names;
  const matches = NAMES[role].map((group) => {
    const keys = group.split(" ").map(keyOf);
    return usable.filter((name) => keys.includes(keyOf(name)));
  });
  return matches.find((found) => found.length > 0) ?? [];
}

function lookUp(wanted: string, names: string[]): string | undefined {
  if (names.includes(wanted.trim())) return wanted.trim();
  const alike = names.filter((name) => keyOf(name) && keyOf(name) === keyOf(wanted));
  return alike.length === 1 ? alike[0] : undefined;
}

export function hasQuestionAndAnswer(names: string[], mapped: Mapped): boolean {
  return (["question", "answer"] as const).every((role) =>
    mapped[role] ? lookUp(mapped[role], names) : recognised(role, names).length > 0,
  );
}

export function headerRemedy({ question, answer }: Mapped): string {
  const named = (name: string | undefined, otherwise: string) => (name ? `the column "${name}"` : otherwise);
  return `It needs ${named(question, "a question")} and ${named(answer, "an answer")}; name them with ${MAP_BOTH}.`;
}

/** Columns such as A, B, C or option1, option2, in order. */
function optionSeries(names: string[], path: string): string[] {
  const members = names.flatMap((name) => {
    const [, stem, label] = keyOf(name).match(OPTION_COLUMN) ?? [];
    if (!label) return [];
    const numbered = /\d/.test(label);
    return { name, series: `${stem} ${numbered}`, rank: numbered ? Number(label) : label.charCodeAt(0) - 96 };
  });
  const runs = [...new Set(members.map(({ series }) => series))]
    .map((series) => members.filter((member) => member.series === series).sort((one, other) => one.rank - other.rank))
    .filter(([first, second]) => first && second && first.rank <= 1);
  const [run = []] = runs;
  const start = run[0]?.rank ?? 0;
  if (runs.length <= 1 && run.every(({ rank }, index) => rank === start + index)) return run.map(({ name }) => name);
  throw new DocotError(
    `${path}: it is not clear which of ${quotedList(runs.flat().map(({ name }) => name))} are the options.`,
    "List them with --column options=a,b,c, or use --column options= for none.",
  );
}

function mappedColumns(role: Role, wanted: string, { path, columns }: Table): string[] {
  const parts = role === "options" && !columns.includes(wanted) ? wanted.split(",") : [wanted];
  return parts.filter(Boolean).map((part) => {
    const found = lookUp(part, columns);
    if (found) return found;
    throw new DocotError(
      `${path} has no column "${part}"; it has ${quotedList(columns.slice(0, 40))}.`,
      `Give one of them in --column ${role}=NAME.`,
    );
  });
}

export function chooseColumns(table: Table, mapped: Mapped = {}): Columns {
  const { path, columns } = table;
  const chosen = new Map<Role, string[]>();
  for (const role of ROLES) if (mapped[role] !== undefined) chosen.set(role, mappedColumns(role, mapped[role], table));
  for (const role of ROLES.filter((role) => !chosen.has(role))) {
    const taken = [...chosen.values()].flat();
    const free = columns.filter((name) => !taken.includes(name));
    const found = recognised(role, free);
    if (found.length > 1)
      throw new DocotError(
        `${path}: each of ${quotedList(found)} could be the ${role}.`,
        `Choose one with --column ${role}=NAME.`,
      );
    chosen.set(role, role === "options" && found.length === 0 ? optionSeries(free, path) : found);
  }
  const one = (role: Role) => chosen.get(role)?.[0];
  const [question, answer] = [one("question"), one("answer")];
  if (!question || !answer) {
    const role = question ? "answer" : "question";
    throw new DocotError(
      `${path} has no column for the ${role}; it has ${quotedList(columns.slice(0, 40))}.`,
      `Name it with --column ${role}=NAME.`,
    );
  }
  const options = chosen.get("options") ?? [];
  return { question, answer, options, id: one("id"), context: one("context"), reasoning: one("reasoning") };
}
