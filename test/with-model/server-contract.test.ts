import { afterAll } from "vitest";
import { openHttpEngine } from "../../src/engines/http/engine.js";
import { engineContract } from "../engines/contract.js";
import { resolve } from "../support/hub-server.js";
import { launchLlamaServer, llamaServerBinary } from "../support/llama-server.js";

// With its cache on or several slots, a server's replies vary. That is for `repeat` to measure, not for the contract.
const FLAGS = ["--ctx-size", "256", "--parallel", "1", "--flash-attn", "off", "--no-cache-prompt", "--cache-ram", "0"];

let server = null;
afterAll(() => server?.kill());

engineContract(
  "llama-server",
  async ({ skip }) => {
    server ??= await launchLlamaServer(llamaServerBinary(skip), (await resolve("smollm2-135m-instruct")).path, FLAGS);
    return openHttpEngine({ url: server.url }, {});
  },
  { trained: true, reuses: false },
);
