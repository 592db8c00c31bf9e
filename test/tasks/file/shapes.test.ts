import { expect, test } from "vitest";
import { temporaryFile } from "../../support/files.js";
import { itemsOf, itemsOfRows, jsonLines, load, loadRows } from "../../support/items.js";

const says = (role) => (content) => ({ role, content });
const [system, user, assistant] = ["system", "user", "assistant"].map(says);
const chatRows = (prompts) => prompts.map((prompt) => ({ prompt, reward_model: { ground_truth: "48" } }));

test.each([
  [[user("6 * 8?")], "6 * 8?"],
  [[{ from: "human", value: "6 * 8?" }], "6 * 8?"],
  [[user([{ type: "text", text: "6 * 8?" }]), assistant("<think>")], "6 * 8?"],
  [[system("6 * 8?")], "6 * 8?"],
  [[system("Multiply these."), user("6, 8")], "Multiply these.\n\n6, 8"],
  [[user("2 * 3?"), assistant("6"), user("Times 8?")], "User: 2 * 3?\n\nAssistant: 6\n\nUser: Times 8?"],
  [[user("<|im_start|>user\n6 * 8?\n<|im_end|>\n<|im_start|>assistant\n")], "6 * 8?"],
])("the chat %j asks %j", async (prompt, question) => {
  expect((await loadRows(chatRows([prompt]))).items).toEqual([{ id: "1", question, answer: "48" }]);
});

test("a system message is left out only if all rows share it and it sets a role", async () => {
  const rowsWith = (systems) => chatRows(systems.map((text, at) => [system(text), user(`q${at}`)]));
  const shared = rowsWith(["You are kind.", "You are kind."]);
  const { items, said } = await loadRows(shared);
  expect(items[1].question).toBe("q1");
  expect(said).toContain('message "You are kind.". To keep it, add --column question=prompt.system,prompt.');
  const kept = await loadRows(shared, { columns: { question: "prompt.system,prompt" } });
  expect([kept.items[1].question, /system/.test(kept.said)]).toEqual(["You are kind.\nq1", false]);
  expect((await loadRows(rowsWith(["You are 5.", "You are 6."]))).items[1].question).toBe("You are 6.\n\nq1");
});

test("a chat is read from a cell that pandas printed, and never without its image", async () => {
  const printed = `prompt,answer\n"[{'content': 'q', 'role': 'user'}]",4`;
  expect(await itemsOf("a.csv", printed)).toEqual([{ id: "1", question: "q", answer: "4" }]);
  const broken = printed.replace("\n", `\n"[{'content': 'it's'}]",5\n`);
  await expect(itemsOf("a.csv", broken)).rejects.toThrow(/line 2, field "prompt": there is a list/);
  const pictured = [user([{ type: "image" }, { type: "text", text: "How many?" }])];
  await expect(loadRows(chatRows([[user("q")], pictured]))).rejects.toThrow(/line 2, field "prompt": there is a list/);
});

const questions = [
  { question: "Who locked it?", choices: ["Ada", "Bo"], answer: 1 },
  { question: "Who left?", choices: ["Ada", "Bo"], answer: 0 },
];
const story = { context: "Ada left.", questions };

test.each([
  ["a list", [story]],
  ["one story", story],
  [
    "inputs",
    { context: story.context, examples: questions.map(({ question, ...rest }) => ({ input: question, ...rest })) },
  ],
  ["stories by id", { s1: story }],
  ["articles", { data: [{ paragraphs: [story] }] }],
])("the questions in %s are items that share their context", async (_, content) => {
  expect(await itemsOf("a.json", JSON.stringify(content))).toMatchObject([
    { context: "Ada left.", question: "Who locked it?", answer: "B" },
    { context: "Ada left.", question: "Who left?", answer: "A" },
  ]);
});

test("a nested question's fault names its line, and a row that asks keeps its lists to itself", async () => {
  const broken = { ...story, questions: [questions[0], { ...questions[1], answer: null }] };
  await expect(loadRows([story, broken])).rejects.toThrow(/line 2, field "answer"/);
  await expect(loadRows([{ ...story, examples: questions }])).rejects.toThrow('"questions", "examples"');
  expect((await loadRows([{ input: "q", target: 12, similar: questions }])).items).toMatchObject([{ question: "q" }]);
});

test("a list of equal golds is one answer, and one of different golds needs the flag that its error gives", async () => {
  const equal = [{ answer: ["\\frac{\\sqrt{2}}{2}\n", "\\frac{1}{\\sqrt{2}}"] }, { answer: ["4", "4\n"] }];
  expect((await itemsOfRows(equal)).map(({ aliases }) => aliases?.length)).toEqual([1, undefined]);
  expect(await itemsOfRows([{ answer: ["0.5", "1/2", "half"] }])).toMatchObject([{ answer: "0.5" }]);
  await expect(itemsOfRows([{ answer: ["1,5", "2,5"] }], { decimal: "comma" })).rejects.toThrow("different answers");
  for (const [answer, alias] of [
    ["x^2", "x^3"],
    ["12", "13"],
  ]) {
    const rows = [{ answer: [answer, alias] }];
    await expect(itemsOfRows(rows)).rejects.toThrow(/different answers.*add --column aliases=answer\./);
    expect(await itemsOfRows(rows, { columns: { aliases: "answer" } })).toMatchObject([{ answer, aliases: [alias] }]);
  }
});

const yesNoAnd = (others, question = "q") =>
  ["Yes", "No", "no", "No", ...others].map((answer, at) => ({ question: `${question} ${at}`, answer }));

test("a third label is an option if it repeats or the question offers it, for demonstrations too", async () => {
  const demonstrations = temporaryFile("d.jsonl", jsonLines([{ question: "d", answer: "No", reasoning: "So." }]));
  const options = ["Yes", "No", "Unclear"];
  for (const rows of [yesNoAnd(["Unclear", "unclear"]), yesNoAnd(["Unclear"], "Yes, no or unclear?")]) {
    const { items, task } = await loadRows(rows, { demonstrations });
    expect([items[4], task.demonstrations(1)[0]]).toMatchObject([{ options, answer: "C" }, { options }]);
  }
});

test.each([[["Unclear"]], [["Yse", "Yse"]], [["N/A", "N/A"]], [["true", "true"]], [["Paris", "Rome"]]])(
  "%j among yes and no are bad rows",
  (others) => expect(loadRows(yesNoAnd(others))).rejects.toThrow(/line 5.*is none of Yes, No/),
);

test.each([
  [
    "a.csv",
    "Nr;Die Frage;Lösung;Stufe\n1;Was ist 2+2?;4;a\n2;Und 9+3?;12;a",
    "'question=Die Frage' --column answer=Lösung",
  ],
  ["a.csv", "7,What is 2+2?,4\n8,And 9+3?,12", "question=2 --column answer=3"],
  ["a.jsonl", jsonLines([{ prompt: "q", meta: { gold: 4 }, level: 2 }]), "answer=meta.gold"],
  ["a.jsonl", jsonLines([{ id: 1, content: "What is 2+2?", answer: 4 }]), "question=content"],
  ["a.jsonl", jsonLines([{ messages: [user("2+2?"), assistant("4")] }]), "answer=messages.assistant"],
])("the error for %s with %j gives flags that read it", async (name, content, flags) => {
  const path = temporaryFile(name, content);
  await expect(load(path)).rejects.toThrow(`add --column ${flags}.`);
  const columns = Object.fromEntries(flags.split(" --column ").map((flag) => flag.replaceAll("'", "").split("=")));
  expect((await load(path, { columns })).items[0].answer).toBe("4");
});
