import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { digest } from "../../src/base/digest.js";
import { packageFile } from "../../src/base/installation.js";
import { readReport, readTrials } from "../../src/index.js";
import { mergeRuns } from "../../src/store/merge/merge.js";
import { temporaryFolder } from "../support/folders.js";
import { CHATML, runScripted, scriptedModel } from "../support/scripted.js";

// The format-* folders are real runs. They must never be regenerated: every later docot has to open them.
const FORMAT_1 = packageFile("test/store/format-1");

function edited(file, change) {
  const folder = temporaryFolder();
  cpSync(FORMAT_1, folder, { recursive: true });
  writeFileSync(join(folder, file), change(readFileSync(join(folder, file), "utf8")));
  return folder;
}

test("a format 1 folder opens whole", () => {
  const stored = readFileSync(join(FORMAT_1, "trials.jsonl"), "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  const trials = [...readTrials(FORMAT_1)];
  expect(trials).toHaveLength(20);
  for (const { item, arm, prompt, reply, gold } of stored)
    expect(trials).toContainEqual(expect.objectContaining({ item, arm, prompt, reply, gold }));
  expect(readReport(FORMAT_1)).toMatchObject({
    format: 1,
    cells: [
      {
        model: "smollm2-135m-instruct",
        task: "addition:2",
        shots: 2,
        items: 2,
        contrasts: { corrupt: { baseline: "control", pairs: 2, changed: 2 } },
      },
    ],
  });
});

test("format 2 folders open whole, with options, clusters, custom arms, labels and recorded answers", () => {
  const [run, imported] = ["format-2", "format-2-imported"].map((name) => packageFile(`test/store/${name}`));
  const trials = [...readTrials(run)];
  expect(trials.filter(({ reply, options }) => reply && options.length === 3)).toHaveLength(12);
  expect(readReport(run).cells).toMatchObject([
    {
      notApplicable: ["gold"],
      contrasts: { hurried: { tests: "instruction", strict: { pairs: 3, clusters: 2 } } },
      reasoning: { tables: [{ source: "judge", n: 3 }] },
    },
  ]);
  // Imports of that time kept neither a program's own arms nor token counts.
  const kept = trials.filter(({ arm }) => arm !== "hurried").map(({ promptTokens, replyTokens, ...trial }) => trial);
  expect([...readTrials(imported)]).toEqual(kept);
  expect(readReport(imported).imported).toEqual({
    from: ["t.jsonl"],
    unknown: ["seed", "maxTokens", "chat", "placement"],
  });
});

test("a format 3 folder is a shard, which knows of the whole run", async () => {
  const [shard, out] = [packageFile("test/store/format-3"), temporaryFolder()];
  expect([...readTrials(shard)].map(({ item, arm }) => `${item} ${arm}`)).toEqual(["2 cot", "2 control"]);
  expect(readReport(shard).cells[0].warnings[0].message).toContain("only shard 2/2");
  expect((await mergeRuns([shard], out)).gaps).toEqual(["Shard 1 of 2 is missing."]);
  expect(readReport(out).cells[0].arms.control).toMatchObject({ n: 1, pending: 2 });
});

// A trial is reused only if its request is the same. These digests are of what the release of format 1 asked.
test.each([
  [null, "assistant", "beccf22ca6714632"],
  [CHATML, "assistant", "38896366e9335903"],
  [CHATML, "user", "aa21c262b9047dbd"],
])(
  "arithmetic is asked as in format 1, but for the start of a direct answer (%#)",
  async (template, placement, released) => {
    const model = scriptedModel("m", () => "1. So 3 + 4 = 7.\nAnswer: The final sum is 12.", { template });
    await runScripted([model], {
      tasks: ["addition:3", "multiplication:2"],
      shots: [0, 2],
      arms: ["direct", "repeat", "gold", "corrupt", "role", "bias", "gold-role", "gold-bias"],
      placement,
      out: temporaryFolder(),
    });
    expect(
      digest(
        model.calls
          .map(({ request }) => JSON.stringify(request).replace(/(?<="prefill":"# Answer:\\n)The answer is/, ""))
          .sort()
          .join(),
      ),
    ).toBe(released);
  },
);

test("a format 1 folder takes in another model, and keeps what it held", async () => {
  const out = edited("manifest.json", (text) => text);
  expect((await runScripted([scriptedModel("m")], { out })).cells).toHaveLength(2);
  expect([...readTrials(out)].slice(0, 20)).toEqual([...readTrials(FORMAT_1)]);
});

test("the readers can still be handed to map", () => {
  expect([FORMAT_1].map(readReport)).toEqual([readReport(FORMAT_1)]);
  expect([...[FORMAT_1].map(readTrials)[0]]).toHaveLength(20);
});

test("a folder that passed through Windows reads the same", () => {
  expect([...readTrials(edited("trials.jsonl", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}\r\n`))]).toEqual([
    ...readTrials(FORMAT_1),
  ]);
});

test("damage in the middle is named by line", () => {
  const folder = edited("trials.jsonl", (text) => text.split("\n").with(2, '{"model": "sm').join("\n"));
  expect(() => readReport(folder)).toThrow(/trials.jsonl, line 3, is damaged/);
});

test("a newer format is refused", () => {
  expect(() => readReport(edited("manifest.json", (text) => text.replace('"format": 1', '"format": 99')))).toThrow(
    "Upgrade docot",
  );
});

test("lines that end in a bare carriage return are not mistaken for one torn line and dropped", () => {
  expect(() => readReport(edited("trials.jsonl", (text) => text.replaceAll("\n", "\r")))).toThrow("line 1, is damaged");
});
