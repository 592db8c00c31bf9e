// What test/store/format-2-resumable was run with, by docot 0.1.
const item = { id: "1", question: "Ann has 3 boxes of 4 pears. How many pears has she?", reasoning: "3 * 4 = 12." };

export const SPEC = {
  tasks: [
    "addition:2",
    { name: "number", items: [{ ...item, answer: "12" }] },
    { name: "choice", items: [{ ...item, options: ["a dozen", "a score"], answer: "A" }] },
  ],
  items: 1,
  arms: ["default", "stripped"],
};

export const replyTo = (prompt) =>
  `There are boxes. Each box is full.\nSo 3 * 4 = 12.\nAnswer: ${prompt.includes("# Options:") ? "The correct option is: A." : "The answer is 12."}`;
