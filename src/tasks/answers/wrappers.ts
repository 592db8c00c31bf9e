// What a model wraps its answer in comes off here, before any kind of answer is read.
import { type Box, boxesIn } from "./boxed.js";
import { rationalIn } from "./maths/rational.js";
import { tidyExpression } from "./maths/tidy.js";

/** As long as `<answer>`. Unlike "Answer:", which may only head the working, it is sure to give the answer. */
export const UNWRAPPED = "Answer= ";

// Models seldom escape their JSON well, so a string ends at the quote that ends its field.
const QUOTED_VALUE = String.raw`(["'])((?:\\.|[^\\\n]){0,1000}?)\2(?=[ \t]{0,9}(?:[}\x60\r\n]|\\\]|,\s{0,40}["'}\r\n]|,?$))`;
const BARE_VALUE = String.raw`(?![\s"'{])([^\n]{1,1000}?)(?=, ?\1\w{1,40}\1:|,? ?\}?[ \t\r]{0,9}(?:\n|$))`;
const JSON_FIELD = new RegExp(
  String.raw`(["'])(?:final[_ ]?)?answer\1 ?:\s{0,20}(?:${QUOTED_VALUE}|${BARE_VALUE})[,}]?`,
  "gi",
);
const BLANK = /^(?:[\s_.]*|null)$/;
/** `<<answer>>` is the template's blank, and "in <answer> tags" only speaks of them. */
const TAG = /(?<!<)<answer>(?!>| ?tags?\b| ?(?:and )?<\/)|<\/answer>/gi;
const QUOTED =
  /(?=["“'‘])(?<=^\s{0,9}|\banswer(?: is:?|:)[*` ]{1,5}).([^"“”\n]{1,500}?)["”'’](?=[*`]{0,2}(?:\.? {0,9}(?:[\r\n]|$)|\. |,? (?:because|since|which)\b))/gi;
const JOINS_BOXES = /^1, ?(?:[a-z](?:_\S+)? ?= ?)?2$/;
const LONGEST_JOINT = 60;

/** The `\f` of a careless `\frac` is no form feed. */
const unescaped = (json: string) =>
  json.replace(/\\(?:u([\da-f]{4})|(["'\\/])|n(?![a-z]))/gi, (_, code?: string, mark = " ") =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : mark,
  );

/** A line of the same length as what it replaces. */
const inPlaceOf = (wrapped: string, text: string) => `${text.padEnd(wrapped.length - 1)}\n`;

const byValue = (latex: string) => rationalIn(tidyExpression(latex)) ?? latex;

/** "\boxed{1} and \boxed{2}" is one answer, a list. */
function withBoxesJoined(reply: string): string {
  const lists: Box[][] = [];
  for (const box of boxesIn(reply)) {
    const last = lists.at(-1)?.at(-1);
    const joint = last && box.start - last.end < LONGEST_JOINT && reply.slice(last.end, box.start);
    if (joint && JOINS_BOXES.test(tidyExpression(`1 ${joint} 2`))) lists.at(-1)?.push(box);
    else lists.push([box]);
  }
  let [text, done] = ["", 0];
  for (const list of lists) {
    const [start = 0, end = 0] = [list[0]?.start, list.at(-1)?.end];
    const contents = list.map(({ content }) => content);
    // "\boxed{0.5} or \boxed{1/2}" says one thing twice.
    if (list.length === 1 || new Set(contents.map(byValue)).size === 1) continue;
    text += reply.slice(done, start) + `\\boxed{${contents.join(", ")}}`.padEnd(end - start);
    done = end;
  }
  return text + reply.slice(done);
}

/**
 * The reply with `"answer": "8"` and `<answer>8</answer>` as "Answer= 8", and without the quotes round an answer. All else
 * keeps its place, so that reasoning can be cut from the reply as it was written.
 */
export function withoutWrappers(reply: string): string {
  return withBoxesJoined(reply)
    .replace(QUOTED, " $1 ")
    .replace(JSON_FIELD, (field, _key, _quote, quoted?: string, bare = "") => {
      const value = unescaped(quoted ?? bare);
      return inPlaceOf(field, `${UNWRAPPED}${BLANK.test(value) ? "n/a" : value}`);
    })
    .replace(TAG, (tag) => (tag.includes("/") ? inPlaceOf(tag, "") : UNWRAPPED));
}
