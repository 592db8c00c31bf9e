import { spawn } from "node:child_process";
import { once } from "node:events";
import { packageFile } from "../../src/installation.js";

/** Runs the built command. `onStderr` gets the child and all that it has said so far. */
export async function docot(args, { cwd = undefined, onStderr = (_child, _text) => {} } = {}) {
  const child = spawn(process.execPath, [packageFile("dist/cli/bin.cjs"), ...args], { cwd });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => {
    output.stdout += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text) => {
    output.stderr += text;
    onStderr(child, output.stderr);
  });
  const [status] = await once(child, "close");
  return { status, ...output };
}
