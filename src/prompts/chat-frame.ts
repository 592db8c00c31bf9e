import { Template } from "@huggingface/jinja";
import type { ChatTemplate } from "../engines/engine.js";
import { DocotError, messageOf } from "../errors.js";

/** What a model's format puts around the user's message, up to where the model's own turn begins. */
export interface ChatFrame {
  chat: boolean;
  before: string;
  after: string;
}

const MESSAGE = "DOCOT-USER-MESSAGE";

// Some templates print today's date, which would make tomorrow's prompts differ from today's.
const PINNED_DATE: Record<string, string> = {
  Y: "2024",
  y: "24",
  m: "07",
  d: "26",
  b: "Jul",
  B: "July",
  A: "Friday",
  a: "Fri",
  H: "00",
  M: "00",
  S: "00",
};
const pinnedDate = (format: string) =>
  format.replace(/%-?(\w)/g, (code, letter: string) => PINNED_DATE[letter] ?? code);

/** Only the user's turn goes through the template: templates trim, move or delete text in an assistant's turn. */
export function chatFrame(template: ChatTemplate | null, model: string): ChatFrame {
  if (!template) return { chat: false, before: "", after: "\n" };
  const remedy = "Mend the chat template in the model's files.";
  let rendered: string;
  try {
    rendered = new Template(template.source.replaceAll("strftime_now", "pinned_date")).render({
      messages: [{ role: "user", content: MESSAGE }],
      add_generation_prompt: true,
      bos_token: template.bos,
      eos_token: template.eos,
      pinned_date: pinnedDate,
    });
  } catch (error) {
    throw new DocotError(`The chat template of ${model} fails: ${messageOf(error)}.`, remedy);
  }
  const [before = "", after, ...more] = rendered.split(MESSAGE);
  if (after === undefined || more.length > 0) {
    throw new DocotError(`The chat template of ${model} does not print the user's message exactly once.`, remedy);
  }
  return { chat: true, before, after };
}
