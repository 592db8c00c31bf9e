import { promptText } from "../../../src/engines/engine.js";
import { stopRule } from "../../../src/engines/stop.js";
import { workloadsOf } from "../../../src/run/workloads.js";
import { Budget } from "../../../src/tools/profile/budget.js";
import { itemSupply, profileOn } from "../../../src/tools/profile/profile.js";
import { parseRequest } from "../../../src/tools/profile/request.js";
import { localSession } from "../../../src/tools/profile/session.js";
import { temporaryFolder } from "../../support/folders.js";
import { ANSWERERS, CHATML, scriptFor } from "../../support/scripted.js";

/** Time passes only when it is told to, and an alarm rings at its very moment. */
export function handClock() {
  let time = 0;
  const alarms = new Set<{ at: number; ring(): void }>();
  return {
    now: () => time,
    after(seconds, ring) {
      const alarm = { at: time + seconds, ring };
      alarms.add(alarm);
      return () => void alarms.delete(alarm);
    },
    pass(seconds) {
      const due = [...alarms].find(({ at }) => at <= time + seconds);
      time = due ? due.at : time + seconds;
      if (alarms.delete(due)) due.ring();
    },
  };
}

const STOCK = {
  workers: 1,
  threads: 1,
  sequences: 2,
  batchSize: 512,
  flashAttention: false,
  cacheType: "F16",
};
export const PINNED = {
  workers: 1,
  threads: 1,
  batchSize: 512,
  flashAttention: "off",
  cacheType: "F16",
};
const honest = scriptFor(ANSWERERS["causal-chain"]);

/** Requests share passes, up to the setting's sequences. Each promise ends once its request has had `tokens` of them. */
function batchOn(clock, { sequences }, secondsOfPass) {
  const jobs = [];
  async function run() {
    while (jobs.length > 0) {
      await new Promise(setImmediate);
      const batch = jobs.slice(0, sequences);
      const passes = Math.min(...batch.map(({ left }) => left));
      clock.pass(passes * secondsOfPass(batch.length));
      for (const job of batch) {
        job.left -= passes;
        if (job.left === 0) jobs.splice(jobs.indexOf(job), 1)[0].resolve();
      }
    }
  }
  return (tokens) => new Promise((resolve) => jobs.push({ left: tokens, resolve }) === 1 && run());
}

/**
 * Profiles a scripted engine that takes one request at a time. `seconds` and `reply` get its setting and how many
 * engines were opened before it. `onOpen` may throw, and may change the setting. With `gpu`, it has batches instead:
 * `gpu.pass` gives the seconds for so many rows, and `gpu.tokens` the length of a request's reasoning.
 */
export async function profileScripted(flags, behaviour = {}) {
  const { seconds = () => 1, reply = (text) => text, onOpen = () => {}, signal, cores = 2, gpu } = behaviour;
  const clock = handClock();
  const engines = [];

  async function open({ context: _, ...tuning }) {
    const setting = { ...STOCK, ...(gpu && { sequences: gpu.sequences }), ...tuning };
    const state = { setting, opened: engines.length, prompts: [], closed: false };
    onOpen(setting, state.opened);
    engines.push(state);
    clock.pass(2);
    const usage = { evaluatedTokens: 0, reusedTokens: 0, generatedTokens: 0 };
    const { flashAttention, cacheType } = setting;
    const backend = gpu ? "cuda" : "cpu";
    const decode = gpu && batchOn(clock, setting, gpu.pass);
    let queue = Promise.resolve();
    return {
      info: {
        weightsSha256: "0".repeat(64),
        template: behaviour.template ?? CHATML,
        numerics: { engine: "llama.cpp", backend, device: "scripted", flashAttention, cacheType },
        context: 4096,
        settings: { backend, ...setting },
      },
      usage,
      capacity: gpu ? 2 * setting.sequences : 4,
      async complete(request, routing) {
        const prompt = promptText(request.prompt);
        const length =
          gpu && /Reasoning:\s*$/.test(request.prompt.message + request.prompt.prefill) ? gpu.tokens(prompt) : 4;
        queue = queue.then(() => new Promise(setImmediate));
        await (gpu ? decode(Math.min(length, request.maxTokens)) : queue);
        if (state.closed) throw new Error("closed");
        if (!gpu) clock.pass(seconds(setting, state.opened));
        if (/^(warm-up|head)/.test(routing.group))
          return { status: "complete", reply: "", promptTokens: 1, replyTokens: 0 };
        state.prompts.push({ prompt, routing, request });
        const whole = honest(prompt);
        const said = reply(stopRule(request.stop)(whole) ?? whole, setting, state, routing, request);
        if (typeof said !== "string") return said;
        const status = length > request.maxTokens ? "truncated" : "complete";
        const replyTokens = gpu ? Math.min(length, request.maxTokens) : said.length;
        return { status, reply: said, promptTokens: prompt.length, replyTokens, logprob: request.score && -1 };
      },
      async close() {
        state.closed = true;
      },
    };
  }

  const { save, ...rest } = flags;
  const input = { models: "m", tasks: "multiplication:2", arms: ["repeat"], budget: "10h", repeats: 3, ...rest };
  const request = parseRequest(input, (key) => key);
  const spec = { ...request.spec, items: undefined };
  const [workload] = await workloadsOf(spec);
  const folder = temporaryFolder();
  const notices = [];
  const profiler = {
    start: async (tuning) =>
      localSession({
        name: "m",
        recommended: behaviour.recommended,
        open: () => open(tuning),
        spec,
        workload,
        folder,
        clock,
      }),
    budget: new Budget(request.budgetSeconds, clock, signal),
    cores,
    trialsPerItem: workload.arms.length * (spec.samples ?? 1),
    hasItems: itemSupply(workload),
    notify: (message) => notices.push(message),
  };
  const profile = await profileOn(profiler, { ...request, save }, "m", workload);
  const row = (label) => profile.rows.find((one) => one.label === label);
  return { profile, row, best: profile.rows.find(({ best }) => best)?.label, engines, notices };
}
