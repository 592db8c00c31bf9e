import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { packageFile } from "../../../../src/base/installation.js";
import { openLlamaEngine } from "../../../../src/engines/llama/engine.js";
import { openHardware } from "../../../../src/engines/llama/hardware.js";
import { variantsFor } from "../../../../src/engines/llama/kernels/compile.js";
import { temporaryFolder, useEmptyCache } from "../../../support/folders.js";
import { tinyModel } from "../../../support/tiny-model.js";

const weights = tinyModel({ width: 256 });
const isRunnable = variantsFor(openHardware("cpu").cpuFeatures).length > 0;

async function opened(options = {}) {
  const notices = [];
  const onEvent = ({ message }) => notices.push(message);
  const engine = await openLlamaEngine(weights, { gpu: "off", threads: 1, context: 256, ...options }, { onEvent });
  const prompt = { before: "", message: "a 1", after: "", prefill: "" };
  const { status } = await engine.complete({ prompt, maxTokens: 2, stop: [] }, { group: "g", prefixEnd: 0 });
  await engine.close();
  expect(status).not.toBe("failed");
  return { ...engine.info, notices };
}

/** A compiler that gets the sources wrong in this way. */
function useFaultyCompiler(edit) {
  const folder = temporaryFolder();
  const script = `case "$*" in *barrier.c*) exec cc "$@";; esac
    for last; do :; done; cd ${folder}; cp ${packageFile("src/engines/llama/kernels")}/*.[ch] .
    sed -i '${edit}' *.[ch]; cc -O1 -mavx2 -mfma -mf16c -shared -fPIC kernels.c -o "$last"`;
  writeFileSync(join(folder, "cc.sh"), script);
  useEmptyCache();
  vi.stubEnv("CC", `sh ${join(folder, "cc.sh")}`);
}

test.each([
  ["SSE3 AVX", []],
  ["AVX2 F16C FMA AVX512", ["avx2"]],
  ["AVX2 F16C FMA AVX512 AVX512_VNNI AVX512_BF16", ["avx512", "avx2"]],
  ["AVX2 F16C FMA AVX512 AVX512_VNNI AVX512_BF16 AMX_INT8", ["amx", "avx512", "avx2"]],
])("a processor with %s can run %j", (features, variants) => {
  expect(variantsFor(features)).toEqual(process.platform === "linux" ? variants : []);
});

describe.skipIf(!isRunnable)("on a processor with AVX2", () => {
  test("the kernels are compiled once and recorded, and a folder keeps those that it began with", async () => {
    const cache = useEmptyCache();
    const own = await opened({ tuning: { kernels: "avx2" } });
    expect(own.numerics).toMatchObject({ kernels: "avx2", ownProduct: true, ownAttention: true });
    expect(readdirSync(join(cache, "kernels")).map((name) => name.split("-")[0])).toEqual(["avx2", "barrier"]);

    vi.stubEnv("CC", "no-such-compiler");
    const theirs = await opened({ tuning: { kernels: "llama.cpp" } });
    expect(theirs.numerics).not.toHaveProperty("kernels");
    for (const { numerics } of [own, theirs])
      for (const nativeConfig of [undefined, "cpu"])
        expect((await opened({ recorded: numerics, nativeConfig })).numerics).toEqual(numerics);

    useEmptyCache();
    await expect(opened({ recorded: own.numerics })).rejects.toThrow(/began on docot's avx2 kernels.*no C compiler/);
  });

  test("a cache that cannot be written leaves them in the default one", async () => {
    writeFileSync(join(useEmptyCache(), "kernels"), "");
    const usual = temporaryFolder();
    vi.stubEnv("XDG_CACHE_HOME", usual);
    expect(await opened({ tuning: { kernels: "avx2" } })).toMatchObject({ settings: { kernels: "avx2" }, notices: [] });
    expect(readdirSync(join(usual, "docot", "kernels"))).toHaveLength(2);
  });

  test("with no compiler a model runs on llama.cpp's kernels, which is said once", async () => {
    useEmptyCache();
    vi.stubEnv("CC", "no-such-compiler");
    expect(await opened()).toMatchObject({
      settings: { kernels: "llama.cpp" },
      notices: [expect.stringMatching(/no C compiler called no-such-compiler.*half the speed/)],
    });
    expect((await opened()).notices).toEqual([]);
  });

  test("kernels that give wrong results are not used", async () => {
    useFaultyCompiler("s/^#define LOG2_E .*/#define LOG2_E 1/");
    await expect(opened({ tuning: { kernels: "avx2" } })).rejects.toThrow(/attention does not agree with llama.cpp's/);
  });

  test("kernels that crash cost a run only its speed", async () => {
    useFaultyCompiler("s/if (!is_asked) return true;/__builtin_trap();/");
    expect(await opened()).toMatchObject({
      settings: { kernels: "llama.cpp" },
      notices: [expect.stringMatching(/cannot be used \(SIGILL/)],
    });
  });
});
