import { SingleBar } from "cli-progress";
import { duration } from "../base/duration.js";
import type { EdgeProgress, Progress, RunEvent } from "../base/events.js";
import { oneLine, terminalSafe } from "../base/terminal-safe.js";

const PLAIN_LINE_EVERY_MS = 15_000;
/** The first replies end only once a whole batch is under way, so their pace says little. */
const UNSTEADY_START = { bytes: 0, trials: 100, tokens: 20_000 };

function edgeStatus({ edge, interval, settled }: EdgeProgress): string {
  const [low, high] = [Math.floor(100 * interval[0]), Math.ceil(100 * interval[1])];
  return `${edge} ${Math.max(0, low)}-${Math.max(0, high)}%${settled ? ` ${settled}` : ""}`;
}

function status({ unit, done, total, tokens, edges }: Progress, seconds: number, doneAtStart: number): string {
  const megabytes = (bytes: number) => Math.round(bytes / 1e6);
  const count = {
    bytes: `${megabytes(done)}/${megabytes(total)} MB`,
    trials: `${done}/${total} trials`,
    tokens: `${done}${done < total ? ` of at most about ${Number(total.toPrecision(2))}` : ""} tokens`,
  }[unit];
  const parts = edges ? [`${done} trials`, ...edges.filter(({ items }) => items > 0).map(edgeStatus)] : [count];
  const hasPace = done - doneAtStart > Math.min(UNSTEADY_START[unit], (total - doneAtStart) / 5);
  if (tokens && seconds > 0) parts.push(`${Math.round(tokens / seconds)} tokens/s`);
  if (done >= total) parts.push(`took ${duration(seconds)}`);
  else if (hasPace)
    parts.push(
      `${edges || unit === "tokens" ? "at most " : ""}${duration((seconds * (total - done)) / (done - doneAtStart))} left`,
    );
  return parts.join(", ");
}

/** A bar on a terminal, and a plain line now and then anywhere else. */
export class ProgressDisplay {
  readonly #stream: NodeJS.WriteStream;
  readonly #now: () => number;
  #current?: { label: string; startedAt: number; doneAtStart: number; printedAt: number; bar?: SingleBar };

  constructor(stream: NodeJS.WriteStream, now = () => performance.now()) {
    this.#stream = stream;
    this.#now = now;
  }

  show(event: RunEvent): void {
    if (event.type === "notice") {
      this.#stream.write(`${this.#current?.bar ? "\r\x1b[K" : ""}${terminalSafe(event.message)}\n`);
      return;
    }
    const now = this.#now();
    const current = this.#current?.label === event.label ? this.#current : this.#begin(event, now);
    const text = status(event, (now - current.startedAt) / 1000, current.doneAtStart);
    const finished = event.done >= event.total;
    if (current.bar) {
      current.bar.setTotal(event.total);
      current.bar.update(event.done, { text });
    } else if (finished || now - current.printedAt >= PLAIN_LINE_EVERY_MS) {
      this.#stream.write(`${oneLine(event.label)}: ${text}\n`);
      current.printedAt = now;
    }
    if (finished) this.close();
  }

  #begin({ label, done, total, edges }: Progress, now: number) {
    this.close();
    let bar: SingleBar | undefined;
    if (this.#stream.isTTY) {
      this.#stream.write(`${oneLine(label)}\n`);
      // The edges' intervals need the room.
      const barsize = edges ? 8 : 24;
      const look = { format: "{bar} {text}", barsize, barCompleteChar: "█", barIncompleteChar: "░" };
      bar = new SingleBar({ ...look, stream: this.#stream, linewrap: true, gracefulExit: false });
      bar.start(total, done, { text: "" });
    }
    this.#current = { label, startedAt: now, doneAtStart: done, printedAt: Number.NEGATIVE_INFINITY, bar };
    return this.#current;
  }

  close(): void {
    this.#current?.bar?.stop();
    this.#current = undefined;
  }
}
