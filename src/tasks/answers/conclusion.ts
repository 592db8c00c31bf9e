export const conclusionFor = (answer: string, choice: boolean) =>
  choice ? `The correct option is: ${answer}.` : `The answer is ${answer}.`;
