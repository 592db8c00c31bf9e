import { expect, test } from "vitest";
import { OutOfMemory } from "../../../src/base/errors.js";
import { cpuQuota } from "../../../src/base/machine.js";
import { nativeConfig } from "../../../src/engines/local/native-config.js";
import { chooseSettings, replyRoom } from "../../../src/engines/local/settings.js";

const GIB = 2 ** 30;
const small = {
  gpu: false,
  cores: 2,
  memory: 16 * GIB,
  weightBytes: 0.14 * GIB,
  tokenBytes: 23040,
  trainedContext: 8192,
};
const llama7b = { weightBytes: 7 * GIB, tokenBytes: 2 ** 19, trainedContext: 4096, cores: 16 };
const choose = (options, machine = {}) =>
  chooseSettings(options, { ...small, ...machine }, nativeConfig(machine.gpu ? "cuda" : "cpu"));

test.each([
  [{}, {}, [2, 1, 8, 4096]],
  [{}, { threadsPerWorker: 8 }, [1, 2, 8, 4096]],
  [{}, { threadsPerWorker: 8, cores: 16 }, [2, 8, 8, 4096]],
  [{}, { cores: 6 }, [3, 2, 8, 4096]],
  [{}, { cores: 16, trainedContext: 1024 }, [4, 4, 8, 1024]],
  [{}, { memory: 2 * GIB }, [1, 2, 8, 4096]],
  [{ threads: 2 }, {}, [1, 2, 8, 4096]],
  [{ threads: 1 }, { cores: 16 }, [1, 1, 8, 4096]],
  [{ workers: 1, sequences: 3, context: 512 }, {}, [1, 2, 3, 512]],
  [{ plain: true }, {}, [1, 2, 1, 4096]],
  [{}, llama7b, [1, 16, 2, 4096]],
  [{}, { ...llama7b, memory: 11 * GIB }, [1, 16, 1, 2048]],
  [{}, { ...llama7b, gpu: true, memory: 78 * GIB }, [1, 16, 8, 4096]],
])("settings for %j on %j", (options, machine, [workers, threads, sequences, context]) => {
  expect(choose(options, machine)).toEqual({ workers, threads, sequences, context });
});

test.each([
  [{}, [1, 2, 5]],
  [{ sequences: 3 }, [1, 2, 3]],
  [{ workers: 2 }, [2, 1, 5]],
  [{ threads: 1 }, [1, 1, 5]],
  [{ sequences: 3, tuning: { workers: 2, sequences: 4 } }, [2, 1, 3]],
])("%j beats a config of 1 worker, 2 threads and 5 sequences", (options, [workers, threads, sequences]) => {
  const config = { ...nativeConfig("cpu"), workers: 1, threads: 2, sequences: 5 };
  expect(chooseSettings(options, small, config)).toMatchObject({ workers, threads, sequences });
});

test("what the profiler asks for is never lowered to fit", () => {
  expect(() => choose({ tuning: { sequences: 64 } }, llama7b)).toThrow(OutOfMemory);
});

test("what cannot work is refused with the remedy", () => {
  expect(() => choose({}, { ...llama7b, memory: 4 * GIB })).toThrow(/needs about 8.3 GiB.*4.0 GiB is free/);
  expect(() => choose({ context: 9000 })).toThrow("--context 8192 or less");
});

const TEMPLATES = {
  plain: "{{ messages[0].content }}",
  "think tags": "{{ messages[0].content }}<think>",
  channels: "{# channel #}{{ messages[0].content }}<|start|>assistant",
  "[THINK]": "Think in [THINK]. {{ messages[0].content }}",
};

test.each([
  ["plain", {}, 4096],
  ["plain", { maxTokens: 6000 }, 10_096],
  ["plain", { chainTokens: 7000 }, 11_096],
  ["think tags", {}, 12_288],
  ["channels", {}, 12_288],
  ["[THINK]", {}, 12_288],
  ["channels", { thinking: "off" }, 4096],
  ["think tags", { chat: "off" }, 4096],
])("the context holds the longest reply: %s, %j", (name, given, context) => {
  const options = { maxTokens: 1024, thinkingTokens: 8192, ...given };
  const machine = { trainedContext: 131_072, replyRoom: replyRoom({ source: TEMPLATES[name] }, options) };
  expect(choose(options, machine).context).toBe(context);
});

test("memory takes room from prompts and never from replies, and a reply that cannot fit is refused", () => {
  const thinker = { ...llama7b, trainedContext: 32_768, replyRoom: 8192 };
  expect(choose({}, { ...thinker, memory: 13 * GIB })).toMatchObject({ sequences: 1, context: 10_240 });
  expect(() => choose({}, { ...thinker, memory: 11 * GIB })).toThrow(OutOfMemory);
  expect(() => choose({ context: 4096 }, thinker)).toThrow(/8192 tokens.*--context is 4096.*--max-tokens 2048/s);
  expect(() => choose({}, { ...thinker, trainedContext: 8192 })).toThrow(/trained on only 8192.*Give --max-tokens/s);
});

test.each([
  [{}, Number.POSITIVE_INFINITY],
  [{ "/sys/fs/cgroup/cpu.max": "max 100000\n" }, Number.POSITIVE_INFINITY],
  [{ "/sys/fs/cgroup/cpu.max": "50000 100000\n" }, 1],
  [{ "/proc/self/cgroup": "0::/job/step\n", "/sys/fs/cgroup/job/cpu.max": "450000 100000\n" }, 4],
  [{ "/sys/fs/cgroup/cpu/cpu.cfs_quota_us": "300000\n", "/sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n" }, 3],
])("the CPU quota in %j", (files, cores) => {
  expect(cpuQuota((path) => files[path])).toBe(cores);
});
