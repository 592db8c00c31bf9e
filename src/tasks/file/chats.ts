// Columns that hold a list of chat messages, as the prompts of training data do.
import { unpacked } from "./literal.js";
import { member } from "./options.js";
import { Struct, type Table, type Value } from "./table.js";

interface Message {
  role: "system" | "user" | "assistant";
  text: string;
}

const ROLES = new Map<unknown, Message["role"]>([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["gpt", "assistant"],
]);
const ROWS_SAMPLED = 50;
const CHATML_TURN = /<\|im_start\|>(\w+)\n(.*?)<\|im_end\|>/gs;
/** docot's own instruction gives the model a role and a way to reply, and the arms vary it. */
const SETS_ROLE_OR_FORMAT = /^you are\b|<think>|\\boxed|step.by.step/i;

/** Nothing if it holds more than text, such as an image. */
function textOf(content: Value): string | undefined {
  const parts = [content].flat().map((part) => (part instanceof Struct ? part.get("text") : part));
  return parts.every((part) => typeof part === "string") ? parts.join("\n") : undefined;
}

const roleOf = (entry: Value | undefined) =>
  entry instanceof Struct ? ROLES.get(member(entry, /^(role|from)$/)) : undefined;
export const isChat = (cell: Value) => Array.isArray(cell) && roleOf(cell[0]) !== undefined;

function messagesIn(cell: Value): Message[] | undefined {
  const messages = [cell].flat().flatMap((entry) => {
    const text = entry instanceof Struct ? textOf(member(entry, /^(content|value)$/)) : undefined;
    // Some trainers put a whole chat, with its template applied, into one message.
    const turns = text?.startsWith("<|im_start|>") ? [...text.matchAll(CHATML_TURN)] : [];
    if (turns.length === 0) return { role: roleOf(entry), text: text?.trim() };
    return turns.map(([, role, said]) => ({ role: ROLES.get(role), text: said?.trim() }));
  });
  return messages.every((one): one is Message => one.role !== undefined && one.text !== undefined)
    ? messages
    : undefined;
}

/** The messages as one text. Only a dialogue needs its speakers named. */
function asked(messages: Message[]): string {
  const isDialogue = messages.some(({ role }) => role === "assistant");
  const speakers = { system: "", user: "User: ", assistant: "Assistant: " };
  return messages.map(({ role, text }) => (isDialogue ? speakers[role] : "") + text).join("\n\n");
}

function unfoldColumn({ rows, columns }: Table, name: string): void {
  const chats = rows.flatMap((row) => {
    const cell = row.get(name) ?? null;
    const messages = messagesIn(unpacked(cell));
    // A printed chat that cannot be read must not pass for a question. As a list, it is refused.
    if (!messages && typeof cell === "string" && /\[\s*\{\s*['"]/.test(cell)) row.set(name, [cell]);
    return messages ? { row, messages } : [];
  });
  const systems = chats.map(({ messages: [first, second] }) => (second && first?.role === "system" ? first.text : ""));
  const [shared = "", ...others] = new Set(systems.filter(Boolean));
  const isInstruction = others.length === 0 && SETS_ROLE_OR_FORMAT.test(shared);
  for (const [at, { row, messages }] of chats.entries()) {
    const system = isInstruction && systems[at] ? messages.shift() : undefined;
    const reply = messages.at(-1)?.role === "assistant" ? messages.pop() : undefined;
    row.set(name, asked(messages));
    for (const { role, text } of [system ?? [], reply ?? []].flat()) {
      row.set(`${name}.${role}`, text);
      if (!columns.includes(`${name}.${role}`)) columns.push(`${name}.${role}`);
    }
  }
}

/**
 * Turns each chat into the text that it asks. A closing reply goes to a column of its own, such as "prompt.assistant", and
 * so does a system message that all rows share and that only sets a role or a format.
 */
export function unfoldChats(table: Table): void {
  const sample = table.rows.slice(0, ROWS_SAMPLED);
  const holdsChats = (name: string) => sample.some((row) => isChat(unpacked(row.get(name) ?? null)));
  for (const name of table.columns.filter(holdsChats)) unfoldColumn(table, name);
}
