import { spawn } from "node:child_process";
import { once } from "node:events";
import { packageFile } from "../../src/base/installation.js";

/** Runs the built command, under the program that `through` names. `onStderr` gets the child and all that it has said so far. */
export async function docot(args, { cwd = undefined, through = [], onStderr = (_child, _text) => {} } = {}) {
  const [command, ...rest] = [...through, process.execPath, packageFile("dist/cli/bin.cjs"), ...args];
  const child = spawn(command, rest, { cwd });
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
