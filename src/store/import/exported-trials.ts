import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { RunOptions } from "../../base/events.js";
import { endsInsideBlock } from "../../base/thinking.js";
import { builtInArm, isHandedReasoning } from "../../design/arms.js";
import { itemKey, type StoredTrial, scoresOf } from "../../design/trial.js";
import { CUSTOM } from "../../tasks/formats/custom.js";
import { type AnswerFormat, equalityFor, sameAnswer } from "../../tasks/formats/format.js";
import { formatOf, mustBeNamed } from "../../tasks/formats/formats.js";
import { JsonLog } from "../json-log.js";
import { progressOf } from "../progress.js";
import { AnswerKinds, spelledAs } from "./answer-kinds.js";
import { type ExportedRow, exportedRows, placeText } from "./exported-rows.js";
import { askedIn, handedTo, hintIn, listedOptions } from "./from-prompt.js";
import type { Sink } from "./sink.js";
import { isArmName } from "./unknown-arms.js";

type Asked = Pick<StoredTrial, "question" | "guessed" | "options" | "cluster">;

const OPTIONS_OF_TASK = new Map([
  ["proofwriter", ["True", "False", "Unknown"]],
  ["deduction", ["True", "False", "Unknown"]],
  ["folio", ["True", "False", "Uncertain"]],
  ["logiqa", ["", "", "", ""]],
]);
const UNKNOWN_OPTIONS: string[] = Array(26).fill("");

/** The item's wording as far as one row tells it, and how far that can be trusted. */
function askedInRow({ question, options, cluster, prompt = "", arm: name, shots }: ExportedRow) {
  if (question) return { trust: 4, asked: { question, options, cluster } };
  // The other arms' prompts end in reasoning, which may restate the question in its own way.
  const arm = builtInArm(name);
  const bare = arm !== undefined && !isHandedReasoning(arm) && !arm.instruction;
  const found = askedIn(prompt);
  const asked = found ?? { question: bare && shots === 0 ? prompt : "" };
  return {
    trust: (found ? 2 : 0) + Number(bare),
    asked: {
      ...asked,
      guessed: true,
      options: options ?? found?.options ?? listedOptions(prompt),
      cluster: cluster ?? found?.cluster,
    },
  };
}

/** Of the gold answer, only its kind reaches the reader: a letter means that there are options. */
function withOptions(asked: Asked, { gold, task, answerFormat }: ExportedRow): Asked {
  if (mustBeNamed(answerFormat)) return answerFormat === CUSTOM.name ? asked : { ...asked, options: undefined };
  if (!/^[A-Z]$/.test(gold)) return { ...asked, options: undefined };
  return { ...asked, options: asked.options ?? OPTIONS_OF_TASK.get(task.replace(/:.*/, "")) ?? UNKNOWN_OPTIONS };
}

function trialOf(row: ExportedRow, asked: Asked): StoredTrial {
  const { model, task, shots, item, arm, gold, aliases, answerFormat, prompt, reply, answer, correct, outcome } = row;
  const hint = row.hint ?? (builtInArm(arm)?.instruction === "hint" ? hintIn(prompt ?? "") : undefined);
  const trial = {
    model,
    task,
    shots,
    item,
    arm,
    sample: row.sample || undefined,
    ...withOptions(asked, row),
    answerFormat,
    gold,
    aliases,
    prompt: prompt ?? null,
    handed: handedTo(arm, prompt, row.reasoning),
    hint,
  };
  if (outcome === "skipped" || outcome === "failed")
    return { ...trial, status: outcome, reason: row.reason ?? `${outcome} before the import` };
  const given = outcome === "unparsed" ? null : answer;
  const marked =
    correct ?? (given === undefined ? undefined : sameAnswer(given, gold, equalityFor(formatOf(row), trial)));
  const recorded =
    marked === undefined ? undefined : { answer: given === undefined && marked ? gold : given, correct: marked };
  const thinking = endsInsideBlock(prompt ?? "") && !endsInsideBlock(asked.question);
  const status = outcome === "truncated" ? outcome : "complete";
  return {
    ...trial,
    status,
    reply: reply ?? "",
    promptTokens: row.promptTokens,
    replyTokens: row.replyTokens,
    thinking: thinking || undefined,
    ...(row.given && { given: true, written: row.reasoning }),
    recorded,
    ...scoresOf(row),
  };
}

type Wordings = JsonLog<{ item: string; trust: number; asked: Asked }>;

/** Notes each item's most trusted wording and its gold answer, and gives the number of rows. */
async function survey(path: string, wordings: Wordings, kinds: AnswerKinds, options: RunOptions): Promise<number> {
  const advance = progressOf(`Checking ${path}`, "bytes", statSync(path).size, options);
  let rows = 0;
  for await (const { row, bytesRead } of exportedRows(path, options)) {
    const [item, wording] = [itemKey(row), askedInRow(row)];
    if (wording.trust > (wordings.find(item)?.trust ?? -1)) wordings.append({ item, ...wording });
    kinds.note(row, wording.asked.options !== undefined);
    rows++;
    advance(bytesRead);
  }
  return rows;
}

async function addTrials(
  path: string,
  wordings: Wordings,
  formats: Map<string, AnswerFormat>,
  sink: Sink,
  advance: (done: number) => void,
  { onEvent }: RunOptions,
) {
  const left = new Map<string, number>();
  const leaveOut = (why: string) => left.set(why, (left.get(why) ?? 0) + 1);
  let done = 0;
  for await (const { row: written, place } of exportedRows(path)) {
    const row = spelledAs(formats.get(written.task), written);
    const asked = wordings.find(itemKey(row))?.asked ?? { question: "" };
    const message = isArmName(row.arm) && sink.unknownArms.note(row, placeText(place));
    if (message) onEvent?.({ type: "notice", message });
    if (!isArmName(row.arm))
      leaveOut(`"${row.arm}" cannot name an arm: use up to 60 letters, digits and hyphens, a letter first`);
    else if (!sink.add(trialOf(row, asked), place)) leaveOut("they repeat an earlier line");
    if (row.stop) sink.stops.note(row, row.stop, placeText(place));
    if (row.columns) sink.keepColumns({ task: row.task, item: row.item, columns: row.columns });
    advance(++done);
  }
  for (const [why, count] of left) sink.skip(`${path} (${count} lines)`, why);
}

/**
 * Imports what `docot export` writes. The files are read twice, since an item's wording may be on any of its lines, and a
 * task's kind of answer shows only in all of them. The wordings wait on disk meanwhile.
 */
export async function importExported(paths: string[], sink: Sink, options: RunOptions): Promise<void> {
  const file = join(sink.folder, "wordings.jsonl");
  const wordings: Wordings = new JsonLog(file, { schema: z.any(), keyOf: ({ item }) => item, remedy: "" }, "append");
  try {
    const [kinds, sizes] = [new AnswerKinds(), new Map<string, number>()];
    for (const path of paths) sizes.set(path, await survey(path, wordings, kinds, options));
    const formats = kinds.formats();
    for (const [task, { name }] of formats) {
      const message = `The gold answers of ${task} are not all numbers, so its lines are read with "answerFormat": "${name}".`;
      options.onEvent?.({ type: "notice", message });
    }
    for (const [path, rows] of sizes) {
      if (rows === 0) sink.skip(path, "it is empty");
      await addTrials(path, wordings, formats, sink, progressOf(`Importing ${path}`, "trials", rows, options), options);
    }
  } finally {
    wordings.close();
    rmSync(file);
  }
}
