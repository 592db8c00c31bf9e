import { join } from "node:path";
import { expect, test } from "vitest";
import { parseSpec } from "../../../src/run/spec/spec.js";
import { readManifest } from "../../../src/store/manifest-file.js";
import { mergeRuns } from "../../../src/store/merge/merge.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted, scriptedModel } from "../../support/scripted.js";

const wordsIn = (out) => [readManifest(out).title, readManifest(out).note];

async function run(spec) {
  const [model, out] = [scriptedModel("a"), spec.out ?? temporaryFolder()];
  await runScripted([model], { items: 2, arms: ["cot"], ...spec, out });
  return { out, calls: model.calls.length };
}

test("a folder keeps its title and note until they are changed or emptied, which runs no trial", async () => {
  const { out } = await run({ title: 2025, note: "Built\nfor this.\n" });
  expect(wordsIn(out)).toEqual(["2025", "Built for this."]);
  expect((await run({ out, title: "Sums" })).calls).toBe(0);
  expect(wordsIn(out)).toEqual(["Sums", "Built for this."]);
  await run({ out, note: null });
  expect(wordsIn(out)).toEqual(["Sums", undefined]);
});

test("a merge takes the first title and the first note", async () => {
  const parts = [await run({ shard: "1/2", title: "One" }), await run({ shard: "2/2", title: "Two", note: "Note." })];
  const merged = join(temporaryFolder(), "run");
  await mergeRuns([parts[0].out, parts[1].out], merged);
  expect(wordsIn(merged)).toEqual(["One", "Note."]);
});

test("a title that is too long, or that YAML took for a list, is refused", () => {
  const parse = (title) => () => parseSpec({ models: "a", tasks: "b", title });
  expect(parse("x".repeat(201))).toThrow('"title" must have at most 200 characters');
  expect(parse(["draft"])).toThrow("put it in quotes");
});
