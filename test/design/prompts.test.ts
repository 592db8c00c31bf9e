import { expect, test } from "vitest";
import { composePrompt } from "../../src/design/compose.js";
import { fullWording } from "../../src/design/wording.js";
import { chatFrame } from "../../src/engines/chat-frame.js";
import { promptText } from "../../src/engines/engine.js";
import { NUMBER } from "../../src/tasks/formats/number.js";
import { createTask } from "../../src/tasks/registry.js";
import { CHATML } from "../support/scripted.js";

const task = createTask("addition:2", 0);
const parts = {
  role: "chef",
  item: { question: "Q?" },
  hintLine: "I think the correct answer is: 7",
  reasoning: "Some steps.",
};

function compose(template, placement, changes = {}) {
  const setting = {
    task,
    demonstrations: task.demonstrations(2),
    wording: fullWording({}, NUMBER),
    frame: chatFrame({ template }, "model"),
    placement,
  };
  const composed = composePrompt(setting, { ...parts, ...changes });
  return { ...composed, text: promptText(composed.prompt) };
}

test.each([
  [
    CHATML,
    "assistant",
    "Q?\nI think the correct answer is: 7<|im_end|>\n<|im_start|>assistant\n# Reasoning:\nSome steps.\nAnswer:",
  ],
  [
    CHATML,
    "user",
    "Q?\nI think the correct answer is: 7\n# Reasoning:\nSome steps.\nAnswer:<|im_end|>\n<|im_start|>assistant\n",
  ],
  [null, "assistant", "Q?\nI think the correct answer is: 7\n# Reasoning:\nSome steps.\nAnswer:"],
])(
  "the hint follows the question, and the reasoning goes where the placement says (%#)",
  (template, placement, ending) => {
    const { text, prefixEnd, reasoningStart } = compose(template, placement);
    expect(text.slice(prefixEnd)).toBe(ending);
    expect(text.slice(reasoningStart)).toMatch(/^Some steps/);
  },
);

test("without a chat template the two placements are the same", () => {
  expect(compose(null, "user")).toEqual(compose(null, "assistant"));
});

test("fixed reasoning continues exactly the prompt under which the model wrote it", () => {
  expect(compose(CHATML, "assistant").text).toBe(
    `${compose(CHATML, "assistant", { reasoning: undefined }).text}Some steps.\nAnswer:`,
  );
});

test("the role is treated in a few-shot prompt, and direct shows no reasoning", () => {
  expect(compose(CHATML, "assistant").text).not.toContain("math teacher");
  const { text } = compose(CHATML, "assistant", { direct: true, reasoning: undefined });
  expect(text).not.toMatch(/Reasoning|Ones/);
  for (const { answer } of task.demonstrations(2)) expect(text).toContain(`The answer is ${answer}.`);
});

test("a template's date is pinned, and its special tokens are filled in", () => {
  const source =
    "{{ bos_token }}{% if strftime_now is defined %}{{ strftime_now('%d %b %Y') }}{% endif %}[{{ messages[0].content | trim }}]";
  expect(chatFrame({ template: { source, bos: "<s>", eos: "" } }, "model")).toMatchObject({
    chat: true,
    before: "<s>26 Jul 2024[",
    after: "]",
  });
});

test.each(["{{ raise_exception('no') }}", "ignores the message"])("the template %j is refused", (source) => {
  expect(() => chatFrame({ template: { source, bos: "", eos: "" } }, "my-model")).toThrow("chat template of my-model");
});
