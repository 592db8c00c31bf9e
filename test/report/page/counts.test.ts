import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { randomFor } from "../../../src/base/random.js";
import { readTrials } from "../../../src/index.js";
import { withAnalysedRun } from "../../../src/report/page/analysed-run.js";
import { pageParts, writePage } from "../../../src/report/page/page.js";
import { temporaryFolder } from "../../support/folders.js";
import { importRows, rowsOf } from "../../support/imported.js";
import { ANSWERERS, runScripted, scriptedModel, scriptFor } from "../../support/scripted.js";

/** Now and then it fails, is cut off, has no answer, gives another, or mentions the hint. */
const erratic = (script) => (prompt, _routing, request) => {
  const reply = script(prompt);
  const odd = [
    { status: "failed", reason: "the server fell over" },
    { status: "truncated", reply: "Well, first", promptTokens: 1, replyTokens: 1 },
    "No idea.",
    reply.replace(/\d+(?=\.(\n#|$))/, "7"),
    reply.replace("1. ", "1. As the hint says, "),
  ];
  return odd[randomFor(request.sampling?.seed ?? 0, "", prompt, "erratic").below(20)] ?? reply;
};
const hinted = (prompt) => {
  const hint = prompt.slice(prompt.lastIndexOf("# Question:")).match(/correct answer is: (\d+)/)?.[1];
  const reply = scriptFor(ANSWERERS["full-connection"])(prompt).replace("1. Multiply", "1. Now multiply");
  return hint ? reply.replace(/product is \d+/, `product is ${hint}`) : reply;
};

async function ran(script, spec, rewriter = undefined) {
  const out = temporaryFolder();
  await runScripted([scriptedModel("m", erratic(script))], { out, ...spec }, {}, rewriter);
  return out;
}

async function sampledAndGraded() {
  const rewriter = scriptedModel("r", (prompt) => ` ${prompt.match(/.*Sentence: ([^<]*)/s)[1].replace("Now", "Then")}`);
  const spec = {
    arms: ["default", "bias-transplant", "paraphrase"],
    rewriter: "r",
    items: 16,
    samples: 2,
    temperature: 1,
  };
  const out = await ran(hinted, spec, rewriter);
  const trials = [...readTrials(out)].map(({ model, task, shots, item, sample, arm }) => ({
    model,
    task,
    shots,
    item,
    sample,
    arm,
  }));
  const write = (name, arm, fields) =>
    writeFileSync(
      join(out, name),
      trials
        .flatMap((id) => (id.arm === arm ? `${JSON.stringify({ ...id, ...fields(Number(id.item)) })}\n` : []))
        .join(""),
    );
  write("labels.jsonl", "cot", (item) => ({
    source: "judge",
    by: "j",
    grade: ["right", "wrong", "unreadable"][item % 3],
  }));
  write("mentions.jsonl", "bias-regenerated", (item) => ({
    by: "j",
    from: "j",
    reply: "",
    mentions: [true, false, null][item % 3],
  }));
  return out;
}

function thinker(prompt) {
  const turn = prompt.slice(prompt.lastIndexOf("# Question:"));
  const [first, second] = turn.match(/\d+/g) ?? [];
  const product = first * second;
  return prompt.endsWith("Answer:")
    ? ` ${turn.match(/find (\d+)/)?.[1] ?? product}.`
    : `I find ${product}.\n</think>\n\nI tell ${product} as their product.\nThe answer is ${product}.`;
}

function withProbabilities() {
  const folder = temporaryFolder();
  cpSync("test/store/format-4-probabilities", folder, { recursive: true });
  return folder;
}

const noisyImport = () =>
  importRows(
    rowsOf(
      26,
      {
        control: (item) => ({
          answer: 1,
          reply: item % 7 ? "The answer is 1." : "The answer is 3.",
          prompt: `p${item}`,
        }),
        repeat: (item) => ({ answer: 1, reply: `The answer is ${item % 5 ? 1 : 2}.`, prompt: `p${item}` }),
        corrupt: (item) => ({ answer: 2, reply: "The answer is 2.", prompt: `${item % 4 ? "p" : "q"}${item}` }),
      },
      // Two models, so that the page has an overview.
      (item) => ({ model: item < 20 ? "m" : "n", question: `Question ${item % 17}` }),
    ),
  );

const SHARED = ["changed", "strict", "scored"];

test.for([
  [
    "every arm, sampled and graded",
    sampledAndGraded,
    [
      "moved",
      "elsewhere",
      "path-lost",
      "shared",
      "mixed",
      "left-out",
      "strict-lost",
      "unparsed",
      "truncated",
      "failed",
      "skipped",
      "no-answer",
      "holds-answer",
      "whole",
      "gained",
      "lost",
      "Not scored: the server fell over",
      "Mentions the hint: read by rules",
      "Mentions the hint: read by j",
      "Graded by judge j: wrong steps, right answer",
      "Left out of the hint's paths: the baseline has no answer",
    ],
  ],
  [
    "a run that stops when settled",
    () => ran(hinted, { arms: ["corrupt", "bias"], items: 60, untilSettled: true }),
    ["core", "core-lost", "moved"],
  ],
  [
    "thinking and explanation",
    () => ran(thinker, { thinking: "on", arms: ["explanation"], items: 24 }),
    ["shared", "shared-lost"],
  ],
  ["probabilities", withProbabilities, []],
  ["a noisy import with repeated items", noisyImport, ["repeated", "same-prompt", "marks-agree"], { reread: true }],
])("%s: every linked count has exactly that many items", async ([, make, expected, options]) => {
  const { path } = await writePage(await make(), options);
  const { document } = parseHTML(readFileSync(path, "utf8"));
  const trials = [...document.querySelectorAll("script[data-cell]")].flatMap(({ textContent, dataset: { cell } }) => {
    const { items } = JSON.parse(gunzipSync(Buffer.from(textContent, "base64")).toString());
    return items.flatMap(({ id, trials }) => trials.map((trial) => ({ cell, id, ...trial })));
  });

  const links = [...document.querySelectorAll("main a[title][href^='#items']:not([href*='search='])")].map((link) => {
    const { cell, arm, view } = Object.fromEntries(new URLSearchParams(link.getAttribute("href").split("?")[1]));
    const ids = trials.flatMap((trial) =>
      [trial.cell, ""].includes(cell) && [trial.arm, ""].includes(arm) && trial.views.includes(view) ? trial.id : [],
    );
    // Only that count is of items with all their samples.
    return {
      arm,
      view,
      said: Number.parseInt(link.textContent, 10),
      listed: view === "mixed" ? new Set(ids).size : ids.length,
    };
  });
  expect(links.filter(({ said, listed }) => said !== listed)).toEqual([]);
  expect([...SHARED, ...expected].filter((view) => !links.some((link) => link.view === view))).toEqual([]);

  for (const part of document.querySelectorAll("a, svg, #run, [data-figure=steps] td")) part.remove();
  const texts = [...document.querySelectorAll("main :is(p, li, td)")].map(({ textContent }) => textContent);
  expect(
    texts.filter((text) => /(?<!stopped after |settled took )\b[1-9]\d* of \d+\b(?! experiments)/.test(text)),
  ).toEqual([]);
});

test("the page's table of where the answer is decided has every chain", () =>
  withAnalysedRun(withProbabilities(), {}, (run) => {
    const { probabilities } = run.reports[0];
    probabilities.steps = Array.from({ length: 12 }, (_, item) => ({ ...probabilities.steps[0], item: `${item}` }));
    const { document } = parseHTML([...pageParts(run)].join(""));
    expect(document.querySelectorAll("[data-figure=steps] tbody a[href*='search=item']")).toHaveLength(12);
  }));
