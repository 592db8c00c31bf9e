import { LIMITS } from "./limits.js";

class TooDeep extends RangeError {
  constructor() {
    super(`the nesting is deeper than the limit of ${LIMITS.nesting} levels`);
  }
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let before = at - 1;
    while (text[before] === "\\") before--;
    if ((at - before) % 2 === 1) return at;
  }
  return text.length;
}

/** For all JSON that comes from outside. JSON.parse takes any depth, which costs gigabytes or overflows the stack later. */
export function parseJson(text: string): unknown {
  for (let at = 0, depth = 0; at < text.length; at++) {
    const sign = text[at];
    if (sign === '"') at = endOfString(text, at);
    else if (sign === "]" || sign === "}") depth--;
    else if ((sign === "[" || sign === "{") && ++depth > LIMITS.nesting) throw new TooDeep();
  }
  return JSON.parse(text);
}

/** The value, or why there is none. The parser's own message is left out, since it quotes text that may be secret. */
export function tryJson(text: string): { json?: unknown; fault?: string } {
  try {
    return { json: parseJson(text) };
  } catch (error) {
    return { fault: error instanceof TooDeep ? error.message : "not JSON" };
  }
}
