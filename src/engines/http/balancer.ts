/** `checking` holds requests back but keeps its groups; `dropped` gives them up. */
export type Health = "up" | "checking" | "dropped";

interface WaitingRequest<T> {
  group: string;
  admit(endpoint: T): void;
  refuse(reason: unknown): void;
}

interface EndpointQueue<T> {
  endpoint: T;
  health: Health;
  active: number;
  waiting: WaitingRequest<T>[];
}

// Beyond this many for each place, the groups seen longest ago are over. Their names recur in later tasks.
const GROUPS_REMEMBERED = 4;

/** Decides which endpoint a request goes to, and when. A new group goes to the least loaded one and stays there. */
export class Balancer<T extends { limit: number }> {
  /** How many requests all endpoints take at once. */
  readonly concurrency: number;
  readonly #queues: EndpointQueue<T>[];
  readonly #queueOfGroup = new Map<string, EndpointQueue<T>>();

  constructor(endpoints: T[]) {
    this.#queues = endpoints.map((endpoint) => ({ endpoint, health: "up", active: 0, waiting: [] }));
    this.concurrency = endpoints.reduce((sum, { limit }) => sum + limit, 0);
  }

  /** Waits for a place, which `release` must give back. */
  acquire(group: string): Promise<T> {
    return new Promise((admit, refuse) => this.#enqueue({ group, admit, refuse }));
  }

  release(endpoint: T, group: string): void {
    const queue = this.#queueOf(endpoint);
    this.#assign(group, this.#queueOfGroup.get(group) ?? queue);
    queue.active--;
    this.#admit(queue);
  }

  /** Sends the group's later requests to another endpoint, if one is alive. */
  moveAway(group: string, endpoint: T): void {
    const other = this.#leastLoaded(this.#queueOf(endpoint));
    if (other) this.#assign(group, other);
  }

  healthOf(endpoint: T): Health {
    return this.#queueOf(endpoint).health;
  }

  setHealth(endpoint: T, health: Health): void {
    const changed = this.#queueOf(endpoint);
    changed.health = health;
    const stranded = this.#queues.flatMap((queue) => (queue.health === "dropped" ? queue.waiting.splice(0) : []));
    for (const request of stranded) this.#enqueue(request);
    this.#admit(changed);
  }

  refuseWaiting(reason: unknown): void {
    for (const request of this.#queues.flatMap((queue) => queue.waiting.splice(0))) request.refuse(reason);
  }

  #queueOf(endpoint: T): EndpointQueue<T> {
    return this.#queues.find((queue) => queue.endpoint === endpoint) as EndpointQueue<T>;
  }

  #leastLoaded(except?: EndpointQueue<T>): EndpointQueue<T> | undefined {
    const load = ({ active, waiting, endpoint }: EndpointQueue<T>) => (active + waiting.length) / endpoint.limit;
    return this.#queues
      .filter((queue) => queue !== except && queue.health !== "dropped")
      .sort((a, b) => load(a) - load(b))[0];
  }

  #assign(group: string, queue: EndpointQueue<T>): void {
    this.#queueOfGroup.delete(group);
    this.#queueOfGroup.set(group, queue);
    if (this.#queueOfGroup.size > GROUPS_REMEMBERED * this.concurrency)
      this.#queueOfGroup.delete(this.#queueOfGroup.keys().next().value as string);
  }

  #enqueue(request: WaitingRequest<T>): void {
    const assigned = this.#queueOfGroup.get(request.group);
    // With every endpoint dropped, a request waits anywhere until one is back.
    const queue =
      assigned && assigned.health !== "dropped"
        ? assigned
        : (this.#leastLoaded() ?? (this.#queues[0] as EndpointQueue<T>));
    this.#assign(request.group, queue);
    queue.waiting.push(request);
    this.#admit(queue);
  }

  #admit(queue: EndpointQueue<T>): void {
    if (queue.health !== "up") return;
    for (const request of queue.waiting.splice(0, queue.endpoint.limit - queue.active)) {
      queue.active++;
      request.admit(queue.endpoint);
    }
  }
}
