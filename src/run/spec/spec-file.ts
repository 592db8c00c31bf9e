import { existsSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { type CST, type ErrorCode, isMap, isScalar, Lexer, LineCounter, Parser, parseDocument, visit } from "yaml";
import { DocotError, messageOf } from "../../base/errors.js";
import { flagOf, isRecord } from "../../base/fields.js";
import { readBytes } from "../../base/files/bytes.js";
import { type Decoding, decodeText, unfenced } from "../../base/files/text.js";
import { expandHome } from "../../base/installation.js";
import { LIMITS } from "../../base/limits.js";
import { BACKENDS } from "../../engines/local/native-config.js";
import { isHubDataset } from "../../tasks/entries.js";
import { isBuiltIn } from "../../tasks/registry.js";
import { isLabelled, splitLabel } from "../lineup.js";
import { ONNX_PREFIX } from "../models.js";
import { SPEC_KEYS } from "./spec.js";

const hasTooManyKeys = (token: CST.Token) =>
  (token.type === "block-map" || (token.type === "flow-collection" && token.start.source === "{")) &&
  // The last item may be only a comment, or what follows a comma.
  token.items[LIMITS.keys]?.key !== undefined;

/** Where the text first passes a limit, if it does. Parsing it whole would take minutes, or gigabytes and the stack. */
function limitPassed(text: string, lines: LineCounter): { limit: "nesting" | "keys"; offset: number } | undefined {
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
function isTooDeep(value: unknown): boolean {
  let level = new Set([value].filter(isRecord));
  for (let depth = 0; level.size > 0; depth++) {
    if (depth >= LIMITS.nesting) return true;
    level = new Set([...level].flatMap((record) => Object.values(record).filter(isRecord)));
  }
  return false;
}

const TOO_DEEP = `the nesting is deeper than the limit of ${LIMITS.nesting} levels.`;
const FLATTEN = "No setting needs more than five.";

/** The flags' own spellings work as keys too. */
const ALIASES = new Map(
  SPEC_KEYS.flatMap((key) => {
    const flag = flagOf(key).slice(2);
    return [flag, flag.replaceAll("-", "_")].map((alias) => [alias, key] as const);
  }),
);

export interface SpecFile {
  values: Record<string, unknown>;
  /** For each key, the file, line and key as written. */
  places: Map<string, string>;
}

const anchorKeys = (record: Record<string, unknown>, anchors: Record<string, (value: unknown) => unknown>) =>
  Object.fromEntries(
    Object.entries(record).map(([key, value]) => [key, Object.hasOwn(anchors, key) ? anchors[key]?.(value) : value]),
  );

/** Paths in the file start from the file's folder, so that it works from anywhere. */
export function anchorPaths(values: Record<string, unknown>, folder: string): Record<string, unknown> {
  const anchored = (path: unknown) => (typeof path === "string" && path ? resolve(folder, expandHome(path)) : path);
  const ifThere = (text: string, path: string) =>
    path && existsSync(anchored(path) as string) ? anchored(text) : text;
  const anchorModel = (model: unknown): unknown => {
    if (isLabelled(model)) return anchorKeys({ ...model }, { model: anchorModel, base: anchorModel });
    if (isRecord(model)) return anchorKeys(model, { template: (file) => (file === "none" ? file : anchored(file)) });
    if (typeof model !== "string") return model;
    if (model.startsWith(ONNX_PREFIX)) return ONNX_PREFIX + anchorModel(model.slice(ONNX_PREFIX.length));
    const path = model.replace(/:[\w-]+$/, "");
    // A folder to watch need not be there yet.
    return /^\.\.?[/\\]/.test(path) && !existsSync(path) ? anchored(model) : ifThere(model, path);
  };
  const anchorData = (source: unknown) => (isHubDataset(String(source)) ? source : anchored(source));
  const anchorTask = (task: unknown) => {
    if (isRecord(task)) return anchorKeys(task, { file: anchorData, demonstrations: anchorData });
    return typeof task === "string" && !isBuiltIn(task) ? ifThere(task, task) : task;
  };
  return anchorKeys(values, {
    models: (models) =>
      [models ?? []]
        .flat()
        .map((model) => anchorModel(splitLabel(model, (path) => existsSync(anchored(path) as string)))),
    tasks: (tasks) => [tasks ?? []].flat().map(anchorTask),
    base: anchorModel,
    rewriter: anchorModel,
    demonstrations: anchorData,
    nativeConfig: (name) => (BACKENDS.some((backend) => backend === name) ? name : anchored(name)),
    out: anchored,
    tensorboard: anchored,
  });
}

/** As with the flags, these may be written "a,b". */
function splitCommaList(key: string, value: unknown): unknown {
  if (typeof value !== "string" || (key !== "arms" && key !== "shots")) return value;
  return value.split(",").map((part) => part.trim());
}

function refuseOverLimits(text: string, path: string): void {
  const lines = new LineCounter();
  const passed = limitPassed(text, lines);
  if (!passed) return;
  const place = `${path}, line ${lines.linePos(passed.offset).line}`;
  if (passed.limit === "nesting") throw new DocotError(`${place}: ${TOO_DEEP}`, FLATTEN);
  throw new DocotError(
    `${place}: a mapping has more keys than the limit of ${LIMITS.keys}.`,
    "An experiment file holds only settings. If this is data, give it as --task.",
  );
}

/** Web pages and word processors put these for spaces, and YAML takes them for letters. */
const ODD_SPACES = /(?! )\p{Zs}/gu;

/** The text with plain spaces for its layout. Inside a value, such as a French prompt, each space stays what it is. */
function withPlainLayout(written: string, path: string): string {
  const plain = written.replace(ODD_SPACES, " ");
  refuseOverLimits(plain, path);
  if (plain === written) return plain;
  const indented = written.replace(/^\p{Zs}+/gmu, (indent) => " ".repeat(indent.length));
  let text = "";
  visit(parseDocument(plain, { logLevel: "silent" }), {
    Scalar(_, { range, type }) {
      const [first = 0, end = 0] = range ?? [];
      // A block's first line holds only its mark.
      const start = type?.startsWith("BLOCK") ? plain.indexOf("\n", first) : first;
      if (start >= text.length) text += plain.slice(text.length, start) + indented.slice(start, end);
    },
  });
  return text + plain.slice(text.length);
}

const KEY_AND_VALUE =
  'Write one setting a line, as "key: value" with a space after the colon, and indent it like its neighbours.';
/** The parser's own words for the commonest slips say nothing to one who does not know YAML's terms. */
const SLIPS: Partial<Record<ErrorCode, [problem: string, remedy: string]>> = {
  MULTILINE_IMPLICIT_KEY: ["this is not a key with a value", KEY_AND_VALUE],
  BLOCK_AS_IMPLICIT_KEY: [
    "a value runs into another key",
    'If it is text that holds ": ", put it in quotes. If the next line is a setting, indent it less.',
  ],
};

export function readSpecFile(path: string, decoding?: Decoding): SpecFile {
  const text = withPlainLayout(unfenced(decodeText(readBytes(path, LIMITS.experimentFileBytes), path, decoding)), path);
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, logLevel: "error" });
  const at = (offset: number) => `${path}, line ${lineCounter.linePos(offset).line}`;
  const [error] = document.errors;
  if (error) {
    if (/^ *\t/.test(text.slice(text.lastIndexOf("\n", error.pos[0]) + 1)))
      throw new DocotError(`${at(error.pos[0])} is indented with a tab.`, "YAML takes only spaces.");
    const code = /^Implicit map keys/.test(error.message) ? "MULTILINE_IMPLICIT_KEY" : error.code;
    const [problem, remedy] = SLIPS[code] ?? [error.message, "Mend the YAML there."];
    throw new DocotError(`${at(error.pos[0])}: ${problem}.`, remedy);
  }
  if (!isMap(document.contents))
    throw new DocotError(`${path} holds no settings.`, 'Write one a line, like "task: addition:6".');

  let written: Record<string, unknown>;
  try {
    written = document.toJS({ maxAliasCount: LIMITS.aliases });
  } catch (error) {
    throw new DocotError(`${path}: ${messageOf(error)}.`, "Mend the YAML.");
  }
  if (isTooDeep(written)) throw new DocotError(`${path}: through its aliases, ${TOO_DEEP}`, FLATTEN);
  const values = new Map<string, unknown>();
  const places = new Map<string, string>();
  for (const pair of document.contents.items) {
    const name = String(isScalar(pair.key) ? pair.key.value : pair.key);
    const key = ALIASES.get(name) ?? name;
    const place = `${at(pair.key?.range?.[0] ?? 0)}: "${name}"`;
    if (places.has(key)) throw new DocotError(`${place} repeats an earlier setting.`, "Keep one of the two.");
    places.set(key, place);
    values.set(key, splitCommaList(key, written[name]));
  }
  return { values: anchorPaths(Object.fromEntries(values), dirname(path)), places };
}
