import { afterEach, expect, test, vi } from "vitest";
import { PROFILE_NAMES } from "../../../src/engines/http/entry.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted } from "../../support/scripted.js";
import { askServed, openServed, servedModel } from "../../support/served.js";

afterEach(() => void vi.unstubAllEnvs());

test.each(PROFILE_NAMES)("%s is detected, and a wrong key, name or URL fails with the remedy", async (profile) => {
  const server = await startFakeServer({ profile, key: "sk-right-key" });
  const { url } = server;
  vi.stubEnv("DOCOT_API_KEY", "sk-wrong-key");
  await expect(openServed({ url })).rejects.toThrow(/HTTP 401\. Set DOCOT_API_KEY to a key that it accepts\.$/);

  vi.stubEnv("DOCOT_API_KEY", "sk-right-key\n");
  const { info } = await openServed({ url });
  expect(info.numerics.engine).toBe(profile);
  expect(info.chatOnly).toBe(profile === "openai");
  expect(info.quantisation).toBe({ "llama-server": "Q4_K_M", sglang: "fp8" }[profile]);

  await expect(openServed({ url: `${url}#other` })).rejects.toThrow(/no model "other".*org\/tiny/);
  await expect(openServed({ url, model: "other", profile })).rejects.toThrow(/other/);
  await expect(openServed({ url: `${url}/chat` })).rejects.toThrow(/HTTP 404.*ends in \/v1/);
  await server.kill();
  await expect(openServed({ url })).rejects.toThrow(/^Cannot reach .* that the server is running/);
});

test("a server with several models needs a name, and a wrong profile is not worked around", async () => {
  const { url } = await startFakeServer({ models: ["one", "two"] });
  await expect(openServed({ url })).rejects.toThrow(/serves 2 models.*one, two/);
  await expect(openServed({ url, model: "two", profile: "llama-server" })).rejects.toThrow(/"profile"/);
  expect((await openServed({ url, model: "two", profile: "openai" })).info.chatOnly).toBe(true);
});

test("a server that is still loading is waited for", async () => {
  const faults = [{ status: 503, message: "Loading model" }, { status: 429 }];
  const { url } = await startFakeServer({ fault: () => faults.shift(), script: () => "ready" });
  const notices = [];
  const engine = await openServed({ url }, { onEvent: ({ message }) => notices.push(message) });
  expect(notices).toEqual([expect.stringContaining("HTTP 503 Loading model"), expect.stringContaining("HTTP 429")]);
  expect(await askServed(engine)).toMatchObject({ reply: "ready" });
});

test.each([
  [
    { version: "0.9.6" },
    1.1,
    /not decoded greedily.*penalty of 1.1.*"FROM org\/tiny" and "PARAMETER repeat_penalty 1"/,
  ],
  [{ version: "0.32.9" }, 1.1, /not decoded greedily/],
  [{ version: "0.32.9", parameters: 'stop "x"\nrepeat_penalty                 1' }, undefined, /^$/],
  [{ version: "0.32.10" }, undefined, /^$/],
  [{ version: "0.33.0", parameters: "repeat_penalty                 1.05" }, 1.05, /penalty of 1.05/],
  [{}, "unknown", /may not be decoded greedily/],
])("Ollama with %j has the repetition penalty %s", async (ollama, penalty, warning) => {
  const { url } = await startFakeServer({ profile: "openai", ollama });
  const notices = [];
  const { info } = await openServed({ url }, { onEvent: ({ message }) => notices.push(message) });
  expect([notices.join(), info.settings.repetitionPenalty]).toEqual([expect.stringMatching(warning), penalty]);
});

test("only the variable that is named is sent", async () => {
  const { url, keysSeen } = await startFakeServer({ profile: "openai" });
  vi.stubEnv("DOCOT_API_KEY", "");
  vi.stubEnv("OPENAI_API_KEY", "sk-of-openai");
  await openServed({ url });
  expect([...keysSeen]).toEqual([]);
  await openServed({ url, keyEnv: "OPENAI_API_KEY" });
  expect([...keysSeen]).toEqual(["Bearer sk-of-openai"]);
  await expect(openServed({ url, keyEnv: "DOCOT_NO_SUCH_KEY" })).rejects.toThrow(/DOCOT_NO_SUCH_KEY, which is not set/);
});

test("a run resumes on another address, but not on other weights or another server version", async () => {
  const out = temporaryFolder();
  async function runOn(settings, items) {
    const server = await startFakeServer(settings);
    await runScripted([await servedModel({ url: server.url })], { out, items, arms: ["direct"] });
    return server.requests.length;
  }
  expect(await runOn({}, 2)).toBe(2);
  expect(await runOn({}, 3)).toBe(1);
  await expect(runOn({ weights: "/other/tiny" }, 4)).rejects.toThrow(/with weights/);
  await expect(runOn({ version: "2.0" }, 4)).rejects.toThrow(/version 1.0 \(now 2.0\)/);
});

test.each([{ weights: "/other/tiny" }, { version: "2.0" }, { profile: "sglang" }])(
  "endpoints that differ in %j are refused",
  async (settings) => {
    const url = [(await startFakeServer()).url, (await startFakeServer(settings)).url];
    await expect(openServed({ url })).rejects.toThrow(/serves another model/);
  },
);

test("a chat API that wants max_completion_tokens gets it, and one that must sample is refused", async () => {
  const message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
  const { url, settings, requests } = await startFakeServer({
    profile: "openai",
    script: () => "hi",
    fault: ({ body }) => body.max_tokens && { status: 400, message },
  });
  expect(await askServed(await openServed({ url }))).toMatchObject({ reply: "hi" });
  expect(requests[0].body.max_completion_tokens).toBe(100);

  settings.fault = () => ({ status: 400, message: "'temperature' does not support 0 with this model" });
  await expect(openServed({ url })).rejects.toThrow(/temperature. does not support 0/);
});

test.each([
  ["vllm", undefined],
  ["sglang", "sft"],
])("%s is asked for an adapter in the way that makes it answer", async (profile, loraPath) => {
  const { url, requests } = await startFakeServer({
    profile,
    models: ["base", "sft"],
    adapters: ["sft"],
    script: () => "so",
  });
  const engines = [await openServed({ url, model: "base" }), await openServed({ url, model: "sft" })];
  for (const engine of engines) await askServed(engine);
  expect(requests.map(({ body }) => [body.model, body.lora_path])).toEqual([
    ["base", undefined],
    ["sft", loraPath],
  ]);
  expect(engines[0].info.weightsSha256).not.toBe(engines[1].info.weightsSha256);
});
