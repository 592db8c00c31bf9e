import { isUtf8 } from "node:buffer";
import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { codeOf, DocotError, messageOf } from "../errors.js";
import { LIMITS, megabytes } from "../limits.js";

const SAVE_AS_UTF8 = "Save it as UTF-8.";
/** How a zip archive, such as .xlsx or .ods, and an old .xls begin. */
const WORKBOOK_STARTS = ["504b0304", "d0cf11e0"];

/** Nothing if there are more than `most`. A pipe or a device tells no size beforehand. */
function readAtMost(path: string, most: number): Buffer | undefined {
  const file = openSync(path, "r");
  try {
    const { size } = fstatSync(file);
    const chunks: Buffer[] = [];
    for (let total = 0; Math.max(size, total) <= most; ) {
      const chunk = Buffer.allocUnsafe(Math.max(size - total, 2 ** 16));
      const length = readSync(file, chunk);
      if (length === 0) return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
      chunks.push(chunk.subarray(0, length));
      total += length;
    }
    return undefined;
  } finally {
    closeSync(file);
  }
}

/** A file's bytes, unpacked if it is gzipped. */
export function readBytes(path: string, most = LIMITS.dataFileBytes): Buffer {
  const tooLarge = (state = "") =>
    new DocotError(
      `${path} is larger than the limit of ${megabytes(most)}${state}.`,
      "Check that it is the right file, or use a part of it.",
    );
  try {
    const bytes = readAtMost(path, most);
    if (!bytes) throw tooLarge();
    return bytes.toString("hex", 0, 2) === "1f8b" ? gunzipSync(bytes, { maxOutputLength: most }) : bytes;
  } catch (error) {
    if (error instanceof DocotError) throw error;
    if (codeOf(error) === "ERR_BUFFER_TOO_LARGE") throw tooLarge(" once unpacked");
    if (codeOf(error) === "ENOENT") throw new DocotError(`Cannot read ${path}: no such file.`, "Check the path.");
    if (codeOf(error) === "EISDIR") throw new DocotError(`Cannot read ${path}: it is a folder.`, "Give a file in it.");
    throw new DocotError(`Cannot read ${path}: ${messageOf(error)}.`, "Check that the file is whole and readable.");
  }
}

/** With no byte-order mark, UTF-16 shows by the zero byte that each ASCII character has on one side. */
function wideEncoding(bytes: Buffer): string | undefined {
  if (/^(fffe0000|0000feff)/.test(bytes.toString("hex", 0, 4))) return "utf-32";
  const marked = { fffe: "utf-16le", feff: "utf-16be" }[bytes.toString("hex", 0, 2)];
  if (marked) return marked;
  const start = bytes.subarray(0, 4096);
  const zeros = (side: number) => start.filter((byte, index) => byte === 0 && index % 2 === side).length;
  if (zeros(1) > 4 * zeros(0) + start.length / 50) return "utf-16le";
  if (zeros(0) > 4 * zeros(1) + start.length / 50) return "utf-16be";
  return undefined;
}

const lineAt = (text: string, offset: number) => text.slice(0, offset).split(/\r\n?|\n/).length;

/** Any bytes pass for Windows-1252, so what would come out as gibberish is refused first. */
function decodeWestern(bytes: Buffer, path: string): string {
  const asUtf8 = bytes.toString();
  const count = (pattern: RegExp) => asUtf8.match(pattern)?.length ?? 0;
  if (asUtf8.startsWith("\ufeff") || count(/[\u0080-\ufffc]/g) > count(/\ufffd/g)) {
    const line = lineAt(asUtf8, asUtf8.indexOf("\ufffd"));
    throw new DocotError(`${path}, line ${line}: this is not UTF-8, as the rest is.`, `Retype it. ${SAVE_AS_UTF8}`);
  }
  const text = iconv.decode(bytes, "windows-1252");
  const gibberish = text.search(/[¡-ÿ]{6}|\ufffd/);
  if (gibberish < 0) return text;
  throw new DocotError(
    `${path}, line ${lineAt(text, gibberish)}: the text is not UTF-8, UTF-16 or Windows-1252.`,
    SAVE_AS_UTF8,
  );
}

/** The text in a file's bytes, with no byte-order mark and "\n" for every newline. */
export function decodeText(bytes: Buffer, path: string): string {
  if (WORKBOOK_STARTS.includes(bytes.toString("hex", 0, 4))) {
    throw new DocotError(
      `${path} is a workbook or an archive, not text.`,
      'Save the sheet as "CSV UTF-8", or unpack the archive.',
    );
  }
  const encoding = wideEncoding(bytes) ?? (isUtf8(bytes) ? "utf-8" : undefined);
  const text = encoding && iconv.decode(bytes, encoding);
  if (text?.includes("\0") ?? bytes.includes(0))
    throw new DocotError(`${path} is a binary file, not text: it holds zero bytes.`, "Export it as text in UTF-8.");
  // Files that were joined end to end have a mark at the start of each.
  return (text ?? decodeWestern(bytes, path)).replace(/\r\r\n|\r\n?/g, "\n").replace(/^\ufeff+/gm, "");
}

export const readText = (path: string): string => decodeText(readBytes(path), path);
