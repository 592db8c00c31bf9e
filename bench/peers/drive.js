import { RunFolder } from "../../dist/run/folder/run-folder.js";
import { frameFor, runModel } from "../../dist/run/run-model.js";
import { plansOf, workloadsOf } from "../../dist/run/workloads.js";

/** The items in one order, then in the reverse, then both again from further on. */
export function inOrder(items, round) {
  const start = Math.floor(round / 2) * Math.ceil(items.length / 3);
  const turned = items.map((_, index) => items[(start + index) % items.length]);
  return round % 2 === 0 ? turned : turned.reverse();
}

/** Runs a spec's one cell as `docot run` does, with its items in this round's order. `stages` may divide it by arm. */
export async function drive(spec, round, engine, stages = (plan) => [[plan, engine]]) {
  const folder = new RunFolder(spec);
  try {
    const frame = frameFor(engine, "model", spec, {});
    const name = folder.admitModel({ name: "model", source: "model" }, engine.info, frame.thinking !== undefined);
    const [plan] = plansOf(await workloadsOf(spec), spec, name, frame);
    for (const [part, runner] of stages({ ...plan, items: inOrder(plan.items, round) }))
      await runModel([part], runner, folder, {});
  } finally {
    folder.close();
  }
}
