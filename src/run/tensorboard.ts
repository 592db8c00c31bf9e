import { appendFileSync, mkdirSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { CHECKPOINT } from "../analysis/compare/entries.js";
import { CAUSES } from "../analysis/effects/size.js";
import type { Metrics } from "../analysis/metrics.js";
import { DocotError, messageOf } from "../base/errors.js";

/** The fields of TensorBoard's event.proto and summary.proto that scalars need, with their numbers. */
export const EVENT_SCHEMA = `
  syntax = "proto2";
  message Event {
    optional double wallTime = 1;
    optional int64 step = 2;
    optional string fileVersion = 3;
    optional Summary summary = 5;
    optional SessionLog sessionLog = 7;
  }
  message Summary { repeated Scalar scalars = 1; }
  message Scalar { optional string tag = 1; optional float value = 2; }
  message SessionLog { optional int32 status = 1; }`;

/** It makes a reader forget what it has from this event's step on. */
const RESTART = { status: 1 };

interface Point {
  step: number;
  summary: { scalars: { tag: string; value: number }[] };
}

/** CRC-32C, turned and offset as the TFRecord format has it. */
function checksum(bytes: Uint8Array): Buffer {
  let crc = ~0;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  const masked = Buffer.alloc(4);
  masked.writeUInt32LE((((~crc >>> 15) | (~crc << 17)) + 0xa282ead8) >>> 0);
  return masked;
}

function record(bytes: Uint8Array): Buffer {
  const length = Buffer.alloc(8);
  length.writeUInt32LE(bytes.length);
  return Buffer.concat([length, checksum(length), bytes, checksum(bytes)]);
}

const SIZES = CAUSES.flatMap((cause) => [cause, `${cause}_low`, `${cause}_high`]);

function pointOf(row: Metrics): Point {
  const scalars = [...SIZES, "accuracy"].flatMap((field) => {
    const name = SIZES.includes(field) ? `dependence_on_${field}` : field;
    const value = row[field];
    return typeof value === "number" ? { tag: `${row.task}/${row.shots}-shot/${name}`, value } : [];
  });
  return { step: row.step ?? 0, summary: { scalars } };
}

/** The name that a model shares with the other checkpoints of its training run. One with no step stands alone. */
function curveName({ model, series, step }: Metrics): string {
  if (step === null) return model;
  if (series) return basename(series) + (model.match(/:\w+$/)?.[0] ?? "");
  return (CHECKPOINT.test(model) && model.replace(CHECKPOINT, "")) || "checkpoints";
}

const folderName = (name: string) => name.replace(/[^\p{L}\p{N}.=+-]+/gu, "_").replace(/^[._-]+|[._-]+$/g, "");

/** The rows of each curve, by its folder's name. Models of two training runs, or of one step, never share one. */
function curvesOf(rows: Metrics[]): Map<string, Metrics[]> {
  const curves = new Map<string, Metrics[]>();
  for (const row of rows) {
    const clashes = ({ series, step, model }: Metrics) =>
      model !== row.model && (series !== row.series || step === row.step || step === null || row.step === null);
    const stem = folderName(curveName(row)) || "model";
    let name = stem;
    for (let copy = 2; curves.get(name)?.some(clashes); copy++) name = `${stem}-${copy}`;
    if (!curves.get(name)?.push(row)) curves.set(name, [row]);
  }
  return curves;
}

/** Writes a run's metrics as scalars by training step. Each curve has a folder of its own, so no other program's is touched. */
export class TensorBoard {
  readonly #folder: string;
  /** Readers take a folder's files in the order of their names. */
  readonly #fileName = `events.out.tfevents.${(Date.now() / 1000).toFixed(3)}.docot`;
  readonly #written = new Map<string, Point[]>();

  constructor(logFolder: string, runFolder: string) {
    this.#folder = join(logFolder, basename(resolve(runFolder)));
    this.#explained(() => mkdirSync(this.#folder, { recursive: true }));
  }

  #explained(write: () => void): void {
    try {
      write();
    } catch (error) {
      throw new DocotError(
        `Cannot write TensorBoard's files: ${messageOf(error)}.`,
        "Give --tensorboard a folder that can be written and has room.",
      );
    }
  }

  /**
   * Adds what is new among all the run's rows. A reader follows a file as it grows and expects steps in order, so a point
   * that comes late or has changed starts its curve again from that step.
   */
  async write(rows: Metrics[]): Promise<void> {
    const type = (await import("protobufjs")).default.parse(EVENT_SCHEMA).root.lookupType("Event");
    for (const [name, curve] of curvesOf(rows)) {
      const points = curve.map(pointOf).sort((a, b) => a.step - b.step);
      const before = this.#written.get(name);
      const first = points.findIndex((point, index) => JSON.stringify(point) !== JSON.stringify(before?.[index]));
      if (first < 0) continue;
      const from = (step: number) => [{ step, sessionLog: RESTART }, ...points.filter((point) => point.step >= step)];
      const replaced = before?.[first];
      const events = !before
        ? [{ fileVersion: "brain.Event:2" }, ...from(0)]
        : replaced
          ? from(Math.min(replaced.step, (points[first] as Point).step))
          : points.slice(first);
      const records = events.map((event) => record(type.encode({ wallTime: Date.now() / 1000, ...event }).finish()));
      this.#explained(() => {
        mkdirSync(join(this.#folder, name), { recursive: true });
        appendFileSync(join(this.#folder, name, this.#fileName), Buffer.concat(records));
      });
      this.#written.set(name, points);
    }
  }
}
