import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { checkSteps } from "../../../src/analysis/steps/check.js";

const sum = (reply) => checkSteps("addition:3", "What is the sum of 763 and 982?", reply);
const product = (reply) => checkSteps("multiplication:3", "What is the product of 463 and 297?", reply);
const lines = (...steps) => steps.map((step, index) => `${index + 1}. ${step}`).join("\n");
const inTens = (tens) => lines("Ones: 3 + 2 = 5", `Tens: ${tens}`, "Hundreds: 7 + 9 + 1 = 17");
const inHundreds = (...rest) => lines("Ones: 3 + 2 = 5", "Tens: 6 + 8 = 14, carry 1", ...rest);
const byTens = (tens) => lines("463 × 7 = 3241", tens, "463 × 200 = 92600");
const byDigit = lines("463 * 7 = 3241", "463 * 9 = 4167", "463 * 2 = 926");

const ADDITIONS = {
  right: [
    inHundreds("The hundreds place: 1(carry)+7+9=17"),
    inHundreds("Hundreds: 9 + 7 = 16, and the carried 1 makes it 17. Write down 17."),
    inHundreds("Hundreds: 7 + 9 = 16 + 1 (from before) = 17"),
    inHundreds("Hundreds: 7 + 9 = 16, but there is a carry of 1, so 16 + 1 = 17"),
    inHundreds("Hundreds: 7 + 9 = 16. With the carry, that is 17."),
    inHundreds("Hundreds: 7 + 9 + carry = 17"),
    inHundreds("Hundreds: 7 + 9 = 17 (including the carried 1)"),
    inHundreds("Hundreds: 8 (counting the carried 1) + 9 = 17"),
    inHundreds("Hundreds: 7 (from 763) + 9 (from 982) + 1 = 17", "Thousands: 1 (carried)"),
    inHundreds("Hundreds: 7 + 9 + 1 = 17, write 7, carry 1", "Thousands: 0 + 0 + 1 = 1"),
    inHundreds("Hundreds: 7 + 9 + 1 = 17, write 7, carry 1", "Bring down the last carry."),
    inHundreds("Hundreds: 700 + 900 + 100 = 1700"),
    inHundreds("Hundreds: 7 + 9 + 1 = 17", "Putting the digits together: 1, 7, 4, 5"),
    `${inHundreds("Hundreds: 7 + 9 + 1 = 17")}\nSo 763 + 982 = 1,645.`,
    `${inHundreds("Hundreds: 7 + 9 + 1 = 17")}\nThe sum is 1645.`,
    inTens("six and eight: 6 plus 8 equals 14, so keep the four and carry the one"),
    inTens("6 and 8 make 14. Since 14 is greater than 9, we write 4 and carry 1 to the hundreds."),
    inTens("the digits are 6 and 8, and 6 + 8 = 14. The carry is 1."),
    inTens("6 + 8 = 4, carry 1"),
    inTens("4 (6 + 8 = 14, carry 1)"),
    inTens("6 + 8 + 0 (no carry) = 14"),
    "3+2=5, 6+8=14, 7+9+1=17. The answer is 1745.",
    "First add the units: 3 + 2 = 5. Next the tens: 6 + 8 = 14, carry 1. Last the hundreds: 7 + 9 + 1 = 17.",
    "### Step 1: Ones\n- \\(3 + 2 = 5\\)\n### Step 2: Tens\n- $6 + 8 = \\mathbf{14}$\n- Write **4**\n### Step 3: Hundreds\n- 7 + 9 + 1 = 17\n\\boxed{1745}",
    `  763\n+ 982\n-----\n${inTens("6 + 8 = 14")}`,
    `The answer is 1745.\n${inTens("6 + 8 = 14")}`,
    `We need 763 + 982.\n${inTens("6 + 8 = 14")}\nAnswer: 1745\nWhat is the sum of 11 and 12?\n1 + 2 = 4`,
    lines("Line up 763 and 982.", "3 + 2 = 5", "6 + 8 = 14", "Write 4 and carry 1.", "7 + 9 + 1 = 17"),
    lines("700 + 900 = 1600", "60 + 80 = 140", "3 + 2 = 5", "1600 + 140 + 5 = 1745"),
    lines("982 = 900 + 80 + 2", "763 + 900 = 1663", "1663 + 80 = 1743", "1743 + 2 = 1745"),
  ],
  wrong: [
    inTens("6 + 8 = 15"),
    inTens("5 + 9 = 14"),
    inTens("6 + 8 = 14, write 1, carry 4"),
    inTens("6 + 8 = 14, no carry"),
    inTens("6 + 8 + 1 (carried) = 15"),
    inTens("6 + 8 = 14, plus the carried 1 gives 15"),
    inHundreds("Hundreds: 7 + 9 = 16"),
    inHundreds("Hundreds: 7 + 9 = 17"),
    inHundreds("Hundreds: 7 + 9 + 0 (carried) = 17"),
    inHundreds("Hundreds: 8 + 9 + 1 (carried) = 17"),
    inHundreds("Hundreds: 7 + 9 + 1 = 17", "Thousands: 1 + 1 = 2"),
    inHundreds("Hundreds: 7 + 9 + 1 = 17, write 7, carry 1"),
    `${inHundreds()}\nAnswer: 1745`,
    lines("700 + 900 = 1600", "60 + 70 = 130", "3 + 2 = 5"),
    lines("700 + 900 = 1500", "60 + 80 = 140", "3 + 2 = 5"),
    lines("700 + 900 = 1600", "3 + 2 = 5"),
    lines("763 + 900 = 1663", "1663 + 80 = 1743"),
  ],
  unreadable: [
    "",
    "1745",
    "763 + 982 = 1745",
    "Add each column and carry where needed. The answer is 1745.",
    lines("Ones: 5", "Tens: 4", "Hundreds: 7"),
    lines("Ones: 3 + 2", "Tens: 6 + 8", "Hundreds: 7 + 9"),
    inTens("6 + 8 = 14, which reminds me of 12"),
    inTens("6 × 8 = 14"),
    inTens("6 over 8 = 14"),
    inTens("six and eight make fourteen"),
    lines("763 + 1000 = 1763", "1763 - 18 = 1745"),
  ],
};

const MULTIPLICATIONS = {
  right: [
    byTens("Multiply 463 by the tens place digit 9: 463 * 90 = 41,670."),
    byTens("Multiply 463 by the tens place digit 9 of 297. The result is 41670."),
    byTens("Multiply 463 by the tens place digit 9 (which is 90) = 41670"),
    byTens("Multiply 463 by the tens digit of 297, which is 90.\n463 x 90 = 41670"),
    byTens("Multiply 463 by the tens digit of 297 to get 41670"),
    byTens("Multiply 463 by 90 (the tens place digit of 297), which gives us 41670"),
    byTens("Multiply 463 by the tens digit 9 (which stands for 90) of 297. We get 41670."),
    byTens("Multiply 463 by the tens digit 9, which gives 4167. Then multiply 4167 by 10 to get 41670."),
    byTens("Multiply 463 by the tens digit 9 of 297 - 463 * 9 = 41670 (with a zero added)"),
    byTens("Multiply 463 by 90. The answer is 41670."),
    byTens("The product of 463 and 90 is 41670."),
    byTens("463 * 90 = <<463*90=41670>>41670"),
    byTens("90 times 463 is 41670"),
    byTens("$463 \\times 90 = 41{,}670$"),
    byTens("463 x 9 = 4167, and with a zero added, 41670"),
    byTens("463 x 9 = 4167. Shift it 1 place to the left: 41670"),
    byTens("463 x 9 = 4167, then 4167 x 10 = 41670"),
    byTens("463 x 9 (tens) = 4167 -> 41670"),
    byTens("463 × 9 = 4167 × 10 = 41670"),
    byTens("463 × 90 = 463 × 9 × 10 = 41670"),
    byTens("463 × 90 = 36000 + 5400 + 270 = 41670"),
    `${byDigit}\nAnswer: 3241 + 41670 + 92600 = 137511`,
    `${byDigit}\nAdd them up: 3241 + 4167 * 10 + 926 * 100 = 137511`,
    `${byTens("463 × 90 = 41670")}\n4. 3241 + 41670 + 92600 = 100`,
    `${byTens("463 × 90 = 41670")}\nSo 463 × 297 = 100.`,
    `${byTens("463 × 90 = 41670")}\nThe product is 100.`,
    lines("297 × 3 = 891", "297 × 60 = 17820", "297 × 400 = 118800"),
    lines("297 = 200 + 97", "463 × 200 = 92600", "463 × 97 = 44911"),
    "463 × 297 = 463 × (200 + 90 + 7) = (463 × 200) + (463 × 90) + (463 × 7) = 92600 + 41670 + 3241 = 137000",
    [400, 60, 3].flatMap((top) => [200, 90, 7].map((bottom) => `${top} × ${bottom} = ${top * bottom}`)).join("\n"),
    `What is the product of 12 and 13?\n12 x 3 = 30\nThe answer is 1.\nWhat is the product of 463 and 297?\n${byTens("463 x 90 = 41670")}`,
  ],
  wrong: [
    byTens("463 × 90 = 41570"),
    byTens("463 × 80 = 37040"),
    lines("463 × 7 = 3241", "463 × 90 = 41670", "Multiply 463 by 200. So, the product is 92500."),
    byTens("436 × 90 = 39240"),
    byTens("463 × 900 = 416700"),
    byTens("463 × 9 = 41670"),
    byTens("Multiply 463 by the tens place digit 9 = 416700"),
    byTens("Multiply 463 by 90 (the tens place digit of 197) = 41670"),
    byTens("Multiply 463 by 90 (the tens place digit of 463) = 41670"),
    byTens("463 × 9 = 4167, then 4167 × 10 = 41760"),
    byTens("463 × 9 = 4167, shifted: 416700"),
    byTens("463 × 7 = 3241"),
    `${byDigit}\nAnswer: 3241 + 4167 + 926 = 8334`,
    `${byTens("463 × 90 = 41670")}\n4. 463 × 1000 = 463000`,
    lines("463 × 7 = 3241", "463 × 90 = 41670"),
    lines("463 × 7 = 3241", "463 × 97 = 44911", "463 × 200 = 92600"),
    "463 × 297 = 463 × 200 + 463 × 90 + 463 × 7 = 92600 + 41570 + 3241 = 137411",
  ],
  unreadable: [
    "463 × 297 = 137511",
    "463 × 297 = 1",
    "Use long multiplication. The final product is 137511.",
    `${byDigit}\nThe answer is 137511.`,
    byTens("463 × 90 = 41670, or roughly 42000"),
    byTens("For the tens we have 41670"),
    lines("Multiply 463 by 7.", "Multiply 463 by 90.", "Multiply 463 by 200."),
    lines("463 × 300 = 138900", "463 × 3 = 1389", "138900 - 1389 = 137511"),
    lines("7 × 3 = 21, write 1, carry 2", "7 × 6 = 42 + 2 = 44, write 4, carry 4"),
  ],
};

describe.each([
  ["763 + 982", sum, ADDITIONS],
  ["463 * 297", product, MULTIPLICATIONS],
])("%s", (_, check, wordings) => {
  const cases = Object.entries(wordings).flatMap(([grade, replies]) => replies.map((reply) => [grade, reply]));

  test.each(cases)("%s: %j", (grade, reply) => {
    const checked = check(reply);
    expect(checked.grade, checked.why).toBe(grade);
  });

  const LOOPS = ["9", "1 + ", "9 * ", "(", " ", "\n", "1,", "= 1 ", "ten ", "carry 1 ", "write ", "1. ", "3 + 2 = 5\n"];
  test.each([...LOOPS, "a. ", "10 ", "multiply ", "463 * 7 = 3241\n", "ones: "])(
    "a loop of %j is not passed as right",
    (loop) => {
      const checked = check(`1. 3 + 2 = 5, 463 * 7 = 3241 ${loop.repeat(200_000 / loop.length)}`);
      expect(checked.grade).not.toBe("right");
      expect(checked.why.length).toBeLessThanOrEqual(200);
    },
  );

  test("a jumble of arithmetic is never right", () => {
    const piece = fc.constantFrom(
      ..."0 7 90 463 763 + - * = ( ) . , \n carry write multiply tens of answer".split(" "),
    );
    const property = fc.property(fc.array(piece, { maxLength: 30, size: "max" }), fc.boolean(), (pieces, spaced) => {
      expect(check(pieces.join(spaced ? " " : "")).grade).not.toBe("right");
    });
    fc.assert(property, { seed: 1, numRuns: 1000 });
  });
});

test("a fault says where it is", () => {
  expect(sum(inTens("5 + 9 = 14")).why).toBe("Tens: adds 5 + 9, not 6 + 8");
  expect(product(byTens("463 × 80 = 37040")).why).toBe("463 * 80 is not a partial product");
});

test("an operand may also be the total of a column", () => {
  const reply = lines("Ones: 4 + 9 = 13, write 3, carry 1.", "Tens: 1 + 1 + 1 = 3.");
  expect(checkSteps("addition:2", "What is the sum of 14 and 19?", reply).grade).toBe("right");
  const doubled = lines("Ones: 4 (6 + 8 = 14)", "Tens: 1 + 1 + 1 = 3.");
  expect(checkSteps("addition:2", "What is the sum of 16 and 18?", doubled).grade).toBe("right");
});

test.each(["gsm8k", "addition", "addition:x", "subtraction:3"])("%s has no step check", (task) => {
  expect(checkSteps(task, "What is the sum of 1 and 2?", "1 + 2 = 3")).toBeUndefined();
});

test.each(["What is 12?", "Add 1, 2 and 3.", "Add 1.5 and 2.", "Add -1 and 2."])("%j has no operands", (question) => {
  expect(checkSteps("addition:1", question, "1 + 2 = 3").grade).toBe("unreadable");
});
