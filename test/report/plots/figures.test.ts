import { readFileSync } from "node:fs";
import { DOMParser } from "linkedom";
import { expect, test } from "vitest";
import { compare } from "../../../src/index.js";
import { withAnalysedRun } from "../../../src/report/page/analysed-run.js";
import { fileStem, writeComparisonPlots, writePlots } from "../../../src/report/plots/files.js";
import { sizeMap } from "../../../src/report/plots/size-map.js";
import { widthOf, wrapped } from "../../../src/report/plots/svg.js";
import { temporaryFolder } from "../../support/folders.js";
import { runScripted, scriptedModel } from "../../support/scripted.js";

const parsed = (svg) => new DOMParser().parseFromString(svg, "image/svg+xml");
const textOf = (text) => [...text.childNodes].map((line) => line.textContent).join(" ");

test("every figure has the experiment's words and whole names, and none speaks of a flag or a bare arm", async () => {
  const out = temporaryFolder();
  const names = ["sft", "dpo"].map((stage) => `Llama-3.1-Nemotron-70B-${stage}/checkpoint-16`);
  const models = names.map((name, at) => scriptedModel(name, undefined, { quantisation: `Q${at}` }));
  await runScripted(models, { out, items: 3, untilSettled: true, title: "Owls", note: "Built so." });
  const paths = [
    ...(await withAnalysedRun(out, {}, (run) => writePlots(run, temporaryFolder()))),
    ...writeComparisonPlots(compare(out), temporaryFolder()),
  ];
  const figures = paths.map((path) => [...parsed(readFileSync(path, "utf8")).querySelectorAll("text")].map(textOf));
  expect(figures.length).toBeGreaterThan(14);
  for (const texts of figures) {
    expect(texts.join("")).toMatch(/Owls.*Llama-3.1-Nemotron-70B-...\/checkpoint-16.*Built so\./);
    expect(texts.join("\n")).not.toMatch(/…|--|docot|^(cot|direct|bias|role|gold|corrupt)$/m);
  }
  expect(figures.at(-1).join(" ")).toContain("The runs also differ in quantisation.");
});

function mapOf(shares, isOneRun) {
  const size = (effect) => ({ effect, interval: [effect, effect] });
  const cells = shares.map(([across, up], step) => ({
    ...{ label: `DPO/checkpoint-${step}`, stage: "dpo", step },
    sizes: { reasoning: size(across), instruction: size(up) },
  }));
  const labels = cells.map(({ label }) => label);
  const map = parsed(sizeMap({ cells, runs: isOneRun ? [labels] : labels.map((label) => [label]) }, 0.05));
  const numbers = (text) => text.match(/-?[\d.]+/g).map(Number);
  const leaders = [...map.querySelectorAll("[aria-description=leaders] path")].map((path) => path.getAttribute("d"));
  return [...map.querySelectorAll("[aria-description=labels] text")].map((text, at) => {
    const [[x, y], [dotX, dotY]] = [text.getAttribute("transform"), leaders[at]].map(numbers);
    return { text: textOf(text), x, y, points: [(dotX - 76) / 400, (434 - dotY) / 400] };
  });
}

test.each([
  ["50 checkpoints", Array.from({ length: 50 }, (_, at) => [Math.min(1, at / 20), Math.max(0, at / 30 - 0.7)]), true],
  ["models in one corner", Array.from({ length: 7 }, (_, at) => [1 - 0.02 * (at % 3), 0.015 * at]), false],
])("on a map of %s, each label is joined to its own dot and covers no other label", (_, shares, isOneRun) => {
  const labels = mapOf(shares, isOneRun);
  const stepOf = ({ text }) => Number(text.match(/\d+$/)[0]);
  expect(labels.map(stepOf)).toEqual(isOneRun ? [0, 6, 12, 18, 29, 38, 49] : [0, 1, 2, 3, 4, 5, 6]);
  for (const label of labels) {
    expect(label.points).toEqual(shares[stepOf(label)].map((share) => expect.closeTo(share, 3)));
    const overlaps = (other) =>
      Math.abs(other.y - label.y) < 12 && 2 * Math.abs(other.x - label.x) < widthOf(other.text) + widthOf(label.text);
    expect(labels.filter(overlaps)).toEqual([label]);
  }
});

test("a long name wraps at its own punctuation, and a file's name keeps its ends in any script", () => {
  expect(wrapped("DPO/checkpoint-16 and 数数数数数数数数数", 80)).toBe(
    "DPO/\ncheckpoint-\n16 and 数数\n数数数数数数\n数",
  );
  expect(fileStem("模型/A on t", "map")).toBe("模型-a-on-t.map");
  const long = fileStem(`${"模".repeat(300)}-dpo on t`, "map");
  expect([Buffer.byteLength(long) < 230, long.slice(-13)]).toEqual([true, "-dpo-on-t.map"]);
});
