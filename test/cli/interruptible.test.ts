import { spawnSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { packageFile } from "../../src/base/installation.js";

const SIGNAL = 'process.kill(process.pid, "SIGINT");';
const STOPPED = "Stopped. Resume.\n";

test.each([
  ["just as the work ends", SIGNAL, [130, null, STOPPED]],
  ["just before work that cannot pause", `${SIGNAL} await withoutHandlers(() => { for (;;); });`, [130, null, STOPPED]],
  ["in work that cannot pause", `await withoutHandlers(() => { ${SIGNAL} for (;;); });`, [null, "SIGINT", ""]],
  [
    "in work that ignores it",
    `${SIGNAL} await new Promise(() => setInterval(() => {}, 1e3));`,
    [null, "SIGINT", STOPPED],
  ],
])("a signal %s ends the process", (_, work, outcome) => {
  const program = `
    import { interruptible } from "${pathToFileURL(packageFile("dist/cli/interruptible.js"))}";
    await interruptible(async ({ withoutHandlers }) => { ${work} }, "Resume.");`;
  const options = { encoding: "utf8", timeout: 60_000, killSignal: "SIGKILL" };
  const { status, signal, stderr } = spawnSync(process.execPath, ["--input-type=module", "-e", program], options);
  expect([status, signal, stderr]).toEqual(outcome);
});
