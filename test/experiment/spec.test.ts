import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { modelsOf } from "../../src/experiment/models.js";
import { parseSpec } from "../../src/experiment/spec.js";
import { readSpecFile } from "../../src/experiment/spec-file.js";
import { temporaryFolder } from "../support/folders.js";

function fromFile(content, folder = temporaryFolder()) {
  writeFileSync(join(folder, "e.yaml"), content);
  const { values, places } = readSpecFile(join(folder, "e.yaml"));
  return parseSpec(values, (key) => places.get(key) ?? key);
}

const YAML = "model: m\ntasks:\n  - addition:2\nshots: 0, 4\narms: [gold]\nmax-tokens: 64\n";
const SPEC = { models: ["m"], tasks: ["addition:2"], shots: [0, 4], arms: ["gold"], maxTokens: 64, seed: 0 };

test.each([
  ["UTF-8", YAML],
  ["a byte-order mark and CRLF", `\ufeff${YAML.replaceAll("\n", "\r\n")}`],
  ["UTF-16", Buffer.from(`\ufeff${YAML}`, "utf16le")],
])("an experiment file in %s", (_, content) => {
  expect(fromFile(content)).toMatchObject(SPEC);
});

test("paths start from the file's folder", () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "sft"));
  const spec = fromFile("models: [sft, 'sft:f16', hf:a/b]\ntask: addition:2\nout: results", folder);
  expect(spec.models).toEqual([join(folder, "sft"), join(folder, "sft:f16"), "hf:a/b"]);
  expect(spec.out).toBe(join(folder, "results"));
});

test.each([
  [`${YAML}itmes: 5`, /line 7: "itmes" is not a setting.*items/],
  [`${YAML}items: 0`, /line 7: "items" must be a whole number from 1/],
  [`${YAML}placement: system`, /line 7: "placement" must be one of assistant, user, not "system"/],
  [`${YAML}models: other`, /line 7: "models" repeats/],
  ["model: m\ntask: addition: 2", /line 2/],
  ["task: addition:2", /models must be given/],
  ["", /holds no settings/],
])("%j is refused with its place", (content, message) => {
  expect(() => fromFile(content)).toThrow(message);
});

test("the default folder stays as a run grows, and changes with what cannot be mixed", () => {
  const folder = (more) => parseSpec({ models: "a", tasks: "addition:2", ...more }).out;
  expect(folder({ items: 9, models: ["a", "b"], arms: ["gold"], shots: [4] })).toBe(folder({}));
  expect(new Set([{}, { seed: 1 }, { placement: "user" }, { maxTokens: 5 }].map(folder)).size).toBe(4);
});

test("checkpoints with one name are told apart by their parent folder", async () => {
  const root = temporaryFolder();
  const models = ["sft", "dpo"].map((stage) => join(root, stage, "final"));
  for (const folder of models) mkdirSync(folder, { recursive: true });
  expect((await modelsOf(models, {}, {})).map(({ name }) => name)).toEqual(["sft/final", "dpo/final"]);
});
