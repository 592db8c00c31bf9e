import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { docot } from "../support/command.js";
import { startFakeServer } from "../support/fake-server.js";
import { temporaryFolder } from "../support/folders.js";

/** Its first reply goes wrong in the second step, and no later one does. */
function slipsOnce() {
  let replies = 0;
  return (prompt) => {
    const own = prompt.slice(prompt.lastIndexOf("# Reasoning:\n") + 13);
    const result = replies++ === 0 || own.includes("= 7") ? 7 : 8;
    return `First.\nSo it = ${result}\x1b[2J.\nDone.\nAnswer: ${result}.`.slice(own.length);
  };
}

test("steps searches on the run's server or another, and show reads its rollouts", async () => {
  const cwd = temporaryFolder();
  const script = slipsOnce();
  const [server, moved] = [await startFakeServer({ script }), await startFakeServer({ script })];
  const run = (...args) => docot(args, { cwd });
  await run(
    "run",
    "--model",
    server.url,
    "--task",
    "multiplication:2",
    "--items",
    "1",
    "--arms",
    "cot",
    "--out",
    "run",
  );
  const dry = await run("steps", "run", "--dry-run");
  expect([dry.stdout, server.requests.length]).toEqual([expect.stringMatching(/^item \S+ +3 +0 +[\d,]+ /m), 1]);

  const short = await run("steps", "run", "--budget", "300");
  expect([short.status, short.stdout]).toEqual([0, expect.stringContaining("The budget ran out on this chain")]);
  const whole = await run("steps", "run", "--model-at", moved.url, "--format", "json");
  const [chain] = JSON.parse(whole.stdout).chains;
  expect(chain).toMatchObject({ model: "tiny", task: "multiplication:2", answer: "7", finished: true });
  expect(chain.steps.map(({ decides, effect }) => [decides, effect])).toEqual([
    [false, undefined],
    [true, 1],
    [false, undefined],
  ]);
  expect(whole.stderr).toMatch(/tiny: rollouts: \d+ tokens/);

  await Promise.all([server.kill(), moved.kill()]);
  expect((await run("steps", "run")).stdout).toMatch(/^▶ +2 .*● +100% +│ So it = 7\\x1b[\s\S]*Step 2 of 3 decides/m);
  expect((await run("show", "run", "--item", chain.item, "--step", "2")).stdout).toMatch(
    /rollout 0: answer 8 ────\n {2}│ So it = 8\\x1b/,
  );
  expect(readFileSync(join(cwd, "run", "report.html"), "utf8")).toContain("Step 2 of 3 decides");
});
