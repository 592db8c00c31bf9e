import { Template } from "@huggingface/jinja";
import { DocotError, messageOf } from "../base/errors.js";
import { CHANNELS, closingOf, marksIn, THINK, type ThinkMarks } from "../base/thinking.js";
import { controlLookalikesIn, turnOpensWithSpace } from "./control-tokens.js";
import type { ChatTemplate, EngineInfo } from "./engine.js";

/** What Python's Jinja has and the JavaScript one lacks, written another way. */
const REWRITES: [RegExp, string][] = [
  // K2 Horizon
  [/\bsameas (true|false)\b/g, "$1"],
  // Hunyuan 3
  [/('[^'{}]*\{\}[^'{}]*')\.format\((\w+)\)/g, "($1 | replace('{}', $2))"],
  // Functionary filters tools that are none, and Muse looks none up in a table.
  [/\btools(?= *\| *(select|reject)attr)/g, "(tools or [])"],
  [/\b(\w+) in \1_map\b/g, "($1 is not none and $&)"],
  // Seed-OSS has a table with numbers for keys.
  [/^( *)(\d+)(?=: +\d+,?$)/gm, "$1'$2'"],
  [/\bthinking_budget <= k\b/g, "$& | int"],
];

/** A template that renders as it stands is never rewritten. */
export function renderJinja(source: string, variables: Record<string, unknown>): string {
  try {
    return new Template(source).render(variables);
  } catch {
    const rewritten = REWRITES.reduce((text, [pattern, replacement]) => text.replace(pattern, replacement), source);
    // transformers always defines these two.
    return new Template(rewritten).render({ tools: null, documents: null, ...variables });
  }
}

/** What a model's format puts around the user's message, up to where the model's own turn begins. */
interface Frame {
  before: string;
  after: string;
  /** The space that a prefill must begin with, if the model's own turn would. */
  turnSpace?: string;
}

/** For a thinking model, its turn begins after an empty think block. */
export interface ChatFrame extends Frame {
  chat: boolean;
  /** Whether the model's turn may be begun for it. */
  canContinue: boolean;
  /** If thinking is what is tested: the frame that ends inside the think block. */
  thinking?: Frame & { marks: ThinkMarks };
}

export interface FrameChoice {
  chat?: "auto" | "off";
  thinking?: "auto" | "on" | "off";
}

const MESSAGE = "DOCOT-USER-MESSAGE";
const REMEDY =
  "docot needs one that takes a single text message and no tools. Put it in the checkpoint's chat_template.jinja, or name its file as \"template\" in a server's entry, or use --chat off.";

// Some templates print today's date, which would make tomorrow's prompts differ from today's.
// biome-ignore format: a table
const PINNED_DATE: Record<string, string> = {
  Y: "2024", y: "24", m: "07", d: "26", b: "Jul", B: "July", A: "Friday", a: "Fri", H: "00", M: "00", S: "00",
};
const pinnedDate = (format: string) =>
  format.replace(/%-?(\w)/g, (code, letter: string) => PINNED_DATE[letter] ?? code);

/** Only the user's turn goes through the template: templates trim, move or delete text in an assistant's turn. */
function render(template: ChatTemplate, model: string, thinking?: boolean): Frame {
  let rendered: string;
  try {
    rendered = renderJinja(template.source.replaceAll("strftime_now", "pinned_date"), {
      messages: [{ role: "user", content: MESSAGE }],
      add_generation_prompt: true,
      bos_token: template.bos,
      eos_token: template.eos,
      pinned_date: pinnedDate,
      // DeepSeek's later templates use the shorter name.
      ...(thinking !== undefined && { enable_thinking: thinking, thinking }),
    });
  } catch (error) {
    throw new DocotError(`The chat template of ${model} fails: ${messageOf(error).replace(/\.$/, "")}.`, REMEDY);
  }
  const [before = "", after, ...more] = rendered.split(MESSAGE);
  if (after === undefined || more.length > 0) {
    throw new DocotError(`The chat template of ${model} does not print the user's message exactly once.`, REMEDY);
  }
  return { before, after, ...(turnOpensWithSpace(before, after) && { turnSpace: " " }) };
}

/** Words may follow the start, but no other mark: a template may speak of the block before the model's turn. */
const isOpen = (text: string, { start, end }: ThinkMarks) =>
  text.lastIndexOf(start) > text.lastIndexOf(end) &&
  controlLookalikesIn(text.slice(text.lastIndexOf(start) + start.length)).length === 0;
const isShut = (text: string, { end }: ThinkMarks) => text.trimEnd().endsWith(end);

/** Mentioning marks is not enough: models that do not think share templates with those that do. */
function ownMarks(template: ChatTemplate, model: string, usual: Frame): ThinkMarks | undefined {
  const { source } = template;
  if (usual.after.endsWith("<|start|>assistant") && source.includes("channel")) return CHANNELS;
  if (!/think|thought|reasoning|scratchpad/i.test(source)) return undefined;
  const [on, off] = [render(template, model, true).after, render(template, model, false).after];
  const said = usual.before + usual.after;
  return (
    marksIn(on + off).find((marks) => isOpen(on, marks) || (isShut(off, marks) && !isShut(on, marks))) ??
    // These leave it to the model to open the block: a prompt that asks for one, and the first DeepSeek-R1s.
    marksIn(said).find((marks) => said.includes(marks.start) && !isShut(said, marks)) ??
    (on.endsWith("<｜Assistant｜>") ? marksIn(source)[0] : undefined)
  );
}

/** The block is left empty. Words that a template puts there, such as "Okay,", would run into fixed reasoning. */
function opened({ before, after }: Frame, marks: ThinkMarks): Frame {
  const { start, end, gap } = marks;
  if (after.trimEnd().endsWith(start.trim())) return { before, after };
  const unshut = isShut(after, marks) ? after.slice(0, after.lastIndexOf(end)) : after;
  const turn = isOpen(unshut, marks) ? unshut.slice(0, unshut.lastIndexOf(start)) : unshut;
  return { before, after: turn + start + gap };
}

const shut = (frame: Frame, marks: ThinkMarks): Frame =>
  isShut(frame.after, marks) ? frame : { before: frame.before, after: opened(frame, marks).after + closingOf(marks) };

export function chatFrame(
  { template, chatOnly }: Pick<EngineInfo, "template" | "chatOnly">,
  model: string,
  { chat = "auto", thinking = "auto" }: FrameChoice = {},
): ChatFrame {
  const canContinue = !chatOnly;
  if (!template || chat === "off") return { chat: false, canContinue, before: "", after: "\n" };
  const usual = render(template, model);
  const insisted = thinking === "on" ? (marksIn(template.source)[0] ?? THINK) : undefined;
  const marks = chatOnly ? undefined : (ownMarks(template, model, usual) ?? insisted);
  if (!marks) return { chat: true, canContinue, ...(thinking === "off" ? render(template, model, false) : usual) };
  const frame = { chat: true, canContinue, ...shut(render(template, model, false), marks) };
  return thinking === "off"
    ? frame
    : { ...frame, thinking: { ...opened(render(template, model, true), marks), marks } };
}
