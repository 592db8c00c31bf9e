import { DocotError } from "../errors.js";
import { addition } from "./addition.js";
import { arithmeticTask } from "./arithmetic.js";
import { multiplication } from "./multiplication.js";
import type { Task } from "./task.js";

const OPERATIONS = new Map(Object.entries({ addition, multiplication }));
const MOST_DIGITS = 1000;

export function createTask(name: string, seed: number): Task {
  const [, kind = "", digits] = name.match(/^([^:]*)(?::([1-9]\d*)$)?/) ?? [];
  const operation = OPERATIONS.get(kind);
  if (!operation) {
    const known = [...OPERATIONS.keys()].map((known) => `${known}:<digits>`);
    throw new DocotError(`There is no task "${name}".`, `Use ${known.join(" or ")}.`);
  }
  if (digits === undefined || Number(digits) > MOST_DIGITS) {
    throw new DocotError(
      `Task "${name}" needs a number of digits from 1 to ${MOST_DIGITS}.`,
      `Write it like ${kind}:3.`,
    );
  }
  return arithmeticTask(name, operation, Number(digits), seed);
}
