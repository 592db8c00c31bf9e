// Each searched chain: its curve, and its trace beside that curve. A step unfolds with no script.

import {
  type Alternative,
  alternativesIn,
  type Boundary,
  type ChainSteps,
  type SearchedView,
  viewsOf,
} from "../../analysis/deciding/chain-steps.js";
import type { SearchedChain } from "../../design/rollouts.js";
import type { Rollout } from "../../store/rollouts.js";
import {
  answerLine,
  caveatsOf,
  chainTitle,
  costLine,
  decidingSteps,
  effectLine,
  findingOf,
  forcedLine,
  hasForced,
  howToRead,
  points,
  startLine,
  stretchAt,
} from "../documents/deciding.js";
import { wholePercent } from "../format.js";
import { decidingPlot } from "../plots/deciding.js";
import { type Content, Markup, markup } from "../plots/markup.js";
import { clip } from "../plots/svg.js";
import type { AnalysedRun } from "./analysed-run.js";
import { scrolling, warningList } from "./pieces.js";

const MOST_ALTERNATIVES = 8;
const MOST_ANSWERS = 3;
const LONGEST_ALTERNATIVE = 300;

function alternativeHtml({ text, rollouts, answers }: Alternative, own: string): Content {
  const ends = answers
    .slice(0, MOST_ANSWERS)
    .map(([answer, count]) => `${clip(answer ?? "no answer", 24)}\u00a0(×${count})`);
  const written = text ? clip(text, LONGEST_ALTERNATIVE) : markup`<small>nothing more</small>`;
  return markup`<tr><td>${rollouts}</td><td>${written}${text === own.trim() && markup`<small>the step itself</small>`}</td><td>${ends.join(", ")}${answers.length > MOST_ANSWERS && ", …"}</td></tr>`;
}

function insteadHtml(chain: ChainSteps, rollouts: Rollout[], own: string): Content {
  if (rollouts.length === 0) return markup`<p>No rollout has begun here.</p>`;
  const all = alternativesIn(rollouts, chain.answer);
  const more = all.length - MOST_ALTERNATIVES;
  return markup`<table><thead><tr><th>Rollouts</th><th>What the model wrote in its place</th><th>Their answers</th></tr></thead>
    <tbody>${all.slice(0, MOST_ALTERNATIVES).map((one) => alternativeHtml(one, own))}</tbody></table>
    ${more > 0 && markup`<p><small>And ${more} more.</small></p>`}`;
}

function chanceHtml(chain: ChainSteps, boundary: number, { forced }: Boundary): Content {
  const stretch = stretchAt(chain, boundary);
  const [low, high] = stretch?.interval.map(wholePercent) ?? [];
  const drawn =
    stretch &&
    markup` style="--low:${low};--high:${high};--v:${wholePercent(stretch.v)}" title="${stretch.same} of ${stretch.rollouts} rollouts (${low} to ${high})"`;
  return markup`<span class="chance"${drawn}>${forced !== undefined && markup`<i style="left:${wholePercent(forced)}"></i>`}</span><span class="value">${wholePercent(stretch?.v)}</span>${hasForced(chain) && markup`<span class="value forced">${wholePercent(forced)}</span>`}`;
}

function traceHtml({ chain, rollouts }: SearchedView, idOf: (step: number) => string): Content {
  const rows = chain.steps.map((step, index) => {
    const before = chain.steps[index - 1] ?? chain.start;
    const mark = step.decides && markup` <mark>decides: ${points(step.effect ?? 0, chain.margin)} points</mark>`;
    return markup`<details id="${idOf(index + 1)}" class="${step.decides ? "step decides" : "step"}"><summary class="row"><span class="number">${index + 1}</span>${chanceHtml(chain, index + 1, step)}<span class="text">${step.text.trim()}${mark}</span></summary>
      <div class="instead"><p>${before.same} of ${before.rollouts} rollouts ended on the answer from just before this step, and ${step.same} of ${step.rollouts} from just after. ${effectLine(step, chain)}</p>
      ${insteadHtml(chain, rollouts[index] ?? [], step.text)}</div></details>`;
  });
  return markup`<div class="trace">
    <div class="row head"><span class="number">Step</span><span class="scale">Chance after it</span><span class="value"></span>${hasForced(chain) && markup`<span class="value forced">Forced</span>`}<span class="text">Click a step for what the model wrote in its place</span></div>
    <div class="row"><span class="number"></span>${chanceHtml(chain, 0, chain.start)}<span class="text"><small>Before any step</small></span></div>${rows}</div>`;
}

function chainHtml(view: SearchedView, place: number, unfolded: boolean): Markup {
  const { chain } = view;
  const idOf = (step: number) => `chain-${place}-step-${step}`;
  const found = decidingSteps(chain).map(
    (step) =>
      markup`<li><a href="#${idOf(step.number)}">Step ${step.number}</a>: <q>${step.text.trim()}</q><br><small>${effectLine(step, chain)}</small></li>`,
  );
  const curve = chain.rollouts > 0 && new Markup(decidingPlot(chain, (step) => `#${idOf(step)}`));
  return markup`<article class="chain" data-figure="steps"><h3>${chainTitle(chain)}</h3><pre>${chain.question}</pre>
    <p class="finding">${findingOf(chain)}</p><p>${answerLine(chain)} ${startLine(chain)} <small>${costLine(chain)} ${forcedLine(chain)}</small></p>
    ${warningList(caveatsOf(chain))}${curve && scrolling("The chance of the answer after each step", curve)}
    ${found.length > 0 && markup`<ul class="found">${found}</ul>`}
    <details class="evidence"${unfolded && markup` open`}><summary>The trace</summary>${traceHtml(view, idOf)}</details></article>`;
}

/** In pieces of one chain each. With several, their traces are folded. */
export function* decidingParts({ folder, log }: AnalysedRun, chains: SearchedChain[]): Generator<string> {
  if (chains.length === 0) return;
  yield markup`<section id="steps"><h2>Which steps decide the answer</h2><p><small>${howToRead(chains)}
    <code>docot show DIR --item ID --step N</code> prints a step's rollouts whole.</small></p>`.text;
  let place = 0;
  for (const view of viewsOf(folder, chains, log)) yield chainHtml(view, place++, chains.length === 1).text;
  yield "</section>";
}
