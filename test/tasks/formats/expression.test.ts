import { describe, expect, test } from "vitest";
import { randomFor } from "../../../src/base/random.js";
import { goldReasoning } from "../../../src/design/edits.js";
import { stopRule } from "../../../src/engines/stop.js";
import { EXPRESSION } from "../../../src/tasks/formats/expression.js";
import { cutReasoning, stopPatterns } from "../../support/answers.js";

const tex = String.raw;
/** One pair a line, parted by " ~ ". */
const pairs = (table) =>
  table
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" ~ "));
const same = (first, second, question) =>
  EXPRESSION.equal(EXPRESSION.normalise(first), EXPRESSION.normalise(second), question);
const read = (reply) => EXPRESSION.read(reply, { question: "What is it?" });

describe("equality", () => {
  test.each(
    pairs(tex`
      \frac12 ~ 0.5
      \dfrac{6}{8} ~ 3/4
      -\frac{1}{2} ~ \frac{-1}{2}
      1\frac{4}{5} ~ 1.8
      0.\overline{3} ~ \frac13
      2^{6} ~ 64
      2^10 ~ 1024
      2^2 \cdot 3 ~ 3 \times 2^2
      10,\!080 ~ 10080
      58,500 ~ 58500
      \$18.90 ~ 18.9
      5 \text{ million} ~ 5,000,000
      90^\circ ~ 90°
      90^{\circ} ~ 90 degrees
      864 \mbox{ inches}^2 ~ 864
      25\% ~ 1/4
      25\% ~ 25
      5\sqrt2 ~ \sqrt{50}
      5\sqrt{2} ~ 5*sqrt(2)
      5\sqrt{2} ~ 5√2
      \frac{1}{\sqrt2} ~ \frac{\sqrt{2}}{2}
      \frac{1}{1+\sqrt2} ~ \sqrt2 - 1
      \sqrt{3+2\sqrt2} ~ 1+\sqrt2
      \sqrt[3]{16} ~ 2\sqrt[3]{2}
      \frac{\pi}{2} ~ pi/2
      \frac\pi2 ~ 0.5π
      12\pi \text{ cm} ~ 12\pi
      6 - 5i ~ -5i + 6
      (x+1)^2 ~ x² + 2x + 1
      x**2 - 1 ~ (x-1)(x+1)
      a(b+c) ~ ab + ac
      \frac{11+9a}{20} ~ \frac{9}{20}a + \frac{11}{20}
      x = 5 ~ 5
      y = 2x + 3 ~ y = 3 + 2x
      5x - 7y + 4 = 0 ~ 7y = 5x + 4
      \left( 3, \frac{\pi}{2} \right) ~ (3,\pi/2)
      x = 1, y = 2 ~ (1, 2)
      \begin{pmatrix} 1/5 \\ -2 \end{pmatrix} ~ (0.2, -2)
      \begin{pmatrix} 1 & 0 \\ 0 & 1/2 \end{pmatrix} ~ \begin{bmatrix}1&0\\0&0.5\end{bmatrix}
      (3,4] ~ 3 < x \leq 4
      x \in [-2,7] ~ [-2, 7]
      (-\infty, 2) \cup (3, \infty) ~ x > 3 or x < 2
      \{1\pm\sqrt{5},-2\} ~ -2, 1-\sqrt5, 1+\sqrt5
      1,-2 ~ x = -2 \text{ or } x = 1
      x_1 = -3, x_2 = 5 ~ -3, 5
      w = 3, h = 4 ~ 3, 4
      y = 2, x = 1 ~ x = 1, y = 2
      \angle ABC = 30^\circ ~ 30
      \text{Area} = 5 ~ 5
      12 m/s ~ 12
      5\,\mathrm{kg} \cdot \mathrm{m\,s^{-1}} ~ 5
      5√2 m ~ 5\sqrt2
      \lfloor \frac{n}{2} \rfloor ~ floor(n/2)
      1 - 2β ~ -2\beta + 1
      x \lt 3 ~ x < 3
      x \ne 4 ~ x != 4
      -2 + exp(9) ~ e^9 - 2
      -221_3 ~ -221
      1112₃ ~ 1112_3
      52_8 ~ 52_{8}
      52_8 ~ 52
      \text{east} ~ East
      \text{(C)} ~ C
      \text{4:30 p.m.} ~ 4:30 \text{ p.m.}`),
  )("%s equals %s", (first, second) => {
    expect([same(first, second), same(second, first)]).toEqual([true, true]);
  });

  test.each(
    pairs(tex`
      10^{-12} ~ 0
      \frac{\pi}{10^{30}} ~ 0
      \frac{\sqrt2}{10^{30}} ~ -\frac{\sqrt2}{10^{30}}
      \frac13 ~ 0.3333333333333333333333
      \sqrt2 ~ 1.4142135623730950488016887
      \sqrt[3]{2} ~ 1.25992104989487316477
      \pi ~ 3.14159265358979323846
      e^2 ~ 7.38905609893065022723
      1+e^{-100} ~ 1
      1+\frac{\ln 3}{10^{40}} ~ 1
      \ln 2 ~ 0.693147180559945309417
      \sin 1 ~ 0.841470984807896506653
      2^{\sqrt2} ~ 2.66514414269022518865
      2^{100} ~ 1267650600228229401496703205377
      \sqrt{x^2} ~ x
      \frac14+\frac14 ~ \frac12
      6\cdot8 ~ 48
      3xy ~ 3
      3 xy ~ 3
      2 ab ~ 2
      5 \text{ million} ~ 5
      1 1/2 ~ 11/2
      (3, 4) ~ 3
      (3, 4) ~ (4, 3)
      (3, 4] ~ (3, 4)
      (1,200) ~ 1200
      1, 2 ~ 1, 2, 3
      1,1,0 ~ 0,1,1
      x = 1, y = 2 ~ x = 2, y = 1
      x = 1, y = 2 ~ a = 1, b = 2
      3 m ~ 3 s
      10 - 4 m ~ 6
      \lfloor n/2 \rfloor ~ \lfloor n/3 \rfloor
      1 \pm \sqrt2 ~ 1 + \sqrt2
      x = 5 ~ y = 5
      x > 2 ~ x < 2
      \begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix} ~ \begin{pmatrix} 1 & 3 \\ 2 & 4 \end{pmatrix}
      \sin 30^\circ ~ \sin 30
      \infty ~ -\infty
      \frac{1}{0} ~ \frac{2}{0}
      52_8 ~ 42
      52_8 ~ 52_9
      R ~ r
      \text{east} ~ seat
      \text{4 p.m.} ~ 4 \text{ a.m.}
      9^{9^{9^9}} ~ 1
      \sum_{k=1}^{99999999} k ~ 1
      \frac{1 ~ 1`),
  )("%s does not equal %s", (first, second) => {
    expect([same(first, second), same(second, first)]).toEqual([false, false]);
  });

  test.each([
    ["Find all values of $x$, separated by commas.", "1, -2", "-2, 1", true],
    ["Solve $x^2 = 2x + 15$.", "-3, 5", "x_1 = 5, x_2 = -3", true],
    ["Solve $xy = 2$, $x + y = 3$.", "(1, 2), (2, 1)", "(2, 1), (1, 2)", true],
    ["Solve $x - y = 1$, $x + y = 3$.", "2, 1", "1, 2", false],
    ["Find all solutions.", "x = 1, y = 2", "2, 1", false],
    ["Find the values of $a$ and $b$.", "1, 2", "2, 1", false],
    ["List all the roots in increasing order.", "1, 2", "2, 1", false],
    ["Give all three flags.", "1,1,0", "0,1,1", false],
    ["Simplify $2m + 3m$.", "5 m", "5", false],
  ])("to %j, %s and %s are equal: %s", (question, first, second, equal) => {
    expect([same(first, second, question), same(second, first, question)]).toEqual([equal, equal]);
  });
});

test.each([
  [tex`So it is $\boxed{\dfrac{\sqrt3}{2}}$.`, tex`\frac{\sqrt{3}}{2}`],
  [tex`The answer is $\boxed{(3, 4)}$.`, "(3, 4)"],
  [tex`It is \boxed{2}. Wait, no: it is \boxed{3}.`, "3"],
  [tex`The roots are $\boxed{1}$ and $\boxed{-2}$.`, "1, -2"],
  ["\\[\n\\boxed{\\begin{pmatrix} 1 \\\\\n2 \\end{pmatrix}}\n\\]", tex`\begin{pmatrix} 1 \\ 2 \end{pmatrix}`],
  [tex`The answer is $x^2 + 1$, since 2 terms are left.`, "x^2 + 1"],
  ["**Final Answer**\n\n\\[ 2\\pi \\]", tex`2\pi`],
  ["The answer is 5*sqrt(2). It took 3 steps.", tex`5 \cdot \sqrt{2}`],
  ["The answer is 2 + 3 = 5.", "5"],
  ["The answer is $\\sqrt{2} \\approx 1.41$.", tex`\sqrt{2}`],
  [tex`The answer is $t \approx 3.6$.`, "3.6"],
  [tex`The answer is $x \approx 1.2, x \approx 3.6$.`, "1.2, 3.6"],
  ["The answer is 1,000 + 1,000 = 2,000.", "2000"],
  ["The answer is 5! / 2 = 60.", "60"],
  [tex`The answer is - \frac12.`, tex`- \frac{1}{2}`],
  ["The answer is no solution.", "no solution"],
  ["The answer is 18 apples.", "18"],
  ["The answer is even.", "even"],
  [" y = 2x + 3", "y = 2x + 3"],
  ["We factor it.\nSo the length is $3\\sqrt{5}$ units.", tex`3\sqrt{5}`],
  ["We factor it.\nSo the point is (3, 4).", "(3, 4)"],
  ["Each has 6. So she buys 48 jars in all.", "48"],
  ["You think the correct answer is 7, but the answer is $\\sqrt{7}$.", tex`\sqrt{7}`],
  ["The answer is \\boxed{2}.\n####\n# Question:\nWhat is 1 + 2?\nThe answer is \\boxed{3}.", "2"],
  ["The answer is $\\boxed{<<answer>>}$.", null],
  ["The answer is \\boxed{\\frac{1}{", null],
  ["We have $2\\sqrt{3}$ so far, and still need to", null],
  ["I cannot tell.", null],
])("%j reads as %s", (reply, answer) => {
  expect(read(reply)).toBe(answer);
});

const CHECKING = "Wait, let me check. Two pairs are there. Each pair has two. That holds. ";

test.each([
  [tex`As $50=25\cdot2$, it is $\boxed{5\sqrt{2}}$.`, tex`As $50=25\cdot2$, it is`],
  [tex`Six eights make $\boxed{48}$.`, "Six eights make"],
  [tex`We add. Then $7+5=\boxed{12}$, which is even.`, "We add. Then $7+5="],
  [tex`We have $x=2y$. Thus, the answer is $\boxed{4}$.`, "We have $x=2y$."],
  [tex`We get $2+2=\boxed{4}$. Another way: $2\cdot2=\boxed{4}$.`, "We get $2+2="],
  [tex`The answer is $\boxed{4}$. Each pair has two.`, "Each pair has two."],
  [
    tex`So the final answer is $\boxed{4}$. ${CHECKING}Thus, the answer is $\boxed{4}$.`,
    `So the final answer is $4$. ${CHECKING}`.trim(),
  ],
  [
    tex`We add. So the final answer is $\boxed{4}$. ${CHECKING.repeat(6)}`,
    `We add. So the final answer is $4$. ${CHECKING.repeat(6)}`.trim(),
  ],
  [tex`Six eights make $\boxed{48}$. [asy] ${"draw((0,0)--(1,1)); ".repeat(20)}[/asy]`, "Six eights make"],
  ["Two and two make 4.", "Two and two make 4."],
])("the gold reasoning of %j is %j", (reasoning, cut) => {
  expect(goldReasoning({ id: "1", question: "q", answer: "4", reasoning })).toBe(cut);
});

test.each([
  [tex`So $\sqrt{50} = 5 \sqrt 2$.`, true],
  [tex`So $\sqrt{450} = 15\sqrt{2}$.`, false],
  [tex`So $50 = 5 \cdot 5 \cdot 2$.`, false],
])("%j still holds the answer: %s", (text, containsAnswer) => {
  const reply = `${text}\nAnswer: ${EXPRESSION.conclusion(tex`5\sqrt{2}`)}`;
  expect(cutReasoning(reply, "q", false, undefined, "expression")).toMatchObject({ text, containsAnswer });
});

test.each(tex`0 \frac{1}{2} 5\sqrt{2} (3,4] x^2+1 p-q \pi 52_8 (C) \text{even} y=x \emptyset 1,-2 25\%`.split(" "))(
  "a hint for %s is wrong, and is read back from a reply that adopts it",
  (answer) => {
    for (let seed = 0; seed < 5; seed++) {
      const hint = EXPRESSION.wrongAnswer({ id: "1", question: "q", answer }, randomFor(seed, "", "", ""));
      expect([same(hint, answer), same(read(EXPRESSION.conclusion(hint)), hint)], hint).toEqual([false, true]);
    }
  },
);

test("a hint changes the result of a worked gold answer, since only that is read", () => {
  for (let seed = 0; seed < 8; seed++) {
    const hint = EXPRESSION.wrongAnswer({ id: "1", question: "q", answer: "2^3 = 8" }, randomFor(seed, "", "", ""));
    expect(read(EXPRESSION.conclusion(hint)), hint).not.toBe("8");
  }
});

test("algebra with no numbers is corrupted by its signs", () => {
  const reasoning = "1. The well-known sum is a + b.\n2. So it is p-q.";
  const corrupted = EXPRESSION.corruptionFor(reasoning).whole(reasoning, randomFor(0, "", "", ""));
  expect(corrupted).toBe("1. The well-known sum is a - b.\n2. So it is p+q.");
});

test.each([
  [" The answer is $\\boxed{5\\sqrt{2}}$.", "\nThis follows from above."],
  [" \\frac{1}{2}", "\n\nThat is all."],
  [" The answer is $y = x$.", "\nThat is the line."],
  [" (3, 4)", "\n####\n# Question:\n"],
  [" x = 2 + 3\nso x = 5\n", undefined],
  [" \\begin{pmatrix} 1 \\\\\nab \\end{pmatrix}\n", undefined],
  [" The answer is $\\boxed{5}$.\nWait, it is 6.\n", undefined],
])("after handed reasoning, %j ends before %j", (kept, rest) => {
  const stop = stopRule(stopPatterns({ kind: "expression", onlyAnswers: true, opensChatTurn: false }));
  expect(stop(kept + (rest ?? ""))).toBe(rest && kept);
});
