import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { datasetItems } from "../../../src/tasks/datasets/items.js";
import { upstreamFile, useDatasets } from "../../support/datasets.js";
import { readItems } from "../../support/items.js";

const ofRow = {
  gsm8k: ({ answer }) => answer.split("#### ")[1].replaceAll(",", ""),
  folio: ({ label }) => ({ True: "A", False: "B", Uncertain: "C", Unknown: "C" })[label],
  logiqa: ({ answer }) => "ABCD"[answer],
  proofwriter: ({ answer }) => answer,
};

test.for([
  ["gsm8k", "test.jsonl"],
  ["gsm8k", "train.jsonl"],
  ["folio", "folio-validation.jsonl"],
  ["folio", "folio-train.jsonl"],
  ["logiqa", "test.txt"],
  ["logiqa", "dev.txt"],
  ["proofwriter", "dev.json"],
])("%s's %s loads as it is", async ([name, file], { skip }) => {
  const path = upstreamFile(skip, name, file);
  const text = readFileSync(path, "utf8").trim();
  const rows = JSON.parse(file.endsWith(".json") ? text : `[${text.split("\n").join()}]`);
  const items = await readItems(path);
  expect(items.map(({ answer }) => answer)).toEqual(rows.map(ofRow[name]));
  expect(new Set(items.map(({ id }) => id)).size).toBe(rows.length);
  if (name === "logiqa")
    expect(items.map(({ options }) => options)).toEqual(rows.map(({ options }) => options.map((one) => one.trim())));
  if (name === "gsm8k") expect(items.filter(({ reasoning }) => /<<|>>|####/.test(reasoning))).toEqual([]);
  else expect(items.filter(({ context }) => !context)).toEqual([]);
});

test("the data sets have their sizes, LogiQA without its 14 repeats", async ({ skip }) => {
  await useDatasets(skip);
  for (const [name, size] of Object.entries({ gsm8k: 1319, proofwriter: 600, folio: 204, logiqa: 1558 }))
    expect(await datasetItems(name, "items")).toHaveLength(size);
  expect(await datasetItems("gsm8k", "demonstrations")).toHaveLength(7473);
  await expect(datasetItems("folio", "demonstrations")).rejects.toThrow("no file of demonstrations");
});
