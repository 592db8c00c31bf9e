import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Dispatcher } from "../../../src/engines/local/dispatcher.js";

const usage = { evaluatedTokens: 1, reusedTokens: 0, generatedTokens: 0 };

function twoWorkersOfOneSequence() {
  const dispatcher = new Dispatcher(() => {});
  const workers = [0, 1].map(() => {
    const inbox = [];
    const { receive: report } = dispatcher.addWorker(1, (message) => inbox.push(message));
    const finish = () =>
      report({ usage, finished: inbox.at(-1).jobs.map(({ id }) => ({ id, result: { status: "saved" } })) });
    return { finish, batches: () => inbox.map(({ jobs }) => jobs.map(({ name }) => name).join()) };
  });
  return { dispatcher, workers, submit: (group, name) => dispatcher.submit(group, { name }) };
}

async function settle() {
  await setImmediate();
  await setImmediate();
}

test("what follows from a reply refills its worker before any new group does", async () => {
  const { workers, submit } = twoWorkersOfOneSequence();
  submit("a", "a1").then(() => Promise.all([submit("a", "a2"), submit("a", "a3")]));
  submit("b", "b1");
  submit("c", "c1");
  await settle();
  workers[0].finish();
  await settle();
  workers[1].finish();
  await settle();
  expect(workers.map(({ batches }) => batches())).toEqual([
    ["a1", "a2,a3"],
    ["b1", "c1"],
  ]);
});

test("once abandoned, it rejects running, waiting and later jobs", async () => {
  const { dispatcher, submit } = twoWorkersOfOneSequence();
  const jobs = ["a", "b", "c"].map((group) => submit(group, group));
  await settle();
  dispatcher.abandon(new Error("gone"));
  const outcomes = await Promise.allSettled([...jobs, submit("d", "d")]);
  expect(outcomes.map(({ reason }) => reason.message)).toEqual(Array(4).fill("gone"));
});

test("a worker with nothing to do gets what the fullest gives back", async () => {
  const dispatcher = new Dispatcher(() => {});
  const inboxes = [[], []];
  const [first, second] = inboxes.map((inbox) => dispatcher.addWorker(2, (message) => inbox.push(message)));
  const results = ["a1", "a2", "a3", "a4"].map((name) => dispatcher.submit("a", { name }));
  await settle();
  expect(inboxes[0]).toMatchObject([{ giveBack: 2 }]);
  first.receive({ usage, finished: [], givenBack: [2, 3] });
  await settle();
  expect(inboxes[1]).toMatchObject([{ jobs: [{ name: "a3" }, { name: "a4" }] }]);

  first.lose("gone");
  second.receive({ usage, finished: [2, 3].map((id) => ({ id, result: { status: "saved" } })) });
  expect((await Promise.all(results)).map(({ status }) => status)).toEqual(["failed", "failed", "saved", "saved"]);
});
