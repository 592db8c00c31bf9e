import { readList } from "../../src/tasks/file/read-lists.js";
import { loadTasks } from "../../src/tasks/registry.js";
import { temporaryFile } from "./files.js";

export const jsonLines = (rows) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

export const readItems = async (path, layout = {}) => (await readList(path, layout)).items;

export const itemsOf = (name, content, layout = {}) => readItems(temporaryFile(name, content), layout);

/** The items of a JSON Lines file whose rows have a question besides what is given. */
export const itemsOfRows = (rows, layout = {}) =>
  itemsOf("a.jsonl", jsonLines(rows.map((row) => ({ question: "q", ...row }))), layout);

export const answersOf = async (items) => (await items).map(({ answer }) => answer);

/** The tasks that a source gives, and what is said in loading them. */
export async function load(source, settings = {}, options = {}) {
  const notices = [];
  const onEvent = ({ message }) => notices.push(message);
  const tasks = await loadTasks([source], { seed: 0, shots: [0], ...settings }, { ...options, onEvent });
  return { tasks, task: tasks[0], items: tasks[0].items(), said: notices.join("\n") };
}

export const loadRows = (rows, settings = {}) => load(temporaryFile("a.jsonl", jsonLines(rows)), settings);

/** The text of each item's right option. */
export const rightOptions = (items) => items.map(({ options, answer }) => options[answer.charCodeAt(0) - 65]);
