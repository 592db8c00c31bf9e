import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { onTestFinished } from "vitest";
import { variableOrSkip } from "./environment.js";

export const llamaServerBinary = (skip) =>
  variableOrSkip(skip, "DOCOT_TEST_LLAMA_SERVER", "a llama-server binary; .ci/llama-server installs one");

export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((closed) => server.close(closed));
  return port;
}

/** A real llama-server with one thread. The caller kills it. */
export async function launchLlamaServer(binary, modelPath, flags = []) {
  const port = await freePort();
  const root = `http://127.0.0.1:${port}`;
  const args = ["-m", modelPath, "--host", "127.0.0.1", "--port", `${port}`, "-t", "1", "-tb", "1", ...flags];
  let child: ChildProcess;
  let exited: Promise<unknown>;

  async function start() {
    const env = { ...process.env, OMP_NUM_THREADS: "1", MKL_NUM_THREADS: "1" };
    child = spawn(binary, args, { env, stdio: ["ignore", "ignore", "pipe"] });
    let log = "";
    child.stderr.on("data", (text) => {
      log = (log + text).slice(-2000);
    });
    await once(child, "spawn");
    exited = once(child, "exit");
    while (!(await fetch(`${root}/health`).catch(() => undefined))?.ok) {
      if (child.exitCode !== null || child.signalCode) throw new Error(`llama-server did not start:\n${log}`);
      await sleep(50);
    }
  }
  async function kill() {
    child.kill("SIGKILL");
    await exited;
  }
  await start();
  return { url: `${root}/v1`, kill, restart: start };
}

/** The same, for as long as the test lasts. */
export async function startLlamaServer(binary, modelPath, flags = []) {
  const server = await launchLlamaServer(binary, modelPath, flags);
  onTestFinished(server.kill);
  return server;
}
