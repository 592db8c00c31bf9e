import { isDeepStrictEqual } from "node:util";
import { DocotError } from "../../base/errors.js";
import { didYouMean } from "../../base/nearest.js";
import { ARM_NAMES, builtInArm, CONTROL } from "../../design/arms.js";
import type { Manifest } from "../manifest.js";
import type { ExportedRow } from "./exported-rows.js";

type Role = NonNullable<Manifest["customArms"]>[number];

const TESTS = ["source", "reasoning", "instruction"] as const;

/** Reports use it as a heading and as a key. */
export const isArmName = (name: string) => /^\p{L}[\p{L}\p{N} _.:+-]{0,59}$/u.test(name) && !(name in {});

/** The arms of an import that docot does not know, and what each is compared with. */
export class UnknownArms {
  readonly #roles = new Map<string, Role>();

  get roles(): Role[] | undefined {
    return this.#roles.size > 0 ? [...this.#roles.values()] : undefined;
  }

  /** Gives a notice for the first line of an arm that names no baseline, since its name may be a slip. */
  note({ arm: name, baseline, tests }: ExportedRow, place: string): string | undefined {
    if (builtInArm(name)) return undefined;
    const baselines = [...ARM_NAMES, ...[...this.#roles.keys()].filter((other) => other !== name)];
    const against = baselines.find((one) => one === (baseline ?? CONTROL.name));
    const edge = TESTS.find((one) => one === (tests ?? "source"));
    if (!against || !edge)
      throw new DocotError(
        `${place}: the arm "${name}" cannot have ${against ? `"tests": ${JSON.stringify(tests)}` : `"baseline": ${JSON.stringify(baseline)}`}.`,
        `Use ${against ? TESTS.join(" or ") : "one of docot's arms, or one from an earlier line"}, or leave it out.`,
      );
    const [role, known] = [{ name, baseline: against, tests: edge }, this.#roles.get(name)];
    if (known && !isDeepStrictEqual(known, role))
      throw new DocotError(
        `${place}: the arm "${name}" has another "baseline" or "tests" than on an earlier line.`,
        "Give the same on all its lines, or use two names.",
      );
    this.#roles.set(name, role);
    if (known || baseline != null || tests != null) return undefined;
    return `docot has no arm "${name}", so it is compared with ${against} and enters no verdict. ${didYouMean(name, ARM_NAMES)}`.trim();
  }
}
