import type { RunOptions } from "../../base/events.js";
import { readBytes } from "../../base/files/bytes.js";
import { parseDelimited } from "../../base/files/delimited.js";
import { decodeText } from "../../base/files/text.js";
import { hasQuestionAndAnswer, headerRemedy } from "./columns.js";
import { jsonRows } from "./json-rows.js";
import type { Layout } from "./layout.js";
import { isBlank, Struct, structAt, type Table } from "./table.js";

const ENCODING_REMEDY = "give the file's encoding, as in --encoding windows-1250, or save it as UTF-8";

/** An object's members become columns too, named as in "question.stem". */
function tableOf(path: string, unit: Table["unit"], all: Struct[]): Table {
  const rows = all.filter((row) => ![...row.values()].every(isBlank));
  const columns = new Set<string>();
  for (const row of rows) {
    // The loop also meets the entries that it adds, and so goes down every level.
    for (const [name, cell] of row) {
      columns.add(name);
      if (cell instanceof Struct) for (const [key, part] of cell) row.set(`${name}.${key}`, part);
    }
  }
  return { path, unit, columns: [...columns], rows };
}

/** Text copied from a chat comes in a Markdown fence. Its first line stays, empty, to keep the lines' numbers. */
const unfenced = (text: string) => text.match(/^```\w*(\n.*)\n```\s*$/s)?.[1] ?? text;

/** The content tells the format, since names mislead: LogiQA's JSON Lines are in a .txt file. */
export async function readTable(path: string, layout: Layout, onEvent?: RunOptions["onEvent"]): Promise<Table> {
  const { columns: mapped = {}, encoding } = layout;
  const bytes = readBytes(path);
  if (bytes.toString("latin1", 0, 4) === "PAR1") {
    const { parquetRows } = await import("./parquet-rows.js");
    return tableOf(path, "row", await parquetRows(bytes, path));
  }
  const text = unfenced(decodeText(bytes, path, { encoding, onEvent, remedy: ENCODING_REMEDY }));
  const isHeader = (names: string[]) => hasQuestionAndAnswer(names, mapped);
  if (/^\s*(?:\{|\[\s*[{[\]])/.test(text) || (/\.(nd)?jsonl?(\.gz)?$/i.test(path) && /^\s*[{[]/m.test(text))) {
    const { unit, rows } = jsonRows(text, path, isHeader);
    return tableOf(path, unit, rows);
  }
  const { columns, delimiter, rows } = parseDelimited(text, path, isHeader, headerRemedy(mapped));
  const structs = rows.map(({ line, values }) => structAt(line, Object.entries(values)));
  return { path, unit: "line", columns, rows: structs, commaLikely: delimiter !== "," };
}
