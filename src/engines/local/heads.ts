import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Dispatcher } from "./dispatcher.js";
import type { Waiting } from "./messages.js";
import { CRASHED } from "./worker-pool.js";

// One model, task and number of shots has five: four roles, and the one that asks for no reasoning.
const MOST_HEADS = 8;

/** Instructions with their demonstrations, each evaluated by one worker and then restored from a file by all. */
export class Heads {
  readonly #saved = new Map<string, Promise<Waiting["head"]>>();
  readonly #dispatcher: Dispatcher;
  readonly #folder: string;
  readonly #onFailure: (reason: string) => void;
  #files = 0;

  constructor(dispatcher: Dispatcher, folder: string, onFailure: (reason: string) => void) {
    this.#dispatcher = dispatcher;
    this.#folder = folder;
    this.#onFailure = onFailure;
  }

  /** Gives nothing if the state cannot be saved, which costs only time. */
  get(text: string, tokenize: () => number[]): Promise<Waiting["head"]> {
    const head = this.#saved.get(text) ?? this.#save(tokenize());
    this.#saved.delete(text);
    this.#saved.set(text, head);

    const [[oldestText, oldest] = []] = this.#saved;
    if (this.#saved.size > MOST_HEADS) {
      this.#saved.delete(oldestText as string);
      oldest?.then((saved) => saved && rmSync(saved.file, { force: true })).catch(() => {});
    }
    return head;
  }

  async #save(tokens: number[]): Promise<Waiting["head"]> {
    const file = join(this.#folder, `head-${this.#files++}`);
    const result = await this.#dispatcher.submit(file, { kind: "head", tokens, reusable: tokens.length, file });
    if (result.status !== "failed") return { file, tokens };
    rmSync(file, { force: true });
    // The file is not to blame, and a host that keeps crashing ends the run.
    if (result.reason.startsWith(CRASHED)) return this.#save(tokens);
    this.#onFailure(result.reason);
    return undefined;
  }
}
