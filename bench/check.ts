/** Prints whether a target is met. A miss fails the benchmark. */
export function check(met: boolean, line: string): void {
  console.log(`${met ? "met   " : "MISSED"} ${line}`);
  if (!met) process.exitCode = 1;
}
