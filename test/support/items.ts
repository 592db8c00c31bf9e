import { readList } from "../../src/tasks/file/read-lists.js";
import { temporaryFile } from "./files.js";

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const readItems = async (path, layout = {}) => (await readList(path, layout)).items;

export const itemsOf = (name, content, layout = {}) => readItems(temporaryFile(name, content), layout);

/** The items of a JSON Lines file whose rows have a question besides what is given. */
export const itemsOfRows = (rows, layout = {}) =>
  itemsOf("a.jsonl", jsonLines(rows.map((row) => ({ question: "q", ...row }))), layout);

export const answersOf = async (items) => (await items).map(({ answer }) => answer);
