import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import { Dispatcher } from "../../../src/engines/local/dispatcher.js";
import { emptyReport } from "../../../src/engines/local/messages.js";

const done = (id) => ({ id, result: { status: "complete" } });

function twoWorkersOfOneSequence() {
  const dispatcher = new Dispatcher();
  const workers = [0, 1].map(() => {
    const inbox = [];
    const { receive: report } = dispatcher.addWorker(1, (message) => inbox.push(message));
    const finish = () => report({ ...emptyReport(), finished: inbox.at(-1).jobs.map(({ id }) => done(id)) });
    return { finish, batches: () => inbox.map(({ jobs }) => jobs.map(({ name }) => name).join()) };
  });
  return { dispatcher, workers, submit: (group, name) => dispatcher.submit({ group, name }) };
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

test("a lost worker costs only the jobs that it had begun", async () => {
  const dispatcher = new Dispatcher();
  const first = dispatcher.addWorker(4, () => {});
  const results = ["a", "a", "b"].map((group) => dispatcher.submit({ group }));
  await settle();
  first.receive({ ...emptyReport(), admitted: [1] });
  first.lose("gone");

  const inbox = [];
  const second = dispatcher.addWorker(4, (message) => inbox.push(message));
  await settle();
  expect(inbox).toMatchObject([{ jobs: [{ id: 0 }, { id: 2 }], answered: 0 }]);
  second.receive({ ...emptyReport(), finished: [done(0), done(2)] });
  expect((await Promise.all(results)).map(({ status }) => status)).toEqual(["complete", "failed", "complete"]);
  await settle();
  expect(inbox[1]).toEqual({ jobs: [], answered: 2 });
});
