import type { Cause, Edge } from "../../design/arms.js";
import type { ArmRole } from "../observations.js";
import type { Change } from "./change.js";

export const CAUSES: readonly Cause[] = ["reasoning", "working", "instruction"];

/** How much the answer depends on a cause: the share of answers that one fixed treatment changes. */
export interface Size extends Pick<Change, "changed" | "pairs" | "answersLost" | "noise" | "interval"> {
  arm: string;
  effect: number;
}

export type Sizes = Partial<Record<Cause, Size>>;

/** Those to show for these conditions. The working enters no structure, so it needs no empty column. */
export const causesIn = (conditions: { sizes: Sizes }[]) =>
  CAUSES.filter((cause) => cause !== "working" || conditions.some(({ sizes }) => sizes.working));

export type Treatment = ArmRole & { baseline: string };

/** The arms of the design that were asked for, with their baselines. */
export const treatmentsIn = (design: readonly ArmRole[], has: (arm: string) => boolean) =>
  design.filter((arm): arm is Treatment => arm.baseline !== undefined && has(arm.name) && has(arm.baseline));

/** Without the size's own treatment, it is the first of its edge's. */
export const treatmentFor = (cause: Cause, treatments: Treatment[]) =>
  treatments.find(({ size }) => size === cause) ?? treatments.find(({ tests }) => tests === cause);

/** An edge's treatments with their shares of alpha: a half for the size's, and the rest split among the others. */
export function sharesOf(edge: Edge, treatments: Treatment[]): (Treatment & { share: number })[] {
  const [main, all] = [treatmentFor(edge, treatments), treatments.filter(({ tests }) => tests === edge)];
  return all.map((arm) => ({ ...arm, share: arm === main ? 1 / 2 : 1 / 2 / (all.length - 1) }));
}
