import fc from "fast-check";
import { expect, test } from "vitest";
import { promptDifference } from "../../../src/report/terminal/prompt-difference.js";

test("a change in a long line is shown with a little on each side", () => {
  const prompt = (role) => `one\ntwo\nthree\n${"a".repeat(200)} ${role} ${"b".repeat(200)}\nlast`;
  const near = (role) => `…${"a".repeat(39)} ${role} ${"b".repeat(39)}…`;
  expect(promptDifference(prompt("teacher"), prompt("chef"))).toEqual([
    "⋮ 2 lines the same",
    "│ three",
    `- ${near("teacher")}`,
    `+ ${near("chef")}`,
    "│ last",
  ]);
});

test("the difference turns one prompt into the other", () => {
  const prompt = fc.array(fc.constantFrom("a", "b", "c", "", "- a"), { minLength: 1, maxLength: 20 });
  fc.assert(
    fc.property(prompt, prompt, (before, after) => {
      const left = [...before];
      const rebuilt = promptDifference(before.join("\n"), after.join("\n")).flatMap((line) => {
        if (line[0] === "⋮") return left.splice(0, Number(line.split(" ")[1]));
        if (line[0] !== "+") expect(left.shift()).toBe(line.slice(2));
        return line[0] === "-" ? [] : [line.slice(2)];
      });
      expect({ rebuilt, left }).toEqual({ rebuilt: after, left: [] });
    }),
  );
});
