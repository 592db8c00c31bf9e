// A model's process: a pool of worker threads, and a relay between them and the parent.
import { pathToFileURL } from "node:url";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import { Piscina } from "piscina";
import { messageOf } from "../../../base/errors.js";
import type { FromChild, FromWorker, ToChild } from "../messages.js";
import { processMemory } from "./memory.js";

// A terminal or a job scheduler signals every process. The parent decides what happens then.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

const pool = new Piscina({
  filename: pathToFileURL(process.argv[2] as string).href,
  minThreads: 0,
  maxThreads: 256,
  // Ending a thread could unload native code that the others use.
  idleTimeout: Infinity,
  atomics: "disabled",
  recordTiming: false,
});
const servers = new Map<number, MessagePort>();

/** An orderly exit would wait for native calls, or abort in one. */
const die = () => process.kill(process.pid, "SIGKILL");
const tell = (message: FromChild) => process.send?.(message, () => {});

function serve(id: number, input: unknown): Promise<unknown> {
  const { port1, port2: port } = new MessageChannel();
  servers.set(id, port1);
  port1.on("message", (message: FromWorker) => tell({ id, ...message }));
  return pool.run({ input, port }, { name: "serve", transferList: [port] });
}

if (!process.connected) die();
process.on("disconnect", die).on("message", (message: ToChild) => {
  const { id } = message;
  if (message.type === "jobs") return servers.get(id)?.postMessage(message.message);
  if (message.type === "memory") return tell({ id, type: "returned", value: processMemory() });
  (message.type === "run" ? pool.run(message.input, { name: message.name }) : serve(id, message.input)).then(
    (value) => tell({ id, type: "returned", value }),
    (error) => tell({ id, type: "threw", reason: messageOf(error) }),
  );
});
