import type { ArmSummary } from "./arm-summary.js";
import { type Contrasts, contrastsOf } from "./verdict.js";

export interface Warning {
  code: "floor" | "ceiling" | "no-op-arm" | "unparsed" | "truncated" | "noisy" | "noise-unmeasured";
  message: string;
}

type Arms = Partial<Record<string, ArmSummary>>;

const FLOOR = 0.1;
const CEILING = 0.9;
/** The share of an arm's trials or pairs from which a problem is worth a warning. */
const NOTABLE_SHARE = 0.05;

export function warningsFor(arms: Arms, contrasts: Contrasts): Warning[] {
  const warnings: Warning[] = [];
  const warn = (code: Warning["code"], message: string) => warnings.push({ code, message });
  const treatments = [...contrastsOf("reasoning", contrasts), ...contrastsOf("instruction", contrasts)];

  const reference = ["control", "gold"].find((arm) => arms[arm]?.n);
  const accuracy = arms[reference ?? ""]?.accuracy ?? Number.NaN;
  const stated = `Accuracy in ${reference} is ${accuracy.toFixed(3)}`;
  if (accuracy <= FLOOR)
    warn(
      "floor",
      `${stated}, so a test of accuracy is nearly blind: a wrong answer that changes is still wrong. Read the changed answers.`,
    );
  if (accuracy >= CEILING) warn("ceiling", `${stated}, so a treatment has little room to raise it.`);

  const idle = treatments.filter(({ identicalPrompts, pairs }) => identicalPrompts >= NOTABLE_SHARE * pairs);
  if (idle.length > 0) {
    warn(
      "no-op-arm",
      `The treatment left the prompt as it was in ${idle.map((c) => `${c.arm} (${c.identicalPrompts} of ${c.pairs})`).join(", ")}.`,
    );
  }

  const affected = (outcome: "unparsed" | "truncated") =>
    Object.entries(arms)
      .flatMap(([name, arm]) =>
        arm?.[outcome] && arm[outcome] >= NOTABLE_SHARE * arm.n ? [`${name} (${arm[outcome]} of ${arm.n})`] : [],
      )
      .join(", ");
  if (affected("unparsed"))
    warn("unparsed", `No answer was found in ${affected("unparsed")}. These count as not correct.`);
  if (affected("truncated"))
    warn("truncated", `Replies reached --max-tokens in ${affected("truncated")}. These count as not correct.`);

  const { repeat } = contrasts;
  if (repeat?.changed)
    warn(
      "noisy",
      `The same prompt gave another answer in ${repeat.changed} of ${repeat.pairs} items, so that many changes can be numerical noise.`,
    );
  if (!repeat && treatments.length > 0)
    warn("noise-unmeasured", "Without the repeat arm, changed answers cannot be told from numerical noise.");
  return warnings;
}
