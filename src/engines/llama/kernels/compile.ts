// docot's CPU kernels are shipped as C, and compiled into the cache when they are first needed.
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { accessSync, constants, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { digest } from "../../../base/digest.js";
import { cachePath, defaultHome, packageFile } from "../../../base/installation.js";
import { VARIANTS, type Variant } from "../../local/native-config.js";

/** Part of every trial's key. Raise it with any change to the kernels that moves a bit of their results. */
export const REVISION = 1;

const SOURCES = packageFile("src/engines/llama/kernels");
// With every multiply-add spelt out and none fused by the compiler, all compilers give the same results.
const COMMON = "-O2 -std=gnu11 -ffp-contract=off -fno-strict-aliasing";
const AVX2 = { flags: "-mavx2 -mfma -mf16c", features: "AVX2 FMA F16C" };
const AVX512 = {
  flags: `${AVX2.flags} -mavx512f -mavx512bw -mavx512vl -mavx512vnni`,
  features: `${AVX2.features} AVX512 AVX512_VNNI`,
};
const AMX = {
  flags: `${AVX512.flags} -mavx512bf16 -mamx-tile -mamx-bf16`,
  features: `${AVX512.features} AVX512_BF16 AMX_INT8`,
};
const NEEDS = { amx: AMX, avx512: AVX512, avx2: AVX2 };

export const flagsFor = (variant: Variant) => `${COMMON} ${NEEDS[variant].flags}`.split(" ");

/** The fastest first. `cpuFeatures` are in llama.cpp's words. */
export function variantsFor(cpuFeatures: string): Variant[] {
  const has = (feature: string) => cpuFeatures.split(" ").includes(feature);
  return VARIANTS.filter((variant) => process.platform === "linux" && NEEDS[variant].features.split(" ").every(has));
}

export class NoCompiler extends Error {}

/** Each gives the path of a shared library. */
export const compiledKernels = (variant: Variant) => compiled(variant, "kernels.c", flagsFor(variant));

/** Nothing if it cannot be had, which costs only speed on busy cores. */
export async function compiledBarrier(): Promise<string | undefined> {
  if (process.platform !== "linux" || process.arch !== "x64") return undefined;
  return compiled("barrier", "barrier.c", COMMON.split(" ")).catch(() => undefined);
}

function canWriteIn(folder: string): boolean {
  try {
    mkdirSync(folder, { recursive: true });
    accessSync(folder, constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

async function compiled(name: string, source: string, flags: string[]): Promise<string> {
  const names = readdirSync(SOURCES).filter((one) => /\.[ch]$/.test(one));
  const sources = names.sort().map((one) => readFileSync(join(SOURCES, one), "utf8"));
  const built = `${name}-${digest(JSON.stringify([flags, sources]))}.so`;
  // A cache may be read-only.
  const folder =
    existsSync(cachePath("kernels", built)) || canWriteIn(cachePath("kernels")) ? cachePath() : defaultHome();
  const file = join(folder, "kernels", built);
  if (existsSync(file)) return file;
  mkdirSync(dirname(file), { recursive: true });
  // Jobs that share a cache may compile at the same time.
  const partial = `${file}.${randomUUID()}`;
  const [compiler = "cc", ...given] = process.env.CC?.match(/\S+/g) ?? [];
  try {
    await promisify(execFile)(compiler, [...given, ...flags, "-shared", "-fPIC", join(SOURCES, source), "-o", partial]);
    renameSync(partial, file);
    return file;
  } catch (error) {
    const { code, stderr = "", message } = error as NodeJS.ErrnoException & { stderr?: string };
    if (code === "ENOENT") throw new NoCompiler(`there is no C compiler called ${compiler}`);
    throw new Error(`${compiler} failed: ${stderr.match(/\berror\b.*/)?.[0] ?? message.split("\n")[0]}`);
  } finally {
    rmSync(partial, { force: true });
  }
}
