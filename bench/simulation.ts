// Prints the error rates and coverage of the statistics, as the Markdown table in docs/statistics.md.
import { parseArgs } from "node:util";
import { type Figure, SETTINGS, simulate } from "./simulated-cells.js";

const { values } = parseArgs({
  options: {
    runs: { type: "string", default: "1000" },
    seed: { type: "string", default: "0" },
    only: { type: "string", default: "" },
  },
});
const COLUMNS = {
  falsePresent: "False `present`",
  falseAbsent: "False `absent`",
  strongFound: "Effect of 0.3 `present`",
  noneFound: "No effect `absent`",
  changeCoverage: "Size's interval covers",
  accuracyCoverage: "Accuracy interval covers",
  falseDifference: "False difference",
  differenceCoverage: "Difference interval covers",
} satisfies Partial<Record<Figure, string>>;
const FIGURES = Object.keys(COLUMNS) as (keyof typeof COLUMNS)[];
const printRow = (cells: string[]) => console.log(`| ${cells.join(" | ")} |`);

printRow(["Setting", ...FIGURES.map((figure) => COLUMNS[figure])]);
printRow(Array(1 + FIGURES.length).fill("---"));
for (const name of Object.keys(SETTINGS).filter((name) => name.includes(values.only))) {
  const figures = simulate(name, Number(values.runs), Number(values.seed));
  printRow([name, ...FIGURES.map((figure) => `${(100 * figures[figure]).toFixed(2)}%`)]);
}
