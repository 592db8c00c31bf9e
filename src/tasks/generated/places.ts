const GROUPS = ["thousands", "millions", "billions", "trillions", "quadrillions", "quintillions"];

/** The name of a decimal place, counted from 0 at the right. */
export function placeName(place: number): string {
  const group = GROUPS[Math.floor(place / 3) - 1];
  const name = group ? `${["", "ten ", "hundred "][place % 3]}${group}` : ["ones", "tens", "hundreds"][place];
  return name ? name.charAt(0).toUpperCase() + name.slice(1) : "Next place";
}

export function digitsFromRight(value: bigint): number[] {
  return [...String(value)].reverse().map(Number);
}

export function numberSteps(steps: string[]): string {
  return steps.map((step, index) => `${index + 1}. ${step}`).join("\n");
}
