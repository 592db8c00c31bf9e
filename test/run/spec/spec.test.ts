import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { DocotError } from "../../../src/base/errors.js";
import { modelsOf } from "../../../src/run/models.js";
import { parseSpec } from "../../../src/run/spec/spec.js";
import { readSpecFile } from "../../../src/run/spec/spec-file.js";
import { temporaryFolder } from "../../support/folders.js";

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
  ["no-break spaces", YAML.replaceAll(" ", "\u00a0").replaceAll("\n", "\u202f\n")],
  ["a Markdown fence", `\`\`\`yaml\n${YAML}\`\`\`\n`],
  ["UTF-16", Buffer.from(`\ufeff${YAML}`, "utf16le")],
])("an experiment file in %s", (_, content) => {
  expect(fromFile(content)).toMatchObject(SPEC);
});

test("no-break spaces stay what they are only inside a value", () => {
  const written = `${YAML}prompts:\n~~role:~élève~doué\n~~cot:~|~#~a\n~~~~Question~:~{{question}}\n~~~~Quoi~?\n`;
  const { prompts } = fromFile(written.replaceAll("~", "\u00a0"));
  expect(JSON.stringify(prompts).replaceAll("\u00a0", "~")).toMatch(
    /"Question~:~\{\{question\}\}\\nQuoi~\?.*"élève~doué"/,
  );
});

test("a model needs no label, and every flag's spelling is a key", () => {
  const spec = fromFile("models:\n  - model: m\ntask: t\ntemperature: 1\ntop-p: 0.5\ntop_k: 3");
  expect(spec).toMatchObject({ models: [{ model: "m" }], topP: 0.5, topK: 3 });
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
  [`${YAML}sead: 5`, /"sead" is not a setting. Did you mean "seed"\?/],
  [`${YAML}prompts: {rols: [a]}`, /line 7: .*prompts.rols.* Did you mean "role"\? Use: cot, /],
  ["model: m\ntask: {file: a.csv, columns: {qestion: q}}", /tasks.0.columns.qestion.* Did you mean "question"/],
  ["task: t\nmodel: {url: 'http://127.0.0.1:1', concurency: 2}", /Did you mean "concurrency"/],
  [`${YAML}placement: asistant`, /not "asistant" \(did you mean "assistant"/],
  [`${YAML}shard: 0/4`, /"shard" must be i\/n.* from 1 to n/],
  [`${YAML}shard: 5/4`, /"shard" must be i\/n/],
  [`${YAML}placement: &self [*self]`, /aliases, the nesting is deeper than the limit of 100/],
  ["model: m\ntask: addition: 2", /line 2: a value runs into another key.*put it in quotes/],
  ["model:m\ntask: t", /line 1: this is not a key with a value.*a space after the colon/],
  ["prompts:\n  cot: |\n    a\n\tb", /line 4 is indented with a tab/],
  ["task: t\nmodel:m", /line 2: this is not a key with a value/],
  ["task: t\nmodels: [{label: a}]", /\(models.0.model\) must be given/],
  ["task: t\nmodels: [{}]", /\(models.0.model\) must be given/],
  ["task: t\nmodels: [{name: a}]", /\(models.0.name\) is not a setting. Use: model, label/],
  ["task: t\nmodels: [{model: a, keyEnv: KEY}]", /\(models.0.url\) must be given for a server/],
  ["model: m\ntasks: [{name: a}]", /\(tasks.0.file\) must be given/],
  ["task: addition:2", /models must be given/],
  ["", /holds no settings/],
])("%j is refused with its place", (content, message) => {
  expect(() => fromFile(content)).toThrow(message);
});

test("the default folder stays as a run grows, and changes with what cannot be mixed", () => {
  const folder = (more) => parseSpec({ models: "a", tasks: "addition:2", ...more }).out;
  expect(folder({ items: 9, models: ["a", "b"], arms: ["gold"], shots: [4] })).toBe(folder({}));
  expect(
    new Set([{}, { seed: 1 }, { placement: "user" }, { maxTokens: 5 }, { shard: "1/2" }, { shard: "2/2" }].map(folder))
      .size,
  ).toBe(6);
});

test("checkpoints with one name are told apart by their parent folder", async () => {
  const root = temporaryFolder();
  const models = ["sft", "dpo"].map((stage) => join(root, stage, "final"));
  for (const folder of models) mkdirSync(folder, { recursive: true });
  expect((await modelsOf(models, {}, {})).map(({ name }) => name)).toEqual(["sft/final", "dpo/final"]);
});

const manyKeys = Array.from({ length: 40_000 }, (_, index) => `k${index}: 1`);
const laughs = Array.from({ length: 9 }, (_, level) => `k${level + 1}: &a${level + 1} [${`*a${level},`.repeat(9)}]`);

test.each([
  ["brackets", `${YAML}items: ${"[".repeat(1e6)}`, /line 7: the nesting is deeper than the limit of 100/],
  ["dashes", `${YAML}items:\n${"- ".repeat(1e6)}1`, /line 8: the nesting is deeper/],
  ["keys", manyKeys.join("\n"), /line 201: a mapping has more keys than the limit of 200/],
  ["keys in braces", `prompts: {${manyKeys.join(", ")}}`, /line 1: a mapping has more keys/],
  ["aliases", ["k0: &a0 [x]", ...laughs].join("\n"), /alias count/],
  ["bytes", "#".repeat(10e6 + 1), /larger than the limit of 10 MB/],
])("too many %s are refused", (_, content, message) => {
  expect(() => fromFile(content)).toThrow(message);
});

test("any value under any key gives a spec or a one-line refusal", () => {
  const folder = temporaryFolder();
  const keys = "models tasks items shots arms placement prompts columns rewriter margin out shard gpu".split(" ");
  const value = fc.oneof(
    fc.jsonValue(),
    fc.dictionary(fc.constantFrom("file", "url", "items", "name"), fc.jsonValue()),
  );
  const written = fc.dictionary(fc.oneof(fc.constantFrom(...keys), fc.string()), value, { maxKeys: 2 });
  fc.assert(
    fc.property(
      written,
      fc.string({ unit: fc.constantFrom(..."[]{}:,-&*!|?'a \n") }),
      fc.boolean(),
      (more, noise, noisy) => {
        try {
          const spec = fromFile(stringify({ models: "m", tasks: "t", ...more }) + (noisy ? noise : ""), folder);
          expect(spec.out).toBeTypeOf("string");
        } catch (error) {
          expect(error).toBeInstanceOf(DocotError);
          expect(error.message).not.toContain("\n");
        }
      },
    ),
    { numRuns: 300 },
  );
});
