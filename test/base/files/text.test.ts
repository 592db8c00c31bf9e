import { gzipSync } from "node:zlib";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { readText } from "../../../src/base/files/text.js";
import { temporaryFile } from "../../support/files.js";
import { temporaryFolder } from "../../support/folders.js";

const TEXT = "Café: 5 € für „groß“\nnext line\n";
const read = (content, decoding = {}) => readText(temporaryFile("a.txt", content), decoding);

function noticesFor(content, encoding = undefined) {
  const notices = [];
  read(content, { encoding, onEvent: ({ message }) => notices.push(message) });
  return notices;
}

test.each([
  ["UTF-8", TEXT],
  ["a byte-order mark and CRLF", `\ufeff${TEXT.replaceAll("\n", "\r\n")}`],
  ["CR alone", TEXT.replaceAll("\n", "\r")],
  ["Windows-1252", iconv.encode(TEXT, "windows-1252")],
  ["gzip", gzipSync(TEXT)],
  ...["utf-16le", "utf-16be", "utf-32le"].flatMap((encoding) => [
    [encoding, iconv.encode(TEXT, encoding, { addBOM: true })],
    [`${encoding} with no mark`, iconv.encode(TEXT, encoding)],
  ]),
])("text saved as %s", (_, content) => {
  expect(read(content)).toBe(TEXT);
});

const sheetOf = (question) => `question,answer\n${`${question},4\n`.repeat(20)}`;

test.each([
  ...["What is 3 × 4?", "£5 + £3", "3² + 4³", "Perché è così?"].map((question) => ["windows-1252", question]),
  ["gbk", "小明有三个苹果，他又买了两个，现在有几个？"],
  ["big5", "小明有三個蘋果，他又買了兩個，現在有幾個？"],
  ["shift_jis", "りんごが三つあります。全部でいくつですか？"],
  ["euc-kr", "사과가 세 개 있습니다. 모두 몇 개입니까?"],
])("%s is detected in %s", (encoding, question) => {
  expect(read(iconv.encode(sheetOf(question), encoding))).toBe(sheetOf(question));
});

test.each([
  ["that starts as an image does", "BMI,é\n"],
  ["whose first accent comes late", `${"plain text\n".repeat(20_000)}é\n`],
])("Windows-1252 %s is read", (_, text) => {
  expect(read(iconv.encode(text, "windows-1252"))).toBe(text);
});

test("a notice names a detected encoding that is not Unicode, and shows what it gave", () => {
  const polish = iconv.encode("question\r\ndwa jabłka?\r\n", "windows-1250");
  expect(noticesFor(polish)).toEqual([expect.stringMatching(/read as Windows-1252. If "dwa jab³ka\?" looks wrong/)]);
  expect(noticesFor(polish, "windows-1250")).toEqual([]);
  expect([TEXT, iconv.encode(TEXT, "utf-16")].flatMap((content) => noticesFor(content))).toEqual([]);
});

test("a given encoding overrules the detector", () => {
  const russian = "question\nСколько будет";
  expect(read(iconv.encode(russian, "windows-1251"), { encoding: "windows-1251" })).toBe(russian);
  expect(read(russian, { encoding: "windows-1251" })).toBe(russian);
  expect(() => read(iconv.encode(TEXT, "utf-16"), { encoding: "macroman" })).toThrow("is not text in macroman");
});

test.each([
  [Buffer.from("PK\x03\x04\x14\0"), /a.txt is a workbook.*CSV UTF-8/],
  [Buffer.from("89504e470d0a1a0a0000000d49484452", "hex"), /binary file/],
  [gzipSync(TEXT).subarray(0, 20), /Cannot read .*a.txt/],
])("what is no text is refused: %#", (content, message) => {
  expect(() => read(content)).toThrow(message);
});

test("a wrong path is named", () => {
  expect(() => readText("nowhere.csv")).toThrow("nowhere.csv: no such file");
  expect(() => readText(temporaryFolder())).toThrow("it is a folder");
});
