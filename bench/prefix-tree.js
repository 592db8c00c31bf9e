/** The number of tokens in the prefix tree of some token arrays: the least that any engine must evaluate. */
export function prefixTreeSize(prompts) {
  const root = new Map();
  let size = 0;
  for (const tokens of prompts) {
    let node = root;
    for (const token of tokens) {
      if (!node.has(token)) {
        node.set(token, new Map());
        size++;
      }
      node = node.get(token);
    }
  }
  return size;
}
