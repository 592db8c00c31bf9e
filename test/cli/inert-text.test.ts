import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { terminalSafe } from "../../src/base/terminal-safe.js";
import { ProgressDisplay } from "../../src/cli/progress.js";
import { readTrials } from "../../src/index.js";
import { docot } from "../support/command.js";
import { temporaryFile } from "../support/files.js";
import { activeIn, HOSTILE_NAME, hostileRun } from "../support/hostile.js";

async function printed(...args) {
  const { status, stdout, stderr } = await docot(args);
  expect(status, stderr).toBe(0);
  expect(activeIn(stdout + stderr)).toEqual([]);
  return stdout;
}

const AS_TEXT = `'${terminalSafe(HOSTILE_NAME)}`;

test("commands spell out the controls in a name, a question or a reply", async () => {
  const folder = await hostileRun();
  const file = temporaryFile("own.jsonl", JSON.stringify({ id: "a\x07b", question: HOSTILE_NAME, answer: 1 }));
  for (const args of [
    ["compare", folder],
    ["show", folder, "--item", "0", "--prompts"],
    ["tasks", "show", file],
  ])
    expect(await printed(...args)).toContain("\\x07\\x08\\x1b\\x7f");
});

test("exported JSON is exact, and exported CSV holds the same trials as text and numbers", async () => {
  const folder = await hostileRun();
  const trials = [...readTrials(folder)];
  const lines = (await printed("export", folder)).trimEnd().split("\n");
  expect(lines.map((line) => JSON.parse(line))).toEqual(trials);

  const rows = parse(await printed("export", folder, "--format", "csv"), { columns: true });
  expect(rows.map(({ item, arm, outcome }) => [item, arm, outcome])).toEqual(
    trials.map(({ item, arm, outcome }) => [item, arm, outcome]),
  );
  expect(rows[0]).toMatchObject({ task: AS_TEXT, reply: AS_TEXT, answer: "-3", gold: "-3", correct: "true" });
  expect(rows[2]).toMatchObject({ outcome: "failed", correct: "", reason: AS_TEXT });
});

test("a markers' sheet holds no formula, and a marker's name is spelt out", async () => {
  const folder = await hostileRun();
  await printed("labels", folder);
  const [row] = parse(readFileSync(join(folder, "sample.csv")), { columns: true, bom: true });
  expect(row).toMatchObject({ task: AS_TEXT, gold: "-3" });
  const sheet = temporaryFile("marks.csv", `key,label\n${row.key},right\n`);
  expect(await printed("labels", folder, "--read", sheet, "--marker", "a\x1b[2J")).toContain("marker a\\x1b[2J");
});

test("progress and notices are spelt out", () => {
  let text = "";
  const display = new ProgressDisplay({
    write(more) {
      text += more;
    },
  });
  display.show({ type: "notice", message: HOSTILE_NAME });
  display.show({ type: "progress", label: HOSTILE_NAME, unit: "trials", done: 1, total: 1 });
  expect(activeIn(text)).toEqual([]);
  expect(text.match(/\\x1b\[2J/g)).toHaveLength(2);
});
