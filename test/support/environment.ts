/** A variable's value. Without one the test is skipped, and says what to set it to. */
export function variableOrSkip(skip, name, meaning) {
  const value = process.env[name];
  if (!value) {
    console.warn(`Skipped: set ${name} to ${meaning}.`);
    skip(`${name} is not set`);
  }
  return value;
}
