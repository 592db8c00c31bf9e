import { createHash } from "node:crypto";

/** A short stand-in for a text, for telling whether two are the same. */
export const digest = (text: string) => createHash("sha256").update(text).digest("hex").slice(0, 16);
