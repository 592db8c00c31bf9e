import { letterOf } from "../../tasks/answers/letters.js";
import { type Asked, askedOf } from "../../tasks/asked.js";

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
