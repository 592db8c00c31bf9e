import { expect, test, vi } from "vitest";
import { describeRetries, RETRY_POLICY } from "../../../src/base/retry.js";
import { ApiKey } from "../../../src/engines/http/api-key.js";
import { faultOf } from "../../../src/engines/http/fault.js";
import { startFakeServer } from "../../support/fake-server.js";
import { askServed, openServed } from "../../support/served.js";

/** The engine's own checks pass, unless a test changes `settings.fault`. */
async function faulty(next, entry = {}) {
  const server = await startFakeServer({
    script: () => "a reply",
    fault: ({ isCheck }) => (isCheck ? undefined : next()),
  });
  return { ...server, engine: await openServed({ url: server.url, ...entry }) };
}

const afterOneChunk =
  (...rest) =>
  ([first]) => [first, ...rest];

const PASSING = {
  429: { status: 429 },
  500: { status: 500, message: "Context size has been exceeded." },
  503: { status: 503, headers: { "retry-after": "0.01" } },
  "a reset": "reset",
  "a reset mid-stream": afterOneChunk("reset"),
  "a stream with no finish reason": afterOneChunk(),
  "an error mid-stream": afterOneChunk({ error: { message: "engine dead", code: 500 } }),
  "a flat error mid-stream": afterOneChunk({ object: "error", message: "out of memory" }),
  "an aborted reply": afterOneChunk({ choices: [{ finish_reason: "abort" }] }),
  "an unreadable event": (events) => [{ choices: "?" }, ...events],
};

test.each(Object.entries(PASSING))("%s is retried, a bounded number of times", async (_, fault) => {
  let left = 2;
  const { engine, requests } = await faulty(() => (left-- > 0 ? fault : undefined));
  expect(await askServed(engine)).toMatchObject({ status: "complete", reply: "a reply" });
  expect(requests).toHaveLength(3);

  left = Infinity;
  expect(await askServed(engine)).toMatchObject({ status: "failed", reason: expect.stringContaining("5 attempts") });
  expect(requests).toHaveLength(8);
});

test("silence before the headers and after them is retried", async () => {
  const faults = ["silence", afterOneChunk("silence")];
  const { engine } = await faulty(() => faults.shift(), { timeout: 1 });
  expect(await askServed(engine)).toMatchObject({ reply: "a reply" });
});

test.each([
  ["a bad request", { status: 400, message: "no" }],
  ["a filtered reply", afterOneChunk({ choices: [{ finish_reason: "content_filter" }] })],
])("%s fails with no retry, and many in a row stop the engine", async (_, fault) => {
  const { engine, requests } = await faulty(() => fault);
  for (let count = 1; count < 50; count++) expect((await askServed(engine)).status).toBe("failed");
  expect(requests).toHaveLength(49);
  await expect(askServed(engine)).rejects.toThrow(/50 requests in a row failed/);
});

test("the notice of a retry gives the waits", () => {
  expect(describeRetries(RETRY_POLICY, 0)).toBe("Trying again in 0.5 s, and up to 7 times over about 62 s.");
  expect(describeRetries(RETRY_POLICY, 45_000)).toBe("Trying again in 45 s, and up to 7 times over about 315 s.");
});

test("Retry-After is read as seconds or as a date", () => {
  const delay = (header) => faultOf(429, "", new ApiKey("", ""), header).retryAfterMs;
  vi.setSystemTime("2025-01-01T00:00:00Z");
  const delays = ["7", "Wed, 01 Jan 2025 00:00:30 GMT", "Tue, 31 Dec 2024 00:00:00 GMT", "soon", undefined].map(delay);
  vi.useRealTimers();
  expect(delays).toEqual([7000, 30_000, 0, 0, 0]);
});

test("Retry-After holds a request back while others go on, and closing ends every kind of wait", async () => {
  const faults = [{ status: 429, headers: { "retry-after": "500" } }];
  const { engine, requests, settings } = await faulty(() => faults.shift(), { concurrency: 2 });
  const held = askServed(engine, { message: "held" });
  await vi.waitUntil(() => requests.length === 1, 30_000);
  for (let count = 0; count < 20; count++) await askServed(engine);
  expect(requests.filter(({ prompt }) => prompt === "held")).toHaveLength(1);

  settings.fault = () => "silence";
  const outcomes = Promise.allSettled([held, askServed(engine), askServed(engine)]);
  await vi.waitUntil(() => requests.length === 22, 30_000);
  await engine.close();
  expect((await outcomes).map(({ reason }) => reason.message)).toEqual(Array(3).fill("The engine is closed."));
  await requests.at(-1).closed;
  await expect(askServed(engine)).rejects.toThrow(/closed/);
});

test("a signal ends the wait for a server that never answers", async () => {
  const controller = new AbortController();
  function fault() {
    controller.abort(new Error("interrupted"));
    return "silence";
  }
  const { url } = await startFakeServer({ fault });
  await expect(openServed({ url }, { signal: controller.signal })).rejects.toThrow("interrupted");
});

test.each([
  ["is killed", ({ kill }) => kill()],
  [
    "lists its model but cannot generate",
    ({ settings }) => Object.assign(settings, { fault: () => ({ status: 500 }) }),
  ],
])("if the only server %s, the engine rejects and fails no request", async (_, spoil) => {
  const server = await faulty(() => undefined, { patience: 0.3 });
  await spoil(server);
  const outcomes = await Promise.allSettled([askServed(server.engine), askServed(server.engine)]);
  for (const { reason } of outcomes) expect(`${reason}`).toMatch(/^DocotError: No endpoint has worked for 0.3 s/);
});

test("a key that is withdrawn stops the engine without the wait", async () => {
  const { engine, settings } = await faulty(() => undefined);
  settings.key = "sk-another-key";
  await expect(askServed(engine)).rejects.toThrow(/Set DOCOT_API_KEY/);
});

test("a server that comes back with other weights gets no request", async () => {
  const { engine, settings, requests } = await faulty(() => {
    settings.weights = "/other/tiny";
    return "reset";
  });
  await expect(askServed(engine)).rejects.toThrow(/serves another model/);
  expect(requests).toHaveLength(1);
});
