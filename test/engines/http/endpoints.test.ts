import { expect, test, vi } from "vitest";
import { readTrials } from "../../../src/index.js";
import { startFakeServer } from "../../support/fake-server.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted } from "../../support/scripted.js";
import { askServed, openServed, servedModel } from "../../support/served.js";

const questionsOf = ({ requests }) => new Set(requests.map(({ prompt }) => prompt.match(/of \d+ and \d+\?/g).at(-1)));

async function outcomesOf(entry, options = {}) {
  const out = temporaryFolder();
  await runScripted([await servedModel(entry, options)], { out, items: 12 });
  return [...readTrials(out)].map(({ item, arm, outcome, reply }) => `${item} ${arm} ${outcome} ${reply}`).sort();
}

test("endpoints share the items, and an item's arms stay together", async () => {
  const servers = [await startFakeServer(), await startFakeServer(), await startFakeServer()];
  await outcomesOf({ url: servers.map(({ url }) => url), concurrency: 2 });
  const counts = servers.map((server) => questionsOf(server).size);
  expect(Math.min(...counts)).toBeGreaterThan(0);
  expect(counts[0] + counts[1] + counts[2]).toBe(12);
});

test("an endpoint is filled up to its concurrency and no further", async () => {
  const held = [];
  let most = 0;
  const script = () =>
    new Promise((reply) => {
      most = Math.max(most, held.push(reply));
    });
  const engine = await openServed({ url: (await startFakeServer({ script })).url, concurrency: 4 });
  expect(engine.capacity).toBeGreaterThanOrEqual(4);
  const completions = Promise.all(Array.from({ length: 10 }, () => askServed(engine)));
  for (let left = 10; left > 0; left--) {
    await vi.waitUntil(() => held.length >= Math.min(4, left), { timeout: 30_000, interval: 5 });
    held.shift()("done");
  }
  await completions;
  expect(most).toBe(4);
});

test.each([1, 2])("one of %i endpoints killed mid-run costs no trial", async (count) => {
  const servers = await Promise.all(Array.from({ length: count }, () => startFakeServer()));
  const entry = { url: servers.map(({ url }) => url), concurrency: 4 };
  const undisturbed = await outcomesOf(entry);

  const [victim] = servers;
  let untilKill = 10;
  victim.settings.fault = () => (--untilKill === 0 ? void victim.kill() : undefined);
  const notices = [];
  function onEvent({ message }) {
    notices.push(message);
    if (count === 1 && message.includes("dropped")) victim.restart();
  }
  expect(await outcomesOf(entry, { onEvent })).toEqual(undisturbed);
  expect(notices[0]).toContain(`${victim.url} is dropped`);
});

test("a dropped endpoint is taken back", async () => {
  const servers = [await startFakeServer({ script: () => "first" }), await startFakeServer({ script: () => "second" })];
  const notices = [];
  const onEvent = ({ message }) => notices.push(message);
  const engine = await openServed({ url: servers.map(({ url }) => url) }, { onEvent });
  const repliesTo = async (...groups) =>
    (await Promise.all(groups.map((group) => askServed(engine, {}, { group })))).map(({ reply }) => reply);

  await servers[0].kill();
  expect(await repliesTo("a", "b")).toEqual(["second", "second"]);
  await servers[0].restart();
  await vi.waitUntil(() => notices.includes(`${servers[0].url} is back.`), 30_000);
  expect(await repliesTo("a", "c")).toEqual(["second", "first"]);
});

test("a request that one endpoint keeps failing goes to another", async () => {
  const failing = await startFakeServer({ fault: ({ isCheck }) => (isCheck ? undefined : { status: 500 }) });
  const sound = await startFakeServer({ script: () => "sound" });
  expect(await askServed(await openServed({ url: [failing.url, sound.url] }))).toMatchObject({ reply: "sound" });
});

test("the smallest context holds for all endpoints", async () => {
  const script = () => "hi";
  const servers = [await startFakeServer({ script }), await startFakeServer({ script, context: 50 })];
  const engine = await openServed({ url: servers.map(({ url }) => url) });
  expect(engine.info.context).toBe(50);
  expect((await askServed(engine, { message: "x".repeat(60) })).status).toBe("skipped");
});
