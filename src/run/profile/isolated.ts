import { fork } from "node:child_process";
import { DocotError, OutOfMemory } from "../../base/errors.js";
import { packageFile } from "../../base/installation.js";
import type { FullSpec } from "../spec/spec.js";
import type { Setting } from "./axes.js";
import { GRACE_SECONDS } from "./budget.js";
import type { Session } from "./session.js";

/** The context is held at the default's, so that no setting gains memory by giving some up. */
export type Tuning = Setting & { context?: number };

export interface Job {
  spec: FullSpec;
  tuning: Tuning;
  folder: string;
}

export type Call = { method: "load" | "round" | "recheck"; argument?: unknown };
export type Answer = { value: unknown } | { refusal: string; outOfMemory: boolean } | { fault: string };

const KEPT_CHARACTERS = 4000;

function deathOf(code: number | null, signal: string | null, stderr: string): Error {
  if (signal === "SIGKILL") return new Error("The process was killed, as happens when memory runs out.");
  const said = stderr.split("\n").find((line) => /error|assert|fail|abort/i.test(line));
  return new Error(`The process ended with ${signal ?? `status ${code}`}${said ? `: ${said.trim()}` : "."}`);
}

function errorOf(answer: Exclude<Answer, { value: unknown }>): Error {
  if ("fault" in answer) return new Error(answer.fault);
  const error = new (answer.outOfMemory ? OutOfMemory : DocotError)("", "");
  return Object.assign(error, { message: answer.refusal });
}

/**
 * A session in a process of its own. So a native crash ends only that, its peak memory is its own, and it can be
 * ended in the middle of a pass.
 */
export function isolatedSession(job: Job, script = packageFile("dist/run/profile/child.js")): Session {
  const child = fork(script, { execArgv: [], serialization: "advanced", stdio: ["ignore", "ignore", "pipe", "ipc"] });
  let stderr = "";
  child.stderr?.setEncoding("utf8").on("data", (text) => {
    stderr = (stderr + text).slice(-KEPT_CHARACTERS);
  });
  const death = new Promise<Error>((resolve) => {
    child.on("error", resolve).once("exit", (code, signal) => resolve(deathOf(code, signal, stderr)));
  });

  async function call<T>(method: Call["method"], argument?: unknown): Promise<T> {
    const answered = new Promise<Answer>((resolve) => child.once("message", resolve));
    child.send({ method, argument }, () => {});
    const answer = await Promise.race([answered, death]);
    if (answer instanceof Error) throw answer;
    if ("value" in answer) return answer.value as T;
    throw errorOf(answer);
  }

  return {
    load: () => call("load", job),
    round: (plan) => call("round", plan),
    recheck: () => call("recheck"),
    async close() {
      if (child.connected) child.disconnect();
      const timer = setTimeout(() => child.kill("SIGKILL"), 1000 * GRACE_SECONDS);
      await death;
      clearTimeout(timer);
      child.stderr?.destroy();
    },
  };
}
