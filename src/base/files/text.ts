import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import iconv from "iconv-lite";
import { DocotError } from "../errors.js";
import type { RunOptions } from "../events.js";
import { readBytes } from "./bytes.js";

export interface Decoding extends Pick<RunOptions, "onEvent"> {
  /** That of a file that is not UTF-8. Default: detected. */
  encoding?: string;
  /** What the user can do if the encoding taken is wrong. */
  remedy?: string;
}

/** How a zip archive, such as .xlsx or .ods, and an old .xls begin. */
const WORKBOOK_STARTS = ["504b0304", "d0cf11e0"];

/** Only one code page of single bytes: offered more, the detector takes a Western "3 × 4" or "£5" for Cyrillic or Thai. */
const CANDIDATES = [
  ...["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"],
  ...["cp1252", "cp932", "cp949", "gb18030", "big5hkscs"],
];

function detectEncoding(bytes: Buffer): string {
  // Loading it takes a tenth of a second, which a file in UTF-8 need not pay.
  const { chardet }: typeof import("jschardet") = createRequire(import.meta.url)("jschardet");
  return chardet.detect(bytes, { includeEncodings: CANDIDATES, preferSuperset: true }).encoding ?? "Windows-1252";
}

function decodeOther(bytes: Buffer, path: string, { encoding, onEvent, remedy = "save the file as UTF-8" }: Decoding) {
  const taken = encoding ?? detectEncoding(bytes);
  const text = iconv.decode(bytes, taken);
  if (text.includes("\0"))
    throw new DocotError(`${path} is a binary file, or is not text in ${taken}.`, `If it is text, ${remedy}.`);
  if (!encoding && !/^utf-?(16|32)/i.test(taken)) {
    const first = text.search(/\P{ASCII}/u);
    const sample = /[^\r\n]{0,20}\P{ASCII}[^\r\n]{0,20}/u.exec(text.slice(Math.max(0, first - 20)))?.[0];
    const message = `${path} is not UTF-8, so it was read as ${taken}. If ${JSON.stringify(sample)} looks wrong, ${remedy}.`;
    onEvent?.({ type: "notice", message });
  }
  return text;
}

/** The text in a file's bytes, with no byte-order mark and "\n" for every newline. */
export function decodeText(bytes: Buffer, path: string, decoding: Decoding = {}): string {
  if (WORKBOOK_STARTS.includes(bytes.toString("hex", 0, 4))) {
    throw new DocotError(
      `${path} is a workbook or an archive, not text.`,
      'Save the sheet as "CSV UTF-8", or unpack the archive.',
    );
  }
  // UTF-16 of ASCII characters is valid UTF-8 too, but for its zero bytes.
  const text = isUtf8(bytes) && !bytes.includes(0) ? bytes.toString() : decodeOther(bytes, path, decoding);
  // Files that were joined end to end have a mark at the start of each.
  return text.replace(/\r\r\n|\r\n?/g, "\n").replace(/^\ufeff+/gm, "");
}

export const readText = (path: string, decoding?: Decoding): string => decodeText(readBytes(path), path, decoding);

/** Text copied from a chat comes in a Markdown fence. Its first line stays, empty, to keep the lines' numbers. */
export const unfenced = (text: string) => text.match(/^```\w*(\n.*)\n```\s*$/s)?.[1] ?? text;
