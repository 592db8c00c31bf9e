import fc from "fast-check";
import { expect, test } from "vitest";
import { percent, pValueBeside, range, rangeBeside, roughRange, share, signed } from "../../src/analysis/figures.js";

test("three decimals, unless they would say all, none, or the other side of a limit", () => {
  expect([0, 0.5, 1, 2499 / 2500, 1 / 10_000, null].map(share).join(" ")).toBe("0.000 0.500 1.000 0.9996 0.0001 n/a");
  expect([-1 / 5000, 0, 0.3 - 0.1 - 0.2, -0.9999].map(signed).join(" ")).toBe("-0.0002 +0.000 +0.000 -0.9999");
  expect(range([-0.0004, 0.99999])).toBe("[-0.0004, +1.000]");
  expect(rangeBeside([0.00001, 0.04996], 0.05)).toBe("[+0.000, +0.04996]");
  expect(percent(0.9999996)).toBe("99.99996%");
  expect([0.009996, 0.01, 0.5, 2e-9, 0].map((p) => pValueBeside(p, 0.01)).join(" ")).toBe(
    "0.009996 0.0100 0.500 2.0e-9 <1e-300",
  );
});

test("a printed p is under alpha exactly when p is", () => {
  const near = fc.integer({ min: -2000, max: 2000 }).map((step) => 1 + step / 1e5);
  fc.assert(
    fc.property(fc.constantFrom(0.05, 0.01, 0.001, 0.0001), near, (alpha, factor) => {
      expect(Number(pValueBeside(alpha * factor, alpha)) < alpha).toBe(alpha * factor < alpha);
    }),
    { numRuns: 1000 },
  );
});

test("a rough interval's upper end may round up to 100%, but no end passes for the margin", () => {
  expect(roughRange([0.984, 0.999995], 0.05)).toBe("98% to 100%");
  expect(roughRange([0.0504, 0.2], 0.05)).toBe("5.04% to 20%");
  expect(roughRange([0.001, 0.0496], 0.05)).toBe("0.1% to 4.96%");
});
