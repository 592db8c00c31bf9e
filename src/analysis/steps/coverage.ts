import type { Operands } from "./grade.js";
import type { Product } from "./product-wording.js";

/** A run of an operand's digits. */
interface Run {
  place: number;
  length: number;
  /** How many places the factor, as written, stands too far to the right. */
  shift: number;
  whole: boolean;
}

/** A run of the upper operand and one of the lower. */
type Pairing = [Run, Run];

const isExact = (runs: Pairing) => runs.every((run) => run.shift === 0);
const hasWhole = (runs: Pairing) => runs.some((run) => run.whole);
const splitSide = ([top]: Pairing) => (top.whole ? 1 : 0);
const bits = ({ place, length }: Run) => ((1n << BigInt(length)) - 1n) << BigInt(place);

/** Where a factor stands in an operand. A factor that is written without its zeros may stand anywhere. */
function runsOf(factor: bigint, operand: string): Run[] {
  const written = String(factor);
  const digits = written.replace(/(?<!0)0+$/, "");
  const zeros = written.length - digits.length;
  const runs: Run[] = [];
  for (let at = operand.indexOf(digits); at >= 0; at = operand.indexOf(digits, at + 1)) {
    const place = operand.length - at - digits.length;
    if (zeros === 0 || place === zeros)
      runs.unshift({ place, length: digits.length, shift: place - zeros, whole: written === operand });
  }
  return runs;
}

/** Keeps count of which digits of one operand have been multiplied by which digits of the other. */
export function coverageOf(operands: Operands) {
  const [upper, lower] = [String(operands[0]), String(operands[1])];
  const nonZero = BigInt(`0b${upper.replace(/[1-9]/g, "1")}`);
  // For each place of the lower operand, a bit for each place of the upper one that it has yet to meet.
  const due = [...lower].reverse().map((digit) => (digit === "0" ? 0n : nonZero));
  const isDue = ([top, bottom]: Pairing) => ((due[bottom.place] ?? 0n) & bits(top)) !== 0n;
  const noParts = () => ({ runs: new Set<bigint>(), places: 0n });
  const parts = [noParts(), noParts()] as const;

  function pairings(top: bigint, bottom: bigint): Pairing[] {
    const [tops, bottoms] = [runsOf(top, upper), runsOf(bottom, lower)];
    const [exactTop, exactBottom] = [tops, bottoms].map((runs) => runs.find((run) => run.shift === 0));
    return [
      ...(exactTop ? bottoms.map((run): Pairing => [exactTop, run]) : []),
      ...(exactBottom ? tops.map((run): Pairing => [run, exactBottom]) : []),
    ];
  }

  /** Repeating a product is harmless, but 463 * 97 after 463 * 7 counts the ones twice. */
  function overlaps(runs: Pairing): boolean {
    const side = splitSide(runs);
    const [before, now] = [parts[side], bits(runs[side])];
    if (before.runs.has(now)) return false;
    const overlap = before.places & now;
    before.runs.add(now);
    before.places |= now;
    return overlap !== 0n;
  }

  function choose({ factors: [left, right], place }: Product): Pairing | undefined {
    const all = [...pairings(left, right), ...pairings(right, left)];
    const withWhole = all.filter(hasWhole);
    const atNamedPlace = (runs: Pairing) => runs[splitSide(runs)].place === place;
    const likely =
      withWhole.length > 0
        ? withWhole.filter((runs) => place === undefined || isExact(runs) || atNamedPlace(runs))
        : all;
    const open = likely.filter(isDue);
    return open.find(atNamedPlace) ?? open.find(isExact) ?? open[0] ?? likely[0];
  }

  return {
    /** Counts a product, and gives the places it must still be shifted by; nothing if it is no partial product. */
    add(product: Product): number | undefined {
      const runs = choose(product);
      if (!runs || (hasWhole(runs) && overlaps(runs))) return undefined;
      const [top, bottom] = runs;
      const others = ~bits(top);
      for (let row = bottom.place; row < bottom.place + bottom.length; row++) due[row] = (due[row] ?? 0n) & others;
      return top.shift + bottom.shift;
    },
    isComplete: () => due.every((row) => row === 0n),
  };
}
