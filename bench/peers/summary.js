import { median } from "simple-statistics";

export const SIDES = { A: "docot", B: "llama-server, arm by arm", C: "llama-server at its best" };
const TARGETS = { B: 2, C: 1.3, kernels: 0.9 };

/** Between two runs in different orders. A trial whose prompt differs, because its reasoning does, counts too. */
function changes(first, second) {
  const others = new Map(second.trials.map((trial) => [`${trial.item} ${trial.arm}`, trial]));
  const differing = (field) => first.trials.filter((one) => one[field] !== others.get(`${one.item} ${one.arm}`)[field]);
  return { answers: differing("answer").length, replies: differing("reply").length, trials: first.trials.length };
}

/** Prints a workload's results, and gives whether it met every target. */
export function summarise(rounds) {
  const of = (side, field) => median(rounds.map((round) => round[side][field]));
  const changed = (side) => rounds.length > 1 && changes(rounds[0][side], rounds[1][side]);
  for (const [side, name] of Object.entries(SIDES)) {
    const { answers, replies, trials } = changed(side);
    const tokens = `${of(side, "evaluatedTokens")} prompt tokens evaluated, ${of(side, "generatedTokens")} generated`;
    const order = trials ? `; another order changes ${answers} answers and ${replies} replies of ${trials}` : "";
    console.log(`  ${side} (${name}): ${of(side, "seconds").toFixed(1)} s, ${tokens}${order}`);
  }
  const checks = Object.entries(TARGETS).map(([side, target]) => {
    const ratios = rounds.map((round) => round[side].seconds / round.A.seconds);
    const each = ratios.map((ratio) => ratio.toFixed(2)).join(", ");
    return [median(ratios) >= target, `${median(ratios).toFixed(2)} times ${side} (${each}; at least ${target})`];
  });
  if (changed("A")) checks.push([changed("A").replies === 0, "docot's replies do not depend on the order"]);
  for (const [met, line] of checks) console.log(`  ${met ? "met   " : "MISSED"} ${line}`);
  return checks.every(([met]) => met);
}
