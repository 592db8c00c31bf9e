import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";

const root = process.env.DOCOT_TEST_DATA;

export function recordingsFolder(skip) {
  if (!root) {
    console.warn("Skipped: set DOCOT_TEST_DATA to a folder that holds the paper's released replies in recordings/.");
    skip("DOCOT_TEST_DATA is not set");
  }
  return join(root, "recordings");
}

/** The authors' replies on addition and multiplication, a file at a time. */
export function arithmeticRecordings(skip) {
  const folder = join(recordingsFolder(skip), "output");
  return readdirSync(folder)
    .filter((name) => /^output\.(Addition|Product)_/.test(name))
    .map((name) => {
      const key = name.split(".").slice(2, 4).join(".").replace("math_teacher", "math teacher");
      const rows = JSON.parse(gunzipSync(readFileSync(join(folder, name))).toString());
      const replies = rows.map((row) => ({
        question: `${row.number1} ${row.number2}`,
        gold: String(row.answer),
        reply: row[`${key}_output`],
        marked: row[`${key}_result`],
      }));
      return { name, replies };
    });
}
