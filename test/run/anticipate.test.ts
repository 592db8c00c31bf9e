import { expect, test } from "vitest";
import { chatFrame } from "../../src/engines/chat-frame.js";
import { promptText } from "../../src/engines/engine.js";
import { anticipate } from "../../src/run/anticipate.js";
import { parseSpec } from "../../src/run/spec/spec.js";
import { plansOf, workloadsOf } from "../../src/run/workloads.js";

test("an engine hears of every head, that of cot first, and a program's own arm is not called", async () => {
  const own = { name: "own", reasoning: "own", edit: () => expect.unreachable(), description: "" };
  const spec = parseSpec({ models: ["m"], tasks: ["addition:3"], shots: [1], items: 8 });
  const [{ design, arms, items }] = plansOf(await workloadsOf(spec), spec, "m", chatFrame({ template: null }, "m"));
  const heads = new Set();
  const engine = { anticipate: ({ prompt }, { prefixEnd }) => heads.add(promptText(prompt).slice(0, prefixEnd)) };
  anticipate(engine, design, [...arms.slice(1), arms[0], own], items);
  expect(heads.size).toBe(5);
  expect([...heads][0]).toMatch(/^You are a math teacher. Work out/);
});
