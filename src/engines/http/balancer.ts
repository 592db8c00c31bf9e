/** `checking` holds requests back but keeps its groups; `dropped` gives them up. */
export type Health = "up" | "checking" | "dropped";

interface Ticket<T> {
  group: string;
  admit(endpoint: T): void;
  refuse(reason: unknown): void;
}

interface Lane<T> {
  endpoint: T;
  health: Health;
  active: number;
  waiting: Ticket<T>[];
}

// Beyond this many for each place, the groups seen longest ago are over. Their names recur in later tasks.
const GROUPS_REMEMBERED = 4;

/** Decides which endpoint a request goes to, and when. A new group goes to the least loaded one and stays there. */
export class Balancer<T extends { limit: number }> {
  /** How many requests all endpoints take at once. */
  readonly places: number;
  readonly #lanes: Lane<T>[];
  readonly #homes = new Map<string, Lane<T>>();

  constructor(endpoints: T[]) {
    this.#lanes = endpoints.map((endpoint) => ({ endpoint, health: "up", active: 0, waiting: [] }));
    this.places = endpoints.reduce((sum, { limit }) => sum + limit, 0);
  }

  /** Waits for a place, which `release` must give back. */
  acquire(group: string): Promise<T> {
    return new Promise((admit, refuse) => this.#place({ group, admit, refuse }));
  }

  release(endpoint: T, group: string): void {
    const lane = this.#laneOf(endpoint);
    this.#settle(group, this.#homes.get(group) ?? lane);
    lane.active--;
    this.#admit(lane);
  }

  /** Sends the group's later requests to another endpoint, if one is alive. */
  moveAway(group: string, endpoint: T): void {
    const other = this.#leastLoaded(this.#laneOf(endpoint));
    if (other) this.#settle(group, other);
  }

  healthOf(endpoint: T): Health {
    return this.#laneOf(endpoint).health;
  }

  setHealth(endpoint: T, health: Health): void {
    const changed = this.#laneOf(endpoint);
    changed.health = health;
    const stranded = this.#lanes.flatMap((lane) => (lane.health === "dropped" ? lane.waiting.splice(0) : []));
    for (const ticket of stranded) this.#place(ticket);
    this.#admit(changed);
  }

  refuseWaiting(reason: unknown): void {
    for (const ticket of this.#lanes.flatMap((lane) => lane.waiting.splice(0))) ticket.refuse(reason);
  }

  #laneOf(endpoint: T): Lane<T> {
    return this.#lanes.find((lane) => lane.endpoint === endpoint) as Lane<T>;
  }

  #leastLoaded(except?: Lane<T>): Lane<T> | undefined {
    const load = ({ active, waiting, endpoint }: Lane<T>) => (active + waiting.length) / endpoint.limit;
    return this.#lanes
      .filter((lane) => lane !== except && lane.health !== "dropped")
      .sort((a, b) => load(a) - load(b))[0];
  }

  #settle(group: string, lane: Lane<T>): void {
    this.#homes.delete(group);
    this.#homes.set(group, lane);
    if (this.#homes.size > GROUPS_REMEMBERED * this.places)
      this.#homes.delete(this.#homes.keys().next().value as string);
  }

  #place(ticket: Ticket<T>): void {
    const home = this.#homes.get(ticket.group);
    // With every endpoint dropped, a request waits anywhere until one is back.
    const lane = home && home.health !== "dropped" ? home : (this.#leastLoaded() ?? (this.#lanes[0] as Lane<T>));
    this.#settle(ticket.group, lane);
    lane.waiting.push(ticket);
    this.#admit(lane);
  }

  #admit(lane: Lane<T>): void {
    if (lane.health !== "up") return;
    for (const ticket of lane.waiting.splice(0, lane.endpoint.limit - lane.active)) {
      lane.active++;
      ticket.admit(lane.endpoint);
    }
  }
}
