import { expect, test } from "vitest";
import { startFakeServer } from "../../support/fake-server.js";
import { openServed } from "../../support/served.js";

const ask = (engine, more) =>
  engine.complete(
    { prompt: { before: "", message: "hello", after: "", prefill: "" }, maxTokens: 9, stop: [], ...more },
    { group: "g", prefixEnd: 0 },
  );
const script = () => "hi";

test.each([
  ["vllm", { top_k: -1 }],
  ["sglang", { top_k: -1 }],
  ["llama-server", { top_k: 0, samplers: ["temperature", "top_k", "top_p"] }],
  ["openai", {}],
])("%s is sent every sampling field", async (profile, noTopK) => {
  const { url, requests } = await startFakeServer({ profile, script });
  const engine = await openServed({ url });
  await ask(engine, { sampling: { temperature: 0.6, seed: 5 } });
  expect(requests[0].body).toMatchObject({ temperature: 0.6, top_p: 1, seed: 5, ...noTopK });
  expect(engine.info.cannot.topK).toBe(profile === "openai");
  if (profile === "openai") return;
  await ask(engine, { sampling: { temperature: 0.6, topP: 0.9, topK: 20, seed: 5 } });
  expect(requests[1].body).toMatchObject({ top_p: 0.9, top_k: 20 });
});

test.each(["vllm", "sglang"])("%s scores the text's tokens, and none of the prompt's", async (profile) => {
  const { url } = await startFakeServer({ profile, logprob: (token) => -{ x: 1, y: 0.25, z: 0.5 }[token] || -100 });
  expect(await ask(await openServed({ url }), { score: "xyz" })).toMatchObject({ logprob: -1.75, replyTokens: 3 });
});

test("a server that leaves a token unscored gives no figure", async () => {
  const { url } = await startFakeServer({ profile: "sglang", logprob: (token) => (token === "y" ? null : -1) });
  expect(await ask(await openServed({ url }), { score: "xyz" })).toEqual({
    status: "failed",
    reason: "the server scored 2 of the text's 3 tokens",
  });
});

test("an API that refuses temperature 0 takes sampled requests only", async () => {
  const message = "Unsupported parameter: 'temperature' is not supported with this model";
  const fault = ({ body }) => ("temperature" in body ? { status: 400, message } : undefined);
  const { url } = await startFakeServer({ profile: "openai", script, fault });
  const engine = await openServed({ url });
  expect(await ask(engine, { sampling: { temperature: 1, seed: 5 } })).toMatchObject({ reply: "hi" });
  expect(await ask(engine, { sampling: { temperature: 0.5, seed: 5 } })).toMatchObject({ status: "failed" });
  await expect(ask(engine, {})).rejects.toThrow("refuses temperature 0");
});
