import { describe, expect, test } from "vitest";
import { PROFILE_NAMES } from "../../../src/engines/http/entry.js";
import { readTrials } from "../../../src/index.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted } from "../../support/scripted.js";
import { askServed, openServed, servedModel } from "../../support/served.js";

const delta = (delta) => ({ choices: [{ delta }] });
const stop = (completion_tokens) => ({ choices: [{ finish_reason: "stop" }], usage: { completion_tokens } });
const exceptChecks = (fault) => (request) => (request.isCheck ? undefined : fault);

describe.each(PROFILE_NAMES)("%s", (profile) => {
  async function serving(fault, entry = {}) {
    const server = await startFakeServer({ profile, script: () => "a reply", fault: exceptChecks(fault) });
    const notices = [];
    const engine = await openServed({ url: server.url, ...entry }, { onEvent: ({ message }) => notices.push(message) });
    return { ...server, engine, notices };
  }

  /** `run` can be called again, as a user repeats a command. */
  async function experiment(settings) {
    const server = await startFakeServer({ profile, ...settings });
    const spec = { out: temporaryFolder(), items: 4, arms: ["direct"], placement: "user" };
    const outcomes = () => [...readTrials(spec.out)].map(({ outcome }) => outcome);
    const run = async () => runScripted([await servedModel({ url: server.url, concurrency: 1 })], spec).then(outcomes);
    return { ...server, run, outcomes };
  }

  test("replies under another model's name stop the run, and none is stored, then or on resuming", async () => {
    const { run, outcomes, settings, requests } = await experiment({});
    settings.fault = () => {
      if (requests.length === 3) settings.replyName = "org/other";
    };
    await expect(run()).rejects.toThrow(/now replies as the model "org\/other", not "org\/tiny"/);
    await expect(run()).rejects.toThrow(/with weights/);
    expect(outcomes()).toHaveLength(2);

    Object.assign(settings, { replyName: undefined, fault: () => undefined });
    expect(await run()).toEqual(Array(4).fill("answered"));
  });

  test.each([
    ["null content", [delta({ content: null }), stop(0)], /sent no text, and counted 0 tokens/],
    ["nothing, uncounted", [delta({ content: "" }), stop(undefined)], /sent no text/],
    ["a refusal", [delta({ refusal: "I can't " }), delta({ refusal: "help." }), stop(4)], /refused.*I can't help/],
    ["a refusal as a part", [delta({ content: [{ type: "refusal", refusal: "No." }] }), stop(2)], /refused.*No\./],
  ])("%s fails with the cause, and is run again", async (_, events, cause) => {
    const { engine } = await serving(() => events);
    expect(await askServed(engine)).toEqual({ status: "failed", reason: expect.stringMatching(cause) });

    const { run, settings } = await experiment({ fault: exceptChecks(() => events) });
    expect(await run()).toEqual(Array(4).fill("failed"));
    settings.fault = () => undefined;
    expect(await run()).toEqual(Array(4).fill("answered"));
  });

  test.each([
    ["refuses a prompt as too long", { status: 400, message: "This model's maximum context length is 9 tokens" }],
    ["caps replies", () => [delta({ content: "The" }), { ...stop(1), choices: [{ finish_reason: "length" }] }]],
  ])("what a server that %s left out is run once its limit is raised", async (_, fault) => {
    const { run, settings } = await experiment({ fault: exceptChecks(fault) });
    expect(await run()).toEqual(Array(4).fill(expect.stringMatching(/skipped|failed/)));
    settings.fault = () => undefined;
    expect(await run()).toEqual(Array(4).fill("answered"));
  });

  test("a model that ends its turn at once has replied", async () => {
    const { engine } = await serving(() => [stop(1)]);
    expect(await askServed(engine)).toMatchObject({ status: "complete", reply: "" });
  });

  test("content as a list of parts is read, thinking too, and a part of an unknown kind is named", async () => {
    const parts = [
      [{ type: "thinking", thinking: [{ type: "text", text: "let " }] }],
      [
        { type: "thinking", thinking: "me see" },
        { type: "text", text: "4" },
      ],
      [{ type: "text", text: "2" }],
    ];
    const { engine, settings } = await serving(() => [...parts.map((content) => delta({ content })), stop(5)]);
    expect(await askServed(engine)).toMatchObject({ status: "complete", reply: "<think>let me see</think>42" });

    settings.fault = exceptChecks(() => [delta({ content: [{ type: "audio" }] }), stop(5)]);
    expect(await askServed(engine)).toEqual({ status: "failed", reason: expect.stringMatching(/content.*"audio"/) });
  });

  test.each([429, 500])("nothing but %i gives one notice, with the wait", async (status) => {
    const { engine, notices, url } = await serving({ status, message: "later" });
    const completions = await Promise.all([askServed(engine), askServed(engine)]);
    expect(completions.map(({ status }) => status)).toEqual(["failed", "failed"]);
    expect(notices).toEqual([expect.stringContaining(`${url} answered with HTTP ${status} later. Trying again in `)]);
  });

  test("comments, empty events and blank lines do not put off the timeout", async () => {
    const beats = [": keep-alive\n\n", `data: ${JSON.stringify(delta({ content: "" }))}\n\n`, "\n"];
    const fault = () => (beats.length > 0 ? [{ keepAlive: beats.pop() }] : undefined);
    const { engine, notices } = await serving(fault, { timeout: 1 });
    const completions = await Promise.all([askServed(engine), askServed(engine), askServed(engine)]);
    expect(completions.map(({ reply }) => reply)).toEqual(Array(3).fill("a reply"));
    expect(notices).toContainEqual(expect.stringContaining("nothing for 1 s"));
  });

  test("a reply that is not streamed is read, under the same stop rule", async () => {
    const said = profile === "openai" ? { message: { content: "one two three" } } : { text: "one two three" };
    const whole = JSON.stringify({ choices: [{ ...said, finish_reason: "stop" }], usage: { completion_tokens: 4 } });
    const { engine, settings } = await serving(() => [{ whole }]);
    let timed = false;
    const routing = { stop: ["two"], onFirstToken: () => (timed = true) };
    expect(await askServed(engine)).toMatchObject({ status: "complete", reply: "one two three" });
    expect([(await askServed(engine, {}, routing)).reply, timed]).toEqual(["one two", false]);

    settings.fault = exceptChecks(() => [{ whole: "<html>Sign in</html>" }]);
    expect((await askServed(engine)).reason).toMatch(/neither a stream of events nor JSON: <html>Sign in/);
  });
});

test("a stream that stays open after its end is not waited for", async () => {
  const fault = exceptChecks((events) => [...events, { keepAlive: "data: [DONE]\n\n" }]);
  const { url, requests } = await startFakeServer({ script: () => "hi", fault });
  expect([(await askServed(await openServed({ url }))).reply, requests.length]).toEqual(["hi", 1]);
});

test("a chat API that counts tokens and shows none has withheld the reply", async () => {
  const { url } = await startFakeServer({
    profile: "openai",
    script: () => "",
    fault: exceptChecks(() => [stop(300)]),
  });
  expect((await askServed(await openServed({ url }))).reason).toMatch(/no text, and counted 300 tokens/);
});

test("a reply under another of the model's listed names is the same model", async () => {
  const { url, settings } = await startFakeServer({ models: ["first", "second"] });
  const weights = async () => (await openServed({ url, model: "second" })).info.weightsSha256;
  const before = await weights();
  settings.replyName = "first";
  expect(await weights()).toBe(before);
});
