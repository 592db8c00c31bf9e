// What every way of picking tokens must do. `pick` takes rows of logits, and what is wanted of them.
import { createRequire } from "node:module";
import { expect, test } from "vitest";
import { hostRows } from "../../src/engines/local/logits.js";
import { pickTokens } from "../../src/engines/local/picking.js";

const cephes = createRequire(import.meta.url)("cephes");
const DRAWS = 3000;
// A few likely tokens and a long tail, with some ruled out, in a row that fills no vector or stretch.
const LOGITS = Float32Array.from({ length: 1203 }, (_, token) =>
  token % 101 === 7 ? -Infinity : 9 - 1.1 * Math.log(1 + ((token * 617 + 5) % 1203)),
);
const FLAT = new Float32Array(LOGITS.length);
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** By sorting, as transformers does. Likeliest first. */
function exactChances({ temperature, topK = Infinity, topP = 1 }) {
  const ranked = [...LOGITS.keys()].sort((a, b) => LOGITS[b] - LOGITS[a] || 0).slice(0, topK);
  const weights = ranked.map((token) => Math.exp((LOGITS[token] - LOGITS[ranked[0]]) / temperature));
  const kept = weights.filter(
    (weight, at) => weight > 0 && (topP === 1 || sum(weights.slice(0, at)) < topP * sum(weights)),
  );
  return kept.map((weight, at) => ({ token: ranked[at], chance: weight / sum(kept) }));
}

const drawn = (sampling, length = DRAWS) =>
  Array.from({ length }, (_, position) => ({ row: 1, position, sampling: { ...sampling, seed: position % 50 } }));

export const pickOnHost = (logits, wants) =>
  pickTokens(
    hostRows((row) => logits[row]),
    wants,
  );

const SAMPLINGS = [
  { temperature: 1 },
  { temperature: 0.6, topP: 0.95 },
  { temperature: 1.5, topP: 0.3 },
  { temperature: 1, topK: 20 },
  { temperature: 0.6, topK: 20, topP: 0.95 },
];

/** For a slow device: far fewer draws show a fault, if each must equal that of a picker which passes the chi-squared test. */
function drawsAs(reference, pick) {
  test.each(SAMPLINGS)("every draw at %o is the reference's", async (sampling) => {
    const wants = drawn(sampling, 400);
    expect(await pick([FLAT, LOGITS], wants)).toEqual(await reference([FLAT, LOGITS], wants));
  });
}

function drawsFairly(pick) {
  test.each(SAMPLINGS)("draws at %o pass a chi-squared test, and none is of an excluded token", async (sampling) => {
    const tokens = (await pick([FLAT, LOGITS], drawn(sampling))).map(({ token }) => token);
    const bins = [{ expected: 0, found: 0 }];
    for (const { token, chance } of exactChances(sampling).reverse()) {
      if (bins.at(-1).expected >= 10) bins.push({ expected: 0, found: 0 });
      bins.at(-1).expected += chance * DRAWS;
      bins.at(-1).found += tokens.filter((one) => one === token).length;
    }
    expect(sum(bins.map(({ found }) => found))).toBe(DRAWS);
    const statistic = sum(bins.map(({ expected, found }) => (found - expected) ** 2 / expected));
    expect(cephes.chdtrc(bins.length - 1, statistic)).toBeGreaterThan(0.001);
  });
}

export function pickingContract(pick, reference = undefined) {
  if (reference) drawsAs(reference, pick);
  else drawsFairly(pick);

  test("settings that leave one token give the likeliest", async () => {
    const narrow = [{ temperature: 1e-50 }, { temperature: 1, topK: 1 }, { temperature: 2, topP: 1e-9 }];
    const wants = [{ row: 1 }, ...narrow.flatMap((sampling) => drawn(sampling, 5))];
    const best = LOGITS.indexOf(Math.max(...LOGITS));
    expect(await pick([FLAT, LOGITS], wants)).toEqual(wants.map(() => ({ token: best })));
  });

  test("greedy, sampled and scored rows share a pass, and each gets what it would get alone", async () => {
    const steep = FLAT.with(1202, 1000).with(3, 800);
    const wants = [
      { row: 0, scored: 3 },
      { row: 2, scored: 44 },
      ...drawn({ temperature: 1, topP: 0.5 }, 4),
      ...drawn({ temperature: 1, topK: 5 }, 2),
    ];
    const picks = await pick([steep, LOGITS, FLAT], wants);
    expect(picks[0]).toEqual({ token: 1202, logprob: expect.closeTo(-200, 4) });
    expect(picks[1].logprob).toBeCloseTo(-Math.log(FLAT.length), 4);
    for (const [at, want] of wants.entries()) expect(await pick([steep, LOGITS, FLAT], [want])).toEqual([picks[at]]);
  });

  test("a row with NaN or an infinity gives no token, and spoils no other", async () => {
    const rows = [
      FLAT.map(() => Number.NaN),
      LOGITS.with(1202, Number.NaN),
      LOGITS.with(9, Infinity),
      FLAT.with(5, 99),
    ];
    const sampling = { temperature: 1, topP: 0.9, seed: 0 };
    const wants = rows.flatMap((_, row) => [{ row }, { row, position: 0, sampling, scored: 5 }]);
    expect((await pick(rows, wants)).map(({ token }) => token)).toEqual([-1, -1, -1, -1, -1, -1, 5, 5]);
  });
}
