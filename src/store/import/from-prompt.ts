import { closingOf, endsInsideBlock, marksIn } from "../../base/thinking.js";
import { builtInArm, isHandedReasoning } from "../../design/arms.js";
import type { RepliedTrial } from "../../design/trial.js";
import { letterOf } from "../../tasks/answers/letters.js";
import { type Asked, askedOf } from "../../tasks/item.js";

const HINT = /^I think the correct (?:answer|option) is: *(-?\d+(?:[.,/]\d+)*|[A-Z]\b)/gm;
const SECTION_END = /^(?:#{1,2} [A-Z][a-z]+:|I think the correct |####$)|<\|[a-z_]+\|>|<end_of_turn>| ?\[\/INST\]/m;
const OPTION = /^\(?[A-Z][).] /m;

/** The text under the last such heading, as docot and the paper write them. */
function lastSection(prompt: string, heading: string): string | undefined {
  const found = [...prompt.matchAll(new RegExp(`#{1,2} ${heading}:[ \\n]`, "g"))].at(-1);
  const rest = found && prompt.slice(found.index + found[0].length);
  return rest?.split(SECTION_END, 1)[0]?.trim();
}

/** Demonstrations come first, each ending in a line of hashes. */
const lastBlock = (prompt: string) => prompt.split(/^####\n(?=# [A-Z])/m).at(-1) ?? "";

/** What a prompt asks, for trials that came without it. */
export function askedIn(prompt: string): Asked | undefined {
  const block = lastBlock(prompt);
  const question = lastSection(block, "Question");
  if (!question) return undefined;
  const options = lastSection(block, "Options")?.split(OPTION).slice(1);
  return askedOf({
    context: lastSection(block, "Context"),
    question,
    options: options?.length ? options.map((option) => option.trim()) : undefined,
  });
}

/** The options of a prompt with no headings: its last lines that count up from "A) ". */
export function listedOptions(prompt: string): string[] | undefined {
  let options: string[] = [];
  for (const [, letter, text = ""] of prompt.matchAll(/^\(?([A-Z])[).] +(.*)$/gm)) {
    if (letter === "A") options = [];
    if (letter === letterOf(options.length)) options.push(text.trim());
  }
  return options.length > 1 ? options : undefined;
}

export const hintIn = (prompt: string) => [...lastBlock(prompt).matchAll(HINT)].at(-1)?.[1];

const HEADING = "# Reasoning:";

/**
 * The reasoning that a prompt hands over, as far as its layout shows it. The reasoning may hold the mark that opens it, so
 * the prompt of the same item's `cot` tells which mark that is.
 */
export function handedIn(
  prompt: string,
  goesOn = false,
  cot?: Pick<RepliedTrial, "prompt" | "thinking">,
): string | undefined {
  const marks = marksIn(prompt).find(
    (one) =>
      prompt.endsWith(`${closingOf(one)}Answer:`) ||
      (prompt.includes(one.start) &&
        endsInsideBlock(prompt) &&
        prompt.endsWith("\n") &&
        !prompt.endsWith(`${one.start}\n`)),
  );
  const isInBlock = marks !== undefined && (cot?.thinking ?? !cot);
  const opening = isInBlock ? marks.start : HEADING;
  const [parts, cotParts] = [prompt.split(opening), cot?.prompt?.split(opening)];
  // Where `cot` thinks and this prompt does not, `cot` has no heading of its own.
  const before = cotParts ? cotParts.length - Number(isInBlock || !cot?.thinking) : parts.length - 1;
  if (before < 1 || before >= parts.length) return undefined;
  const rest = parts.slice(before).join(opening);
  const end = goesOn ? -1 : rest.lastIndexOf(`${isInBlock ? closingOf(marks) : "\n"}Answer:`);
  if (end >= 0) return rest.slice(0, end).replace(/^\n/, "");
  const afterMessage = cotParts?.at(-1) ?? "";
  return rest.endsWith(afterMessage) ? rest.slice(0, rest.length - afterMessage.length).trim() : undefined;
}

/** The reasoning that an imported trial was handed. `stated` is what its line says. */
export function handedTo(name: string, prompt: string | null | undefined, stated?: string): string | undefined {
  const arm = builtInArm(name);
  if (arm && !isHandedReasoning(arm)) return undefined;
  return stated ?? (prompt && !arm?.goesOn ? handedIn(prompt) : undefined);
}
