import type { AnswerFormat } from "./formats/format.js";
import type { Item } from "./item.js";

export interface Demonstration extends Item {
  reasoning: string;
  /** What follows the answer cue in a worked example. */
  conclusion: string;
}

export interface Task {
  /** As reports give it: `addition:6`. */
  name: string;
  format: AnswerFormat;
  /** How the instruction refers to one item: "addition problem". */
  noun: string;
  /** Of all its items, unless they are generated. */
  ids?: Set<string>;
  /** The shape of a worked example, with `<<blanks>>`. */
  template: Omit<Demonstration, "id" | "answer">;
  /**
   * The first `count` items, or the task's default number. A shorter list is always the start of a longer one.
   * `shots` matters only where the demonstrations have to be taken from the items.
   */
  items(count?: number, shots?: number): Item[];
  /** Never among the items that go with them. */
  demonstrations(count: number): Demonstration[];
}
