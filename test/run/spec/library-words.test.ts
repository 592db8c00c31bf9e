import { expect, test } from "vitest";
import { readReport, run } from "../../../src/index.js";
import { inLibraryWords } from "../../../src/run/spec/library-words.js";
import { temporaryFile } from "../../support/files.js";
import { importRows, rowsOf } from "../../support/imported.js";

test.each([
  ["Lower --workers or --max-tokens.", 'Lower "workers" or "maxTokens".'],
  ["Add one, such as --temperature 0.6.", "Add one, such as temperature: 0.6."],
  ["Use --placement user, and run the same command.", 'Use placement: "user", and run the same call.'],
  ["Give --model only a file, with --shard 1/2.", 'Give "models" only a file, with shard: "1/2".'],
  [
    "Add --column 'question=Jo'\\''s text' --column answer=a.b.",
    `Add columns: { question: "Jo's text", answer: "a.b" }.`,
  ],
  ["Use --column options= for none.", 'Use columns: { options: "" } for none.'],
  ['"ls --out \\" --seed" is odd. Run `docot run --model m`, with --tokenizer-mode hf.'],
])("a program reads %s in its own words", (message, reworded = message) => {
  expect(inLibraryWords(message)).toBe(reworded);
});

test("the library's errors and notices name keys, and no flags", async () => {
  const spec = { models: ["smollm2-135m-base"], tasks: [temporaryFile("a.csv", "Frage,Lösung\nWo?,Paris")] };
  await expect(run({ ...spec, items: 0 })).rejects.toThrow(/^"items" must be(?!.*--)/);
  const error = await run(spec).catch((thrown) => thrown);
  expect(error.stack).toContain('add columns: { question: "Frage", answer: "Lösung" }.');

  const notices = [];
  const tasks = [temporaryFile("b.csv", "question,answer,thinking\nq,4,t")];
  const onEvent = ({ message }) => notices.push(message);
  await expect(run({ ...spec, tasks, shots: [2] }, { onEvent })).rejects.toThrow("Use shots: 0");
  expect(notices.join()).toContain('add columns: { chain: "thinking" }.');

  const folder = await importRows(rowsOf(2, { cot: () => 1 }));
  expect(() => readReport(folder, { margin: 5 })).toThrow(/^"margin" must be/);
});
