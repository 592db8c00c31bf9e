import type { Random } from "../random.js";

export const DEFAULT_ROLE = "math teacher";

export function otherRole(random: Random): string {
  return random.pick(["detective", "chef", "judge"]);
}
