// Finds out what kind of answer a table has, and reads every row's.
import { NUMBER } from "../formats/number.js";
import { closedSetOf } from "../formats/open-answers.js";
import { folded } from "./choice-answers.js";
import { asChoices, asLabels, asMarked, isMarked, withInlineOptions } from "./choice-items.js";
import { keyOf } from "./columns.js";
import { readGoldAnswer } from "./gold-answer.js";
import { areNumbers, formatFor, formatNamed, refuseUnscorable } from "./open-answers.js";
import { asNumbers, asOpen } from "./open-items.js";
import { readOptions } from "./options.js";
import { type Answered, misfitFlag, NAME_THE_OPTIONS, type Row, type Source, type Unanswered } from "./rows.js";
import { Field } from "./table.js";
import { askAbout, furtherLabel, truthOptions } from "./truth-answers.js";

/** The answers of rows that have no column of options. */
function withoutOptionColumns(rows: Row[], source: Source): Answered {
  const { columns, layout, bad, like } = source;
  const golds = rows.map(({ gold }) => gold);
  const texts = golds.map(({ text }) => text);
  const given = formatNamed(layout.answers);
  if (given === NUMBER || (!layout.answers && (like?.format ?? NUMBER) === NUMBER && areNumbers(golds)))
    return asNumbers(rows, source);
  if (like?.format && like.format !== NUMBER) return asOpen(rows, like.format, source);
  if (layout.answers === "expression" && given) return asOpen(rows, given, source);

  const placedAmong = (options: string[]) => {
    const known = options.map(folded);
    return { options, indexes: texts.map((text) => known.indexOf(folded(text))) };
  };
  const statements = keyOf(columns.question) === "conclusion";
  const isIndex = layout.answers?.startsWith("index") ?? false;
  const inline = layout.columns?.options === "" || statements ? undefined : withInlineOptions(rows, source, false);
  const truth = like?.labels ? undefined : truthOptions(texts, statements);
  if (inline && !isIndex) return { items: asChoices(inline, columns.question, source).items };
  if (truth && !(given && truth.indexes.includes(-1))) {
    const further = !statements && furtherLabel(rows.filter((_, at) => truth.indexes[at] === -1));
    const labels = further ? [...truth.options, further] : undefined;
    const items = asLabels(rows, labels ? placedAmong(labels) : truth, bad);
    return {
      items: statements ? items.map((item) => ({ ...item, question: askAbout(item.question) })) : items,
      labels,
    };
  }
  if (given) return asOpen(rows, given, source);
  if (layout.answers) throw misfitFlag(source, "has no options", `${NAME_THE_OPTIONS}.`);

  const hasAliases = columns.aliases !== undefined || golds.some(({ others }) => others.length > 0);
  if (!like?.labels) refuseUnscorable(golds);
  const closed = like?.labels ? placedAmong(like.labels) : !hasAliases && closedSetOf(texts);
  return closed
    ? { items: asLabels(rows, closed, bad), labels: closed.options }
    : asOpen(rows, formatFor(golds), source);
}

export function readAnswers(unanswered: Unanswered[], source: Source): Answered {
  if (isMarked(source)) return asMarked(unanswered, source);
  const { table, columns, bad } = source;
  const [first] = columns.options;
  const inQuestion = columns.options.length === 1 && first === columns.question;
  const rows = bad.keep(unanswered, ({ row, item }) => ({
    row,
    item,
    gold: readGoldAnswer(new Field(table, row, columns.answer)),
    options: inQuestion ? undefined : readOptions(columns.options.map((column) => new Field(table, row, column))),
  }));
  if (inQuestion) return asChoices(withInlineOptions(rows, source, true) ?? rows, columns.question, source);
  return first && rows.some(({ options }) => options)
    ? asChoices(rows, first, source)
    : withoutOptionColumns(rows, source);
}
