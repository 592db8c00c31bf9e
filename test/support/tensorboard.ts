import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import protobuf from "protobufjs";
import { EVENT_SCHEMA } from "../../src/run/tensorboard.js";

const EVENT = protobuf.parse(EVENT_SCHEMA).root.lookupType("Event");

/** A tag's [step, value] pairs in a curve's folder. As in TensorBoard, a restart drops all from its step on. */
export function scalarsIn(folder, tag) {
  const bytes = Buffer.concat(readdirSync(folder).map((file) => readFileSync(join(folder, file))));
  let points = [];
  for (let at = 0; at < bytes.length; at += 16 + bytes.readUInt32LE(at)) {
    const message = EVENT.decode(bytes.subarray(at + 12, at + 12 + bytes.readUInt32LE(at)));
    const { step, sessionLog, summary } = EVENT.toObject(message, { longs: Number });
    if (sessionLog) points = points.filter(([earlier]) => earlier < step);
    for (const scalar of summary?.scalars ?? []) if (scalar.tag === tag) points.push([step, scalar.value]);
  }
  return points;
}
