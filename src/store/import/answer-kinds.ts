import { areNumbers, formatFor } from "../../tasks/file/open-answers.js";
import type { AnswerFormat } from "../../tasks/formats/format.js";
import { formatOf } from "../../tasks/formats/formats.js";
import { NUMBER } from "../../tasks/formats/number.js";
import type { ExportedRow } from "./exported-rows.js";

type Gold = { text: string; isNumber: boolean; isChoice: boolean };

/** For lines that name no `answerFormat`: whether a task's gold answers are expressions or text, told as a file's are. */
export class AnswerKinds {
  readonly #golds = new Map<string, Map<string, Gold>>();

  note({ task, item, gold, answerFormat }: ExportedRow, hasOptions: boolean): void {
    if (answerFormat) return;
    const golds = this.#golds.get(task) ?? new Map<string, Gold>();
    const bare = NUMBER.normalise(gold);
    const isChoice = hasOptions || /^[A-Z]$/.test(bare);
    if (!golds.get(item)?.isChoice) golds.set(item, { text: gold, isNumber: NUMBER.accepts(bare), isChoice });
    this.#golds.set(task, golds);
  }

  /** By task, for those that are neither of numbers nor of options. */
  formats(): Map<string, AnswerFormat> {
    const formats = new Map<string, AnswerFormat>();
    for (const [task, golds] of this.#golds) {
      const open = [...golds.values()].filter(({ isChoice }) => !isChoice);
      if (open.length > golds.size / 2 && !areNumbers(open)) formats.set(task, formatFor(open));
    }
    return formats;
  }
}

/** The row with its answers spelt as its kind's reader spells them. */
export function spelledAs(inferred: AnswerFormat | undefined, written: ExportedRow): ExportedRow {
  const row = { ...written, answerFormat: written.answerFormat ?? inferred?.name };
  const { normalise } = formatOf(row);
  const { gold, aliases, answer } = row;
  return { ...row, gold: normalise(gold), aliases: aliases?.map(normalise), answer: answer && normalise(answer) };
}
