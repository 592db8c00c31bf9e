import { Lexer, type LineCounter, Parser } from "yaml";
import { isRecord } from "../../base/fields.js";
import { LIMITS } from "../../base/limits.js";

/** Where the text first nests too deeply, if it does. Parsing it whole would take gigabytes, and overflow the stack. */
export function tooDeepAt(text: string, lines: LineCounter): number | undefined {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    // The stack also holds the document and a scalar.
    if (parser.stack.length > LIMITS.nesting + 2) return parser.offset;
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
