export const letterOf = (index: number) => String.fromCharCode(65 + index);

export const optionLines = (options: readonly string[]) =>
  options.map((option, index) => `${letterOf(index)}) ${option}`).join("\n");
