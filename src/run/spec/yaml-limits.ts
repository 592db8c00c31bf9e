import { type CST, Lexer, type LineCounter, Parser } from "yaml";
import { isRecord } from "../../base/fields.js";
import { LIMITS } from "../../base/limits.js";

const hasTooManyKeys = (token: CST.Token) =>
  (token.type === "block-map" || (token.type === "flow-collection" && token.start.source === "{")) &&
  // The last item may be only a comment, or what follows a comma.
  token.items[LIMITS.keys]?.key !== undefined;

/** Where the text first passes a limit, if it does. Parsing it whole would take minutes, or gigabytes and the stack. */
export function limitPassed(
  text: string,
  lines: LineCounter,
): { limit: "nesting" | "keys"; offset: number } | undefined {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    // The stack also holds the document and a scalar.
    if (parser.stack.length > LIMITS.nesting + 2) return { limit: "nesting", offset: parser.offset };
    if (parser.stack.some(hasTooManyKeys)) return { limit: "keys", offset: parser.offset };
  }
  return undefined;
}

/** Aliases can nest further than the text does, and endlessly inside their own anchor. */
export function isTooDeep(value: unknown): boolean {
  let level = new Set([value].filter(isRecord));
  for (let depth = 0; level.size > 0; depth++) {
    if (depth >= LIMITS.nesting) return true;
    level = new Set([...level].flatMap((record) => Object.values(record).filter(isRecord)));
  }
  return false;
}
