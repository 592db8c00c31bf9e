import { expect, test } from "vitest";
import { continuationTokens } from "../../../src/engines/continuation.js";
import { promptText } from "../../../src/engines/engine.js";
import { hostRows } from "../../../src/engines/local/logits.js";
import { pickTokens } from "../../../src/engines/local/picking.js";
import { pickingContract } from "../picking-contract.js";

pickingContract((logits, wants) =>
  pickTokens(
    hostRows((row) => logits[row]),
    wants,
  ),
);

test("a text that would merge with the prompt's end keeps tokens of its own", async () => {
  const tokenize = (prompt) => promptText(prompt).match(/:\n|[\s\S]/g);
  const prompt = { before: "", message: "A", after: "", prefill: ":" };
  expect(await continuationTokens(tokenize, prompt, tokenize(prompt), "\n42")).toEqual(["\n", "4", "2"]);
  expect(await continuationTokens(tokenize, prompt, tokenize(prompt), "")).toBeUndefined();
});
