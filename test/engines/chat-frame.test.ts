import { expect, test } from "vitest";
import { chatFrame } from "../../src/engines/chat-frame.js";

const frameOf = (source) => chatFrame({ template: { source, bos: "<s>", eos: "</s>" } }, "m");
const before = (start) => frameOf(`${start}{{ messages[0].content }}`).before;

// The expected texts are what Python's Jinja gives, with `tools` set to None as in transformers.
test.each([
  ["{{ 'y' if add_generation_prompt is sameas true and 1 is not sameas true else 'n' }}", "y"],
  ["{% set tag = ':x' %}{{ '<user{}>'.format(tag) }}", "<user:x>"],
  ["{{ tools | selectattr('type', 'equalto', 'code') | list | length }}", "0"],
  ["{{ 'y' if tools is not none and tools | length > 0 else 'n' }}", "n"],
  ["{% set effort = none %}{% set effort_map = {'low': 1} %}{{ 'y' if effort in effort_map else 'n' }}", "n"],
  [
    "{% set thinking_budget = 1 %}{% set steps = {\n  0: 0,\n  512: 128\n} %}{% for k, v in steps | dictsort %}{{ v if thinking_budget <= k else '' }}{% endfor %}",
    "128",
  ],
])("what only Python's Jinja knows is rendered as there: %s", (source, expected) => {
  expect(before(source)).toBe(expected);
});

test("a template that renders as it stands is left alone", () => {
  expect(before("is sameas true{{ '!' if tools is defined else '' }}")).toBe("is sameas true");
});

test("a template that needs tools is refused with the remedy", () => {
  expect(() => before("{% for tool in tools %}{% endfor %}")).toThrow(
    /of m fails.*no tools.*chat_template\.jinja.*--chat off/,
  );
});
