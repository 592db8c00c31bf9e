import { LIMITS } from "../../base/limits.js";
import { excerpt, Numeral, structAt, type Value } from "./table.js";

export class LiteralError extends Error {
  constructor(
    readonly line: number,
    problem: string,
  ) {
    super(problem);
  }
}

const SPACE = /(?:\s+|\/\/.*|\/\*[\s\S]*?\*\/)*/y;
/** Some of a string's inside. A pattern for all of it would overflow the stack on millions of characters. */
const INSIDE: Record<string, RegExp> = {
  '"': /(?:[^"\\\n]{1,100}|\\.){1,1000}/sy,
  "'": /(?:[^'\\\n]{1,100}|\\.){1,1000}/sy,
};
const NUMBER = /-?\d+(?:\.\d*)?(?:e[-+]?\d+)?(?![\w.-])/iy;
const WORD = /(?:true|false|null|none|nan|-?infinity)\b/iy;
const WORDS: Record<string, Value> = { true: "True", false: "False", null: null, none: null, nan: null };
const ESCAPE = /\\(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U000[\da-fA-F]{5}|.)/g;
const ESCAPED: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" };
const NUMPY_END = /(?:,\s*dtype=[^)]*)?\)/y;

/**
 * Reads JSON, and the lists that Python and NumPy print. JSON.parse would not do: on Node 20 it rounds long
 * integers, and it tells neither a row's line nor of a key that is given twice.
 */
class LiteralReader {
  private offset = 0;
  private line = 1;

  constructor(private readonly text: string) {}

  *values(): Generator<Value> {
    while (this.peek()) {
      yield this.value(0);
      this.skip(",");
    }
  }

  private take(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.offset;
    const taken = pattern.exec(this.text)?.[0];
    this.offset += taken?.length ?? 0;
    return taken;
  }

  private peek(): string | undefined {
    for (const character of this.take(SPACE) ?? "") if (character === "\n") this.line++;
    return this.text[this.offset];
  }

  private skip(sign: string): boolean {
    const found = this.peek() !== undefined && this.text.startsWith(sign, this.offset);
    if (found) this.offset += sign.length;
    return found;
  }

  private fail(expected: string): never {
    const rest = this.take(/.*/y);
    throw new LiteralError(this.line, `expected ${expected}, but found ${rest ? excerpt(rest) : "the end"}`);
  }

  private quoted(): string | undefined {
    const quote = this.peek() ?? "";
    const inside = INSIDE[quote];
    if (!inside) return undefined;
    const start = this.offset++;
    while (this.take(inside));
    if (this.text[this.offset] === quote) return this.text.slice(start + 1, this.offset++);
    this.offset = start;
    return undefined;
  }

  private string(): string | undefined {
    return this.quoted()?.replace(ESCAPE, (_, code: string) => {
      if (code.length > 1) return String.fromCodePoint(Number.parseInt(code.slice(1), 16));
      if (`"'/\\`.includes(code)) return code;
      if (ESCAPED[code]) return ESCAPED[code];
      throw new LiteralError(this.line, `the backslash in \\${code} is not doubled`);
    });
  }

  private value(depth: number): Value {
    if (depth > LIMITS.nesting) this.fail(`less nesting than the limit of ${LIMITS.nesting} levels`);
    if (this.skip("{")) return this.struct(depth + 1);
    if (this.skip("[")) return this.list("]", depth + 1);
    const string = this.string();
    if (string !== undefined) return string;
    const digits = this.take(NUMBER);
    if (digits) return new Numeral(digits);
    const word = this.take(WORD);
    if (word) return /infinity/i.test(word) ? word : (WORDS[word.toLowerCase()] ?? null);
    if (this.skip("(")) return this.list(")", depth + 1);
    if (!this.skip("array(")) this.fail("a value");
    const array = this.value(depth + 1);
    return this.take(NUMPY_END) ? array : this.fail('")"');
  }

  private list(end: string, depth: number): Value[] {
    const list: Value[] = [];
    while (!this.skip(end)) {
      list.push(this.value(depth));
      // NumPy prints a space in place of the comma.
      const spaced = /\s/.test(this.text[this.offset] ?? "");
      if (!this.skip(",") && !spaced && this.peek() !== end) this.fail(`"," or "${end}"`);
    }
    return list;
  }

  private struct(depth: number): Value {
    const struct = structAt(this.line);
    while (!this.skip("}")) {
      const key = (this.string() ?? this.take(NUMBER) ?? this.fail("a name in quotes")).trim();
      if (struct.has(key)) throw new LiteralError(this.line, `"${key}" is given twice`);
      if (!this.skip(":")) this.fail('":"');
      struct.set(key, this.value(depth));
      const line = this.line;
      if (this.skip(",") || this.peek() === "}") continue;
      if (this.line > line) throw new LiteralError(line, `"," or "}" is missing after the value of "${key}"`);
      this.fail('"," or "}"');
    }
    return struct;
  }
}

/** Every value in the text, one after another, as in JSON Lines. */
export const readLiterals = (text: string): Value[] => [...new LiteralReader(text).values()];

/** The list or object that a CSV cell spells out; any other cell as it is. */
export function unpacked(cell: Value): Value {
  if (typeof cell !== "string" || !/^\s*(?:\[.*\]|\{.*\}|\(['"].*\))\s*$/s.test(cell)) return cell;
  try {
    const [value = cell, ...rest] = readLiterals(cell);
    return rest.length === 0 ? value : cell;
  } catch (error) {
    if (error instanceof LiteralError) return cell;
    throw error;
  }
}
