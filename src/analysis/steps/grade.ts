export type Fault = { grade: "wrong" | "unreadable"; why: string };
export type StepCheck = { grade: "right" } | Fault;
export type Operands = readonly [bigint, bigint];

const LONGEST_REASON = 200;

const shorten = (why: string) => (why.length > LONGEST_REASON ? `${why.slice(0, LONGEST_REASON - 1)}…` : why);

export const wrong = (why: string): Fault => ({ grade: "wrong", why: shorten(why) });
export const unreadable = (why: string): Fault => ({ grade: "unreadable", why: shorten(why) });
export const notUnderstood = (text: string) => unreadable(`cannot read "${text}"`);
export const noSteps = () => unreadable("there are no steps to check");
