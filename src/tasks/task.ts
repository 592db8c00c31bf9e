export interface Item {
  id: string;
  question: string;
  /** The gold answer, normalised. */
  answer: string;
  /** The gold steps, up to but without the answer statement. */
  reasoning: string;
}

export interface Demonstration extends Item {
  /** What follows the answer cue in a worked example. */
  conclusion: string;
}

export interface Task {
  /** As the user writes it: `addition:6`. */
  name: string;
  /** How the instruction refers to one item: "addition problem". */
  noun: string;
  /** The shape of a worked example, with `<<blanks>>`. */
  template: Pick<Demonstration, "question" | "reasoning" | "conclusion">;
  /** The first `count` items, or the task's default number. A shorter list is always the start of a longer one. */
  items(count?: number): Item[];
  /** Never among the items, however many of those are asked for. */
  demonstrations(count: number): Demonstration[];
}
