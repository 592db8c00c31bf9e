import { isDeepStrictEqual } from "node:util";
import { DocotError } from "../../base/errors.js";
import { quotedList } from "../../base/files/delimited.js";
import { didYouMean } from "../../base/nearest.js";
import { columnAdvice, columnFlag } from "./column-advice.js";
import type { Layout, Role } from "./layout.js";
import { isBlank, type Table } from "./table.js";

export type Mapped = NonNullable<Layout["columns"]>;

export interface Columns extends Partial<Record<Exclude<Role, "options">, string>> {
  question: string;
  answer: string;
  /** One column that holds them all, or one column for each. */
  options: string[];
  /** Those that hold wrong answers, which make up the options together with the right one. */
  distractors: string[];
  /** The one that maps each option to its score, as BIG-bench's does. */
  scores?: string;
  /** What the question goes on with, as Alpaca's "instruction" does with its "input". */
  restOfQuestion: string[];
}

/** Letter case, spaces, punctuation and a note in brackets make no difference to a name. */
export const keyOf = (name: string) => name.toLowerCase().replace(/\(.*\)|[^\p{L}\p{N}]/gu, "");

const SCORES = "target_scores mc1_targets";
const keysOf = (group: string) => group.split(" ").map(keyOf);

const CHAIN =
  /^(?:chains?|reasoningcontent|(?:\p{L}*(?:thinking|thoughts?|traces?))(?:text|content|process|trajector(?:y|ies))?|think)$/u;

/** A column with such a name may hold a model's reasoning. */
export const suggestsChain = (name: string) => CHAIN.test(keyOf(name.split(".").at(-1) ?? ""));

/** The keys of such a column are options, and no columns of their own. */
export const holdsScores = (name: string) => keysOf(SCORES).includes(keyOf(name));

/** Roles choose in this order. A later group of names counts only if no column has one from an earlier group. */
const NAMES: Record<Role, string[]> = {
  question: [
    "question_stem",
    "question questions question_text problem prompt query stem input instruction",
    "conclusion",
    "text q",
    "s_question messages conversation conversations",
  ],
  answer: [
    "answer answers answer_key correct_answer final_answer gold_answer gold gold_label ground_truth target label " +
      "correct_option correct_choice expected_answer",
    "answer_index answer_idx correct_index answer_letter correct expected",
    "solution output result a",
    "best_answer l_solutions answer_number",
    "correct_answers golden_answers possible_answers",
    SCORES,
    "right_answer true_answer reference_answer gt_answer ideal reward_model.ground_truth",
  ],
  options: ["options choices answer_options answer_choices alternatives endings question_choices", "choices_text"],
  context: ["context passage premises premise paragraph story article body background", "text"],
  reasoning: ["reasoning rationale explanation chain_of_thought cot steps", "solution"],
  // It changes what is tested, so it is taken only when it is named.
  chain: [],
  aliases: ["aliases answer_aliases alternative_answers accepted_answers"],
  id: ["id", "question_id example_id item_id problem_id qid uid uuid"],
};
const ROLES = Object.keys(NAMES) as Role[];
const KEYS = new Map(ROLES.map((role) => [role, NAMES[role].map(keysOf)]));
const OPTION_COLUMN = /^(option|opt|op|choice|answer|ans|alternative|ending|(?=[a-z]$))([a-z]|\d\d?)$/;
const NEEDED = ["question", "answer"] as const;

const DISTRACTOR = /^(?:best)?(?:incorrect|wrong|false)(?:(?:answer|option|choice)s?[a-z]?\d*|\d+)$|^distractors?\d*$/;

/** The columns that could play a role, group by group. */
function recognised(role: Role, names: string[]): string[][] {
  const keys = names.map(keyOf);
  // Beside a "B", an "A" is an option.
  const ignored = keys.includes("b") ? "a" : undefined;
  return (KEYS.get(role) ?? [])
    .map((known) => names.filter((_, at) => keys[at] !== ignored && known.includes(keys[at] ?? "")))
    .filter((found) => found.length > 0);
}

function lookUp(wanted: string, names: string[]): string | undefined {
  if (names.includes(wanted.trim())) return wanted.trim();
  const alike = names.filter((name) => keyOf(name) && keyOf(name) === keyOf(wanted));
  return alike.length === 1 ? alike[0] : undefined;
}

export const isColumnNumber = (wanted = "") => /^[1-9]\d?$/.test(wanted.trim());
export const isKnownName = (name: string) => ROLES.some((role) => recognised(role, [name]).length > 0);

/** The names that `--column` gives for a role. */
const partsOf = (role: Role, wanted: string, names: string[]) =>
  ((role === "options" || role === "question") && !lookUp(wanted, names) ? wanted.split(",") : [wanted]).filter(
    Boolean,
  );

/** Those of these names that could play a role. */
function namesFor(role: Role, names: string[], mapped: Mapped): string[] {
  const wanted = mapped[role];
  // A row of data may hold a "2", so a number is taken for a name only where all are numbers, as pandas writes them.
  const isName = wanted && (!isColumnNumber(wanted) || names.every((name) => /^\d*$/.test(name)));
  if (!isName) return recognised(role, names).flat();
  return partsOf(role, wanted, names).flatMap((part) => lookUp(part, names) ?? []);
}

export const hasQuestionAndAnswer = (names: string[], mapped: Mapped) =>
  NEEDED.every((role) => namesFor(role, names, mapped).length > 0);

/** Which of the two needed roles no name plays, and the names that are free to. */
export function lackingIn(names: string[], mapped: Mapped) {
  const taken = [...NEEDED, "id" as const].flatMap((role) => namesFor(role, names, mapped));
  return {
    lacking: NEEDED.filter((role) => namesFor(role, names, mapped).length === 0),
    free: names.filter((name) => !taken.includes(name)),
  };
}

/** Whether the name leaves no doubt. A "text" may as well be an option, and an "input" a program's. */
export const surelyNames = (role: "question" | "context", name: string, mapped: Mapped) =>
  mapped[role]
    ? lookUp(mapped[role], [name]) !== undefined
    : !["text", "input"].includes(keyOf(name)) && recognised(role, [name]).length > 0;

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
    `List them, as in ${columnFlag("options", run.map(({ name }) => name).join())}, or use --column options= for none.`,
  );
}

function mappedColumns(role: Role, wanted: string, { path, columns, header = columns }: Table): string[] {
  return partsOf(role, wanted, columns).map((part) => {
    const found = lookUp(part, columns) ?? (isColumnNumber(part) ? header[Number(part) - 1] : undefined);
    if (found) return found;
    throw new DocotError(
      `${path} has no column "${part}" for the ${role}; it has ${quotedList(columns.slice(0, 40))}.`,
      `${didYouMean(part, columns)}Give one of them.`,
    );
  });
}

/** A column that is empty, or the same as another, is no rival to it. */
function rivalsFor(role: Role, names: string[], { rows }: Table): string[] {
  const isFilled = (name: string) => rows.some((row) => !isBlank(row.get(name) ?? null));
  const areSame = (one: string, other: string) => rows.every((row) => isDeepStrictEqual(row.get(one), row.get(other)));
  const groups = recognised(role, names);
  const searched = role === "question" || role === "answer" ? groups : groups.slice(0, 1);
  const filled = searched.map((group) => group.filter(isFilled)).find((group) => group.length > 0);
  if (!filled) return groups[0]?.slice(0, 1) ?? [];
  return filled.filter((name, at) => !filled.slice(0, at).some((earlier) => areSame(earlier, name)));
}

function columnsByRole(table: Table, mapped: Mapped): Map<Role, string[]> {
  const { path, columns } = table;
  const chosen = new Map<Role, string[]>();
  for (const role of ROLES) if (mapped[role] !== undefined) chosen.set(role, mappedColumns(role, mapped[role], table));
  for (const role of ROLES.filter((role) => !chosen.has(role))) {
    // The right answer may be listed among the options' columns, or be the first alias, and the options may be inside the question.
    const sharesWithOptions = role === "answer" || role === "question";
    const isShared = (other: Role) =>
      (other === "options" && sharesWithOptions) || (other === "aliases" && role === "answer");
    const taken = [...chosen].flatMap(([other, names]) => (isShared(other) ? [] : names));
    const free = columns.filter((name) => !taken.includes(name));
    const unshared = free.filter((name) => !chosen.get("options")?.includes(name));
    const found = rivalsFor(role, recognised(role, unshared).length > 0 ? unshared : free, table);
    const isAlpaca = role === "question" && found.map(keyOf).join() === "instruction,input";
    if (found.length > 1 && !isAlpaca && role !== "aliases")
      throw new DocotError(
        `${path}: each of ${quotedList(found)} could be the ${role}.`,
        `Choose one with ${found.map((name) => columnFlag(role, name)).join(" or ")}.`,
      );
    chosen.set(role, role === "options" && found.length === 0 ? optionSeries(free, path) : found);
  }
  return chosen;
}

/** Columns that are sorted into right and wrong give options in an order that betrays the answer. */
function sortOptions(listed: string[], answer: string, free: string[]): Pick<Columns, "options" | "distractors"> {
  const isWrong = (name: string) =>
    DISTRACTOR.test(keyOf(name)) || (keyOf(answer) === "correct" && /^(incorrect|wrong)$/.test(keyOf(name)));
  const named = (listed.length > 0 ? listed : free).filter(isWrong);
  const distractors = named.length === 0 && listed.includes(answer) ? listed.filter((name) => name !== answer) : named;
  return { options: distractors.length > 0 ? [] : listed, distractors };
}

export function chooseColumns(table: Table, mapped: Mapped = {}): Columns {
  const { path, columns } = table;
  const chosen = columnsByRole(table, mapped);
  const one = (role: Role) => chosen.get(role)?.[0];
  const [question, answer] = [one("question"), one("answer")];
  const listed = chosen.get("options") ?? [];
  const taken = [...chosen.values()].flat();
  const free = columns.filter((name) => !taken.includes(name));
  if (!question || !answer) {
    const lacking = NEEDED.filter((role) => !one(role));
    throw new DocotError(
      `${path} has no column for the ${lacking.join(" or the ")}; it has ${quotedList(columns.slice(0, 40))}.`,
      columnAdvice(lacking, free, table),
    );
  }
  const searched = mapped.options === undefined && listed.length === 0 ? free : [];
  const scores = [answer, ...listed, ...searched].find(holdsScores);
  return {
    question,
    answer,
    ...sortOptions(scores ? [] : listed, answer, searched),
    scores,
    restOfQuestion: chosen.get("question")?.slice(1) ?? [],
    aliases: one("aliases"),
    id: one("id"),
    context: one("context"),
    reasoning: one("reasoning"),
    chain: one("chain"),
  };
}
