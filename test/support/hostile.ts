import fc from "fast-check";
import { importRows, rowsOf } from "./imported.js";

const PIECES = [
  ..."\\{}$&#^_~%<>|`'\"*[]()!@=+-:;,. \t\n\r\0\x07\x08\x1b\x7f\x85\x9b\u2028\u202e\u2066\u200f",
  ...["\\input{x}", "\\end{document}", "^^M", "<b>", "&amp;", "[a](b)", "http://a.example", "www.a.example", "\x1b[2J"],
  ...["a", "1", "é", "ß", "α", "задача", "数学", "😀", "＝", "e\u0301", "\ud800"],
];

export const hostileText = fc.oneof(
  fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join("")),
  fc.string({ unit: "binary" }),
);

/** Every piece, inside a name that survives trimming. */
export const HOSTILE_NAME = `=${PIECES.slice(0, -1).join("")}.`;

/** The characters of a text that a terminal would obey. */
export const activeIn = (text) =>
  [...text].filter((character) => {
    const code = character.codePointAt(0);
    const isControl = (code < 0x20 && !"\n\t".includes(character)) || (code >= 0x7f && code <= 0x9f);
    return isControl || /[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/.test(character);
  });

/** Two models' runs, with that name wherever a user or a model can write. */
export function hostileRun() {
  const arms = {
    cot: () => ({ answer: "-3", reply: HOSTILE_NAME, prompt: HOSTILE_NAME }),
    control: () => ({ answer: HOSTILE_NAME, prompt: `${HOSTILE_NAME}\ncontrol` }),
    corrupt: (index) => (index === 0 ? { outcome: "failed", reply: null, reason: HOSTILE_NAME } : 2),
  };
  const about = (model) => (index) => ({ model, task: HOSTILE_NAME, question: `${HOSTILE_NAME} ${index}`, gold: -3 });
  return importRows([HOSTILE_NAME, "plain"].flatMap((model) => rowsOf(3, arms, about(model))));
}
