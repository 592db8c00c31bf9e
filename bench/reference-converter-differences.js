const DIFFERENCES = [];

/** Why docot writes another value than the reference converter, if it means to. */
export function reasonFor(checkpoint, { name, ours, theirs }) {
  return DIFFERENCES.find(
    ({ key, checkpoints, holds }) => key.test(name) && checkpoints.test(checkpoint) && holds(ours, theirs),
  )?.reason;
}
