// A host process: threads that each keep a model loaded, and a relay between them and the parent.
import { rmSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { MessageChannel, type MessagePort } from "node:worker_threads";
import { Piscina } from "piscina";
import { messageOf } from "../../../base/errors.js";
import { processMemory } from "./memory.js";
import type { FromHost, ToHost } from "./protocol.js";

// A terminal or a job scheduler signals every process. The parent decides what happens then.
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => {});

const threads = new Piscina({
  filename: pathToFileURL(process.argv[2] as string).href,
  minThreads: 0,
  maxThreads: 256,
  atomics: "disabled",
  recordTiming: false,
});
const ports = new Map<number, MessagePort>();
let scratch: string | undefined;

/** An orderly exit would wait for native calls, or abort in one. */
const die = () => process.kill(process.pid, "SIGKILL");
const tell = (message: FromHost, then = () => {}) => process.send?.(message, then);

function leave(): void {
  try {
    // A worker may be adding a file meanwhile.
    if (scratch) rmSync(scratch, { recursive: true, force: true, maxRetries: 5, retryDelay: 10 });
  } finally {
    die();
  }
}

function portOf(worker: number): MessagePort {
  const known = ports.get(worker);
  if (known) return known;
  const { port1: port, port2 } = new MessageChannel();
  ports.set(worker, port);
  port.on("message", (output) => tell({ type: "worker", worker, output }));
  threads
    .run(port2, { transferList: [port2] })
    .catch((error) => tell({ type: "failed", reason: messageOf(error) }, die));
  return port;
}

if (!process.connected) leave();
process.on("disconnect", leave).on("message", (message: ToHost) => {
  if (message.type === "worker") portOf(message.worker).postMessage(message.input);
  else if (message.type === "memory") tell({ type: "memory", id: message.id, memory: processMemory() });
  else scratch = message.folder;
});
