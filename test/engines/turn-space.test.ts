import { expect, test } from "vitest";
import { chatFrame } from "../../src/engines/chat-frame.js";
import { ServerVocabulary } from "../../src/engines/http/vocabulary.js";
import { promptTokenizer } from "../../src/engines/llama/vocabulary.js";
import { temporaryFolder } from "../support/folders.js";
import { runScripted, scriptedModel } from "../support/scripted.js";

const templateOf = (start, end) => ({ source: `${start}{{ messages[0].content }}${end}`, bos: "<s>", eos: "</s>" });
const LLAMA_2 = templateOf("<s>[INST] ", " [/INST]");
const MISTRAL_3 = templateOf("<s>[INST] ", "[/INST]");
const MISTRAL_NEMO = templateOf("<s>[INST]", "[/INST]");

test.each([
  [LLAMA_2, " "],
  [MISTRAL_3, " "],
  [MISTRAL_NEMO, undefined],
])("after %j the model's turn opens with %j", (template, space) => {
  expect(chatFrame({ template }, "m").turnSpace).toBe(space);
});

test.each(["", " "])("the turn has one space where the tokenizer puts %j after a control token", async (added) => {
  const pieces = ["[/INST]"];
  const idOf = (piece) => (pieces.includes(piece) ? pieces.indexOf(piece) : pieces.push(piece) - 1);
  const encode = (text) => (text.replace("[/INST]", `$&${added}`).match(/\[\/INST\]| ?\w+|./gs) ?? []).map(idOf);
  const prompt = { before: "", message: "Why", after: "[/INST]", prefill: " So" };

  const local = promptTokenizer({ controlTokens: new Map([["[/INST]", 0]]) }, encode);
  const served = await ServerVocabulary.open({
    encode: async (text) => encode(text),
    decode: async () => "",
    isControl: async () => true,
  });
  for (const tokens of [local(prompt), await served.tokenize(prompt)])
    expect(tokens.map((id) => pieces[id])).toEqual(["Why", "[/INST]", " So"]);
});

async function promptsOf(spec) {
  const model = scriptedModel("m", undefined, { template: LLAMA_2 });
  await runScripted([model], { items: 1, arms: ["cot"], ...spec });
  return model.calls.map(({ request }) => request.prompt.after + request.prompt.prefill);
}

test("a prefill follows the space, and a prompt without one does not end in it", async () => {
  expect(await promptsOf({ out: temporaryFolder() })).toEqual([" [/INST] # Reasoning:\n"]);
  expect(await promptsOf({ out: temporaryFolder(), placement: "user" })).toEqual([" [/INST]"]);
});
