import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readText } from "../../../src/base/files/text.js";
import { temporaryFile } from "../../support/files.js";
import { temporaryFolder } from "../../support/folders.js";

const TEXT = "Café: 5 € für „groß“\nnext line\n";
const read = (content) => readText(temporaryFile("a.txt", content));

test.each([
  ["UTF-8", TEXT],
  ["a byte-order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["CR alone", TEXT.replaceAll("\n", "\r")],
  ["Windows-1252", iconv.encode(TEXT, "windows-1252")],
  ["gzip", gzipSync(TEXT)],
  ...["utf-16le", "utf-16be"].flatMap((encoding) => [
    [encoding, iconv.encode(TEXT, encoding, { addBOM: true })],
    [`${encoding} with no mark`, iconv.encode(TEXT, encoding)],
  ]),
])("text saved as %s", (_, content) => {
  expect(read(content)).toBe(TEXT);
});

test.each([
  [Buffer.from("PK\x03\x04\x14\0"), /a.txt is a workbook.*CSV UTF-8/],
  [Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), /binary file/],
  [gzipSync(TEXT).subarray(0, 20), /Cannot read .*a.txt/],
  [Buffer.concat([Buffer.from(TEXT), Buffer.of(0xe9, 10)]), /line 3: this is not UTF-8/],
  [iconv.encode("question\nСколько будет", "windows-1251"), /line 2: the text is not UTF-8/],
])("what would be gibberish is refused: %#", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("a wrong path is named", () => {
  expect(() => readText("nowhere.csv")).toThrow("nowhere.csv: no such file");
  expect(() => readText(temporaryFolder())).toThrow("it is a folder");
});
