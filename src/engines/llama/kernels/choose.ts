// Finds the fastest build of docot's own kernels that works here.
import { DocotError, messageOf } from "../../../base/errors.js";
import type { Variant } from "../../local/native-config.js";
import { ProcessFailure } from "../../local/process/failure.js";
import type { Open, Opened } from "../backend.js";
import { configFor, type Planning } from "../plan.js";
import { compiledKernels, NoCompiler, variantsFor } from "./compile.js";

interface Choice {
  /** A failed check may have ended the process that was given. */
  opened: Opened;
  build?: Planning["build"];
  /** Why a faster one is not used. */
  problem?: string;
}

export async function firstThatWorks(variants: Variant[], first: Opened, open: Open): Promise<Choice> {
  let opened = first;
  let problem: string | undefined;
  for (const variant of variants) {
    try {
      const file = await compiledKernels(variant);
      await opened.process.run("check", file);
      return { opened, build: { variant, file }, problem };
    } catch (error) {
      if (error instanceof NoCompiler)
        return {
          opened,
          problem: `docot's own CPU kernels cannot be built, since ${error.message}. Install gcc or clang.`,
        };
      problem = `docot's ${variant} kernels cannot be used (${messageOf(error)}).`;
      if (!(error instanceof ProcessFailure)) continue;
      await opened.process.kill();
      opened = await open("cpu");
    }
  }
  return { opened, problem };
}

export const WITHOUT_KERNELS = "Models run on llama.cpp's kernels meanwhile, at about half the speed.";
const said = new Set<string>();

/** A variant that the config or the run folder names must work, since another would give other replies. */
export async function chooseKernels(
  opened: Opened,
  open: Open,
  planning: Planning,
  notify: (message: string) => void,
): Promise<Choice> {
  const { backend, cpuFeatures } = opened.hardware;
  if (backend !== "cpu") return { opened };
  const { config, covered } = configFor(opened.hardware, planning);
  const { kernels: wanted = "auto" } = config;
  if (wanted === "llama.cpp" || !(covered.product || covered.attention)) return { opened };

  const variants = variantsFor(cpuFeatures).filter((variant) => wanted === "auto" || wanted === variant);
  const choice = await firstThatWorks(variants, opened, open);
  const { build, problem } = choice;
  if (wanted !== "auto" && !build) {
    const why = problem ?? "This machine cannot run them.";
    if (planning.options.recorded?.kernels === wanted)
      throw new DocotError(
        `The run folder began on docot's ${wanted} kernels, and others would give other replies. ${why}`,
        "Resume it where they work, or give another --out.",
      );
    throw new DocotError(`The native config asks for the ${wanted} kernels. ${why}`, 'Set "kernels" to "auto".');
  }
  if (problem && !said.has(problem)) {
    said.add(problem);
    notify(`${problem} ${build ? `Its ${build.variant} kernels are used instead.` : WITHOUT_KERNELS}`);
  }
  return choice;
}
