import { expect, test } from "vitest";
import { continuationTokens } from "../../../src/engines/continuation.js";
import { promptText } from "../../../src/engines/engine.js";
import { pickFrom } from "../../../src/engines/local/logits.js";
import { pickingContract, pickOnHost } from "../picking-contract.js";

pickingContract(pickOnHost);

const LOGITS = Float32Array.from([0.1, 0.4, 0, 0.2, 0.3], (chance) => Math.log(chance) + 7);
const DRAWS = 4000;
const draw = (logits, sampling, position) => pickFrom(logits, { row: 0, position, sampling }).token;
const logprobOf = (logits, scored) => pickFrom(logits, { row: 0, position: 0, scored }).logprob;

function shares(sampling) {
  const counts = [0, 0, 0, 0, 0];
  for (let at = 0; at < DRAWS; at++) counts[draw(LOGITS, { temperature: 1, seed: at % 50, ...sampling }, at)]++;
  return counts.map((count) => count / DRAWS);
}

test.each([
  [{}, [1, 4, 0, 2, 3]],
  [{ temperature: 0.5 }, [1, 16, 0, 4, 9]],
  [{ temperature: 1e-6 }, [0, 1, 0, 0, 0]],
  [{ topK: 2 }, [0, 4, 0, 0, 3]],
  [{ topK: 1 }, [0, 1, 0, 0, 0]],
  [{ topK: 99 }, [1, 4, 0, 2, 3]],
  [{ topP: 0.75 }, [0, 4, 0, 2, 3]],
  [{ topP: 0.01 }, [0, 1, 0, 0, 0]],
  // Of the three that top-k keeps, two hold 78%.
  [{ topK: 3, topP: 0.75 }, [0, 4, 0, 0, 3]],
  [{ temperature: 0.5, topP: 0.75 }, [0, 16, 0, 0, 9]],
])("%o draws in the ratio %o", (sampling, ratio) => {
  const total = ratio.reduce((a, b) => a + b);
  for (const [token, share] of shares(sampling).entries())
    expect(Math.abs(share - ratio[token] / total)).toBeLessThanOrEqual(ratio[token] ? 0.03 : 0);
});

test("a log-probability does not depend on the logits' offset", () => {
  expect(logprobOf(LOGITS, 3)).toBeCloseTo(Math.log(0.2), 5);
  expect(logprobOf(Float32Array.of(1000, 1000), 0)).toBeCloseTo(Math.log(0.5), 9);
});

test("a text that would merge with the prompt's end keeps tokens of its own", async () => {
  const tokenize = (prompt) => promptText(prompt).match(/:\n|[\s\S]/g);
  const prompt = { before: "", message: "A", after: "", prefill: ":" };
  expect(await continuationTokens(tokenize, prompt, tokenize(prompt), "\n42")).toEqual(["\n", "4", "2"]);
  expect(await continuationTokens(tokenize, prompt, tokenize(prompt), "")).toBeUndefined();
});
